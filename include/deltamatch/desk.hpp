#pragma once

#include "deltamatch/live_store.hpp"
#include "deltamatch/table.hpp"

/// The daily reconciliation of a live store. docs/desk.md has the rules. It is in `deltamatch::live`.
namespace deltamatch {

/// Something that a person, or a server's settings, ask of the desk. Each is one version.
struct DeskOrder {
  enum class Kind : std::uint8_t {
    kPair,
    kWriteOff,
    kNote,
    kAssign,
    kAccept,
    kUndo,
    kSignOff,
    kPositions,
    kSetRules,
    kSetCounterparties
  };

  Kind kind = Kind::kNote;
  /// By `seq`. For `kUndo`, the one action to take back.
  std::vector<Seq> breaks{};
  /// A reason, a note or a person's name.
  std::string text{};
  /// If given, a break that has changed since this version is refused.
  std::optional<Seq> seen_at{};

  /// Of a sign-off or of positions: the trade date, and its first and last moment.
  Date date{};
  Time day_start{}, day_end{};
  /// Of a sign-off: shell patterns, or none for all.
  std::vector<std::string> accounts{};
  /// Of a sign-off or of positions. It may be empty.
  std::string counterparty{};
  HeldPositions positions{};

  Rules rules{};
  std::vector<Counterparty> counterparties{};

  /// As in a `Booking`.
  std::string author{};
  std::optional<SourcePosition> position{};
  std::optional<Time> time{};
};

/// The words of the command and the routes.
constexpr auto kBreakActions =
    std::to_array<std::pair<std::string_view, DeskOrder::Kind>>({{"accept", DeskOrder::Kind::kAccept},
                                                                 {"pair", DeskOrder::Kind::kPair},
                                                                 {"write-off", DeskOrder::Kind::kWriteOff},
                                                                 {"note", DeskOrder::Kind::kNote},
                                                                 {"assign", DeskOrder::Kind::kAssign},
                                                                 {"undo", DeskOrder::Kind::kUndo}});

/// Sets the order's date and its two moments, by the options' zone. `name` is for the `InputError`.
void set_day(DeskOrder& order, std::string_view name, std::string_view date, const ReadOptions& options);

/// What a statement says besides its rows.
struct StatementTerms {
  /// Empty for one whose accounts each have a statement date of their own.
  std::string counterparty{};
  /// Whether it takes the place of the rows that they gave before for its dates.
  bool replaces = false;
  /// It covers this date, even if it has no row of it.
  std::optional<Date> date{};
  /// Where its rows are only a partition's share: the dates and accounts of the whole.
  std::vector<Date> dates{};
  std::vector<std::string> accounts{};
};

/// For a stream. Reading throws an `InputError`.
std::string to_wire(const DeskOrder& order);
std::string to_wire(const StatementTerms& terms);
void from_wire(std::string_view bytes, DeskOrder& order);
void from_wire(std::string_view bytes, StatementTerms& terms);

/// Its store must outlive it, and any thread may call it.
class BreakDesk {
 public:
  /// Nothing was written.
  struct Refused : std::runtime_error {
    Refused(std::string why, const std::string& message)
        : std::runtime_error(message), code(std::move(why)) {}
    /// `not_open`, `no_fix`, `not_undoable`, `not_ready` or `unknown_counterparty`.
    std::string code;
  };

  explicit BreakDesk(LiveStore& store) : writer_(*store.writer_) {}

  /// Its rejects are kept only under `OnReject::kKeep`. One that replaces is booked whole or not at all.
  void book_statement(Booking& statement, const StatementTerms& terms = {});
  /// Returns the version after it. Settings that change nothing take none.
  Seq carry_out(const DeskOrder& order);
  /// Whether carrying out these settings would change anything.
  [[nodiscard]] bool differs_from(const DeskOrder& settings) const;
  /// Throws as `book_statement` would for an unknown counterparty, or for an account that is not its own.
  void check(std::span<Rows> statement, const StatementTerms& terms) const;
  /// Of all the rules that the store has.
  [[nodiscard]] Rules::Aliases account_aliases() const;

 private:
  LiveWriter& writer_;
};

}  // namespace deltamatch
