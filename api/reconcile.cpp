#include "reconcile/reconcile.hpp"

#include "api/internals.hpp"
#include "engine/queries.hpp"
#include "reconcile/holdings.hpp"

namespace deltamatch {
namespace {

/// Their rows of those dates would all seem to be breaks.
void leave_out_vacuumed(const Horizon& floor, Rules& rules, std::vector<std::string>& notes) {
  if (floor.date < day_number(rules.first_date)) return;
  const std::string gone = "the store's trades up to " + to_string(date_from(floor.date)) + " were vacuumed";
  if (floor.date >= day_number(rules.last_date))
    throw InputError("--trade-date is before what is kept: " + gone);
  notes.push_back(gone + ", so those dates are not compared");
  rules.first_date = date_from(floor.date + 1);
}

void leave_out_lacking(const std::string& name, const Core& side, Rules& rules,
                       std::vector<std::string>& notes) {
  const DailyTable& daily = side.daily();
  bool has_rows = false;
  bool has_account = false;
  bool has_currency = false;
  for (KeyId key = 0; key < daily.keys.size(); ++key) {
    if (side.ledger().terms[key].trades == 0) continue;
    has_rows = true;
    has_account = has_account || common_book(rules, daily.keys[key]).account != "default";
    has_currency = has_currency || !daily.keys[key].currency.empty();
  }
  if (!has_rows) return;
  const bool has_date = daily.slots() == 0 || time_from(daily.latest_time()) != kNoDate;
  for (const auto& [column, has, counts] : {std::tuple("account", has_account, &rules.has_account),
                                            {"currency", has_currency, &rules.has_currency},
                                            {"trade date", has_date, &rules.has_date}}) {
    if (!has && std::exchange(*counts, false))
      notes.push_back(name + " has no " + column + ", so that is not compared");
  }
  if (!has_date) rules.time = Rules().time;
}

const Core& taken_back(Engine& engine, std::optional<Time> until) {
  Core& core = core_of(engine);
  core.match();
  if (until) core.playback.cut_at(until->time_since_epoch().count(), books_in_order(core, {}));
  return core;
}

Holdings holdings_in(const Core& core) {
  Holdings holdings;
  for_each_unmatched(core, {}, [&](Seq /*seq*/, const Lot& lot) {
    const BookKey key = core.daily().keys[book_of(lot, core.daily())];
    holdings[{std::string(key.account), std::string(key.symbol), std::string(key.currency)}] +=
        lot.side == Side::kBuy ? lot.quantity : -lot.quantity;
  });
  return holdings;
}

}  // namespace

Reconciliation reconcile(const Engine& ours, const Engine& theirs, Rules rules,
                         const ReconcileOptions& options) {
  std::vector<std::string> notes;
  leave_out_vacuumed(core_of(ours).ledger().policy.floor, rules, notes);
  leave_out_lacking("ours", core_of(ours), rules, notes);
  leave_out_lacking("theirs", core_of(theirs), rules, notes);
  Reconciliation result =
      pair_sides(core_of(ours), core_of(theirs), rules, options, executor_with(options.threads));
  result.notes = std::move(notes);
  return result;
}

Holdings holdings_of(Engine& engine, std::optional<Time> until) {
  return holdings_in(taken_back(engine, until));
}

Holdings holdings_of(const Snapshot& snapshot) {
  return holdings_in(core_of(reader_of(snapshot).engine_for("unmatched", {})));
}

HeldPositions held_positions(Engine& engine, std::optional<Time> until) {
  return positions_held(taken_back(engine, until));
}

HeldPositions held_positions(const Snapshot& snapshot) {
  return positions_held(core_of(reader_of(snapshot).engine_for("unmatched", {})));
}

}  // namespace deltamatch
