#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <map>
#include <set>

#include "reconcile/acts.hpp"
#include "reconcile/causes.hpp"
#include "reconcile/event_pass.hpp"
#include "reconcile/reconcile.hpp"

namespace deltamatch {

/// The breaks against one counterparty, kept up as either side changes. A row goes through three groups, of
/// its id, of its exact figures and of its key, and only those that a change reaches are reconciled again.
/// The last holds only what the others left, so a change costs no more as the day grows.
class LiveBreaks {
 public:
  /// With no counterparty, each account has a statement date of its own.
  LiveBreaks(Rules rules, std::optional<Counterparty> counterparty)
      : rules_(std::move(rules)), counterparty_(std::move(counterparty)) {}
  LiveBreaks(const LiveBreaks&) = delete;
  LiveBreaks& operator=(const LiveBreaks&) = delete;

  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] const std::optional<Counterparty>& counterparty() const { return counterparty_; }

  /// `state` is what a trade or an event stands as. One that `is_back` had been let go.
  void put(const Core& core, Slot state, Seq edited_at, bool theirs, bool is_back);
  void remove(Seq seq);
  [[nodiscard]] bool has(Seq seq) const { return entries_.contains(seq) || events_.contains(seq); }
  /// A row like this one comes or goes, which may change our position, or need the rows that were let go.
  void note_change(const BookKey& book, const Row& row, bool theirs);
  void note_statement_date(Date date);

  /// It has no effect unless all its rows are here, and none was edited after it. Returns whether it stands.
  bool resolve(const Act& act);
  void unresolve(Seq act);
  [[nodiscard]] bool stands(Seq act) const { return resolutions_.contains(act); }
  /// Of a break of one row: the act that holds a row of the other side which agrees with it, or 0.
  [[nodiscard]] Seq resolution_of_partner(Seq seq);

  /// Symbols whose rows were let go and are needed now. They must be put back before `update`.
  std::set<std::string> take_wanted();
  /// Our events whose lots may have changed, for the caller to have them `find_reach`.
  std::vector<EventRow*> take_unsure_events();
  /// Returns the `seq` of each break that may differ.
  absl::btree_set<Seq> update(const Core& ours);
  /// After that: drops the trades of dates before the latest statement's that have nothing open.
  void let_go(bool keeps_awaiting);
  /// A vacuum has taken the rows up to this date.
  void forget_up_to(std::int64_t date);

  /// Null if it is not open here.
  [[nodiscard]] const Finding* find(Seq seq) { return causes_.find(seq); }
  /// Our rows after their statement date.
  [[nodiscard]] std::vector<Break> awaiting() const;
  /// By account; or for a counterparty, one under no name.
  [[nodiscard]] std::map<std::string, Date> statement_dates() const;

 private:
  struct Marks {
    Seq edited_at = 0;
    Seq resolution = 0;
  };
  struct Entry : Marks {
    Fill fill;
    std::string text;
    /// The latest date among the rows that it was last compared with.
    std::int64_t met_until = 0;
    bool is_filed = false, is_leg = false;
    bool paired_by_id = false, is_loose = false;
    /// False while it is in the group of its key.
    bool paired_exactly = true;
  };
  struct HeldEvent : Marks {
    EventRow event;
  };

  enum Level : std::uint8_t { kById, kExact, kByKey };
  /// Two that share only a hash are merely reconciled together.
  struct Group {
    absl::InlinedVector<Entry*, 2> entries;
    std::vector<Seq> breaks;
  };
  struct Groups {
    absl::flat_hash_map<std::uint64_t, Group> by_hash;
    absl::flat_hash_set<std::uint64_t> stale;
  };

  /// The accounts that share a statement date.
  struct Calendar {
    /// How many of their rows each date has, and the latest such date at the last update.
    absl::btree_map<std::int64_t, std::size_t> statement_rows;
    std::optional<std::int64_t> latest;
    /// Some of these may be gone.
    absl::btree_map<std::int64_t, std::vector<Seq>> entries;
    absl::flat_hash_set<Seq> breaks;
    /// Of which rows were let go before any statement had come.
    std::set<std::string> unstated_symbols;
  };

  Calendar& calendar_of(std::string_view account);
  [[nodiscard]] std::optional<std::int64_t> latest_statement(std::string_view account) const;
  void count_statement_row(std::string_view account, std::int64_t date, bool is_present);
  void take_new_date(Calendar& calendar);
  [[nodiscard]] Marks* marks_of(Seq seq);

  [[nodiscard]] std::uint64_t hash_at(Level level, const Fill& fill) const;
  [[nodiscard]] std::uint64_t order_hash(const Fill& fill) const;
  void join(Level level, Entry& entry, bool is_present);
  /// Puts it in its groups or takes it out, as it is free or not.
  void refile(Entry& entry, bool exists = true);
  std::vector<Finding> reconcile_events();
  void reconcile_group(Level level, std::uint64_t hash, std::vector<Finding>& found);
  void add_evidence(Finding& finding) const;
  /// These are for rows that leave no break behind.
  void erase_silently(Entry& entry);
  void tidy();

  Rules rules_;
  const std::optional<Counterparty> counterparty_;
  Causes causes_{rules_};
  absl::node_hash_map<Seq, Entry> entries_;
  std::map<std::array<std::string, 3>, BookKey> books_;
  std::array<Groups, 3> groups_;
  absl::flat_hash_map<std::uint64_t, absl::InlinedVector<Entry*, 2>> their_orders_;
  absl::flat_hash_map<Seq, std::vector<Seq>> resolutions_;
  absl::node_hash_map<std::string, Calendar> calendars_;
  absl::flat_hash_set<Calendar*> stated_;
  absl::btree_set<Seq> aged_;

  std::map<Seq, HeldEvent> events_;
  /// The plain rows that may stand for their legs, by symbol and price.
  std::map<std::string, std::map<Decimal, std::vector<const Fill*>>, std::less<>> leg_rows_;
  std::vector<Seq> legs_, event_breaks_;
  std::vector<Break> awaiting_events_;
  /// Our events that need their lots, by symbol.
  std::multimap<std::string, Seq, std::less<>> our_endings_;
  std::set<Seq> unsure_;
  bool are_events_stale_ = false;

  /// By symbol and account, the latest date of which trades were let go; and the keys of such dates that were
  /// kept whole.
  std::map<std::string, std::map<std::string, std::int64_t, std::less<>>, std::less<>> let_go_until_;
  absl::flat_hash_set<std::uint64_t> whole_keys_;
  std::set<std::string> wanted_;
};

}  // namespace deltamatch
