#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "deltamatch/trade.hpp"

namespace deltamatch {

enum class Direction : std::uint8_t { kLong, kShort };

/// One pairing of an opening leg with a closing leg.
struct Match {
  std::string account;
  std::string symbol;
  std::string currency;
  Direction direction = Direction::kLong;
  Decimal quantity;
  std::string open_id;
  std::string close_id;
  Time open_time;
  Time close_time;
  Decimal open_price;
  Decimal close_price;
  /// Both legs' shares; `pnl` is net of them.
  Decimal fees;
  Decimal pnl;
  friend bool operator==(const Match&, const Match&) = default;
};

/// One book's totals. Shorts and unmatched sells count as negative, and `cost` leaves fees out.
struct Position {
  std::string account;
  std::string symbol;
  std::string currency;
  Total quantity{};
  Total cost{};
  std::size_t lots = 0;
  Total realized_pnl{};
  Total unmatched_close_quantity{};
  friend bool operator==(const Position&, const Position&) = default;
};

/// Narrows a table to one account, one symbol or both. Either may be a shell pattern, as `IRA*`, and empty
/// text selects all.
struct Filter {
  std::string account{};
  std::string symbol{};
};

/// A row that was not booked, and why.
struct Reject {
  std::string file{};
  /// The line in `file`, or the row's place in a submitted batch, from 1.
  std::uint64_t line = 0;
  std::string column{};
  std::string value{};
  std::string reason{};
  /// The row as the file had it, where that is still known.
  std::string text{};
  /// Not 0 for an edit that was accepted as pending, and could not apply when its trade came.
  Seq seq = 0;
};

/// One line for a person: place, column, value and cause, with control characters made visible.
std::string to_string(const Reject& reject);
/// The same without the place.
std::string describe(const Reject& reject);

/// Something that was assumed about a row, or that it could not do.
struct Warning {
  enum class Kind : std::uint8_t {
    kNoEffect,
    kShortfall,
    kOpenDerivative,
    kAssumed,
    kAmountMismatch,
    kLookAlike
  };

  Kind kind = Kind::kNoEffect;
  std::string id{};
  std::string account{};
  std::string symbol{};
  std::string file{};
  std::uint64_t line = 0;
  std::string message{};
  /// The part of `message` that warnings with one cause share.
  std::string cause{};
  friend bool operator==(const Warning&, const Warning&) = default;
};
std::string_view to_string(Warning::Kind kind);
/// The file and line, as `day.csv:12`.
std::string source_of(const Warning& warning);

/// What became of a batch: its rows = `accepted` + `duplicates` + `rejects.size()`.
struct Receipt {
  Seq version = 0;
  std::size_t accepted = 0;
  std::size_t duplicates = 0;
  std::vector<Reject> rejects;
  /// Pending edits whose trade came in this batch, but which could not apply to it.
  std::vector<Reject> late_rejects;
  /// Of rows that were passed over, and of a file as a whole. Those of booked rows are in the `warnings`
  /// table.
  std::vector<Warning> warnings{};
};

/// One trade's story, or an edit's that has found none.
struct Lineage {
  struct Received {
    Trade row;
    std::string source;
    std::uint64_t line = 0;
    /// The version from which it counts; 0 for an edit that does not.
    Seq since = 0;
  };

  Received first;
  std::vector<Received> edits;
  /// Whether `first` is an edit that still waits.
  bool pending = false;
  std::vector<Match> matches;
  /// The first of `lots`.
  std::optional<Trade> unmatched;

  /// What an event did with one of its lots, or with one that the row's own lot was made from.
  struct Step {
    Received event;
    /// As it was taken; and as it went on, if it did.
    Trade before;
    std::optional<Trade> after;
  };
  /// In time order.
  std::vector<Step> steps{};
  /// All that is left of it, in whichever books.
  std::vector<Trade> lots{};
  /// Whether it opened or closed each of `matches`.
  std::vector<bool> opened{};
};

/// An insert has no `before` and a delete no `after`.
struct Change {
  Seq seq = 0;
  std::optional<Trade> before;
  std::optional<Trade> after;
};

/// The net difference that one batch made, each list in `seq` order.
struct ChangeSet {
  Seq version = 0;
  /// Trades and events as they stand after their edits.
  std::vector<Change> trades;
  std::vector<Change> unmatched;
};

}  // namespace deltamatch
