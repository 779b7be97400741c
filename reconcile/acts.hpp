#pragma once

#include "deltamatch/breaks.hpp"

namespace deltamatch {

/// What a person did about some breaks. A pair or a write-off stands until it is undone, or one of its rows
/// is edited.
struct Act {
  enum class Kind : std::uint8_t { kWriteOff, kPair, kNote, kAssign, kAccept, kUndo };

  [[nodiscard]] bool resolves() const { return kind == Kind::kWriteOff || kind == Kind::kPair; }

  Kind kind = Kind::kWriteOff;
  /// A reason, a note or a name.
  std::string text;
  /// The `seq` of each, on either side.
  std::vector<Seq> rows;
  std::string ours_ids, theirs_ids;
  /// Where its rows are to be looked for, once they have left memory.
  std::vector<std::string> symbols;
  /// Of an accept: the ids of the rows that it booked. Of an undo: the act that it takes back.
  std::vector<std::string> booked;
  Seq undoes = 0;

  /// These come from its commit, and from a later act.
  Seq seq = 0;
  std::int64_t time = 0;
  std::string author;
  bool is_undone = false;
};

constexpr auto kActWords =
    std::to_array<std::string_view>({"write_off", "pair", "note", "assign", "accept", "undo"});

/// A day that somebody has called done, with enough of it to be shown for good.
struct SignOff {
  struct Book {
    std::string account, symbol, currency;
    /// As text, since a total may not fit a decimal.
    std::string quantity, cost, realized_pnl;
  };

  [[nodiscard]] bool has(std::string_view account) const;

  Date date;
  Time day_end;
  /// Shell patterns, or none for all.
  std::vector<std::string> accounts;
  /// The root of the unmatched rows' hash tree at the version before its own, which is the one that it signs.
  std::string root, reason;
  std::vector<Seq> open_breaks;
  std::vector<Book> books;

  Seq seq = 0;
  std::int64_t time = 0;
  std::string author;
};

/// A counterparty's positions at the end of a date.
struct PositionStatement {
  std::string counterparty;
  Date date;
  Time day_start, day_end;
  HeldPositions positions;
  /// From its commit.
  Seq seq = 0;
};

}  // namespace deltamatch
