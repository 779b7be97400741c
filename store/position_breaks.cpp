#include "store/position_breaks.hpp"

#include "reconcile/holdings.hpp"
#include "store/reader.hpp"

namespace deltamatch {

std::vector<Break> position_breaks(const Stored& stored, Seq version, const KeptBreaks& kept, Date last) {
  std::vector<Break> all;
  for (const auto& [name, by_date] : kept.records.positions) {
    const auto later = by_date.upper_bound(last);
    if (later == by_date.begin()) continue;
    const PositionStatement& statement = std::prev(later)->second;
    if (statement.day_end.time_since_epoch().count() < stored.manifest.floor.time) continue;
    const Counterparty* named = kept.records.counterparty(name);
    // With no counterparty, it speaks only of the accounts that it names.
    Counterparty scope = named != nullptr ? *named : Counterparty{name, {}, kept.records.rules};
    for (const auto& [book, position] : named != nullptr ? HeldPositions() : statement.positions)
      scope.accounts.emplace_back(
          book[0] == kDefaultAccount ? "*" : common_book(scope.rules, {book[0], "", ""}).account);
    std::vector<Break> open = kept.in_table_order();
    std::ranges::move(kept.awaiting(), std::back_inserter(open));
    std::erase_if(open, [&, date = statement.date](const Break& found) { return found.trade_date > date; });
    Reader then(stored.files, stored.folder, {.version = version, .until = statement.day_end});
    Reconciliation result =
        reconcile_positions(positions_held(core_of(then.engine_for("unmatched", {}))), statement.positions,
                            scope.rules, {open, statement.day_start, &scope});
    for (Break& found : result.breaks) {
      found.trade_date = statement.date;
      found.seq = statement.seq;
      all.push_back(std::move(found));
    }
  }
  return all;
}

}  // namespace deltamatch
