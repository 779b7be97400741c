#include "engine/daily/edit_binder.hpp"

#include <algorithm>

#include "engine/daily/event_admission.hpp"
#include "engine/daily/loose_row.hpp"

namespace deltamatch {
namespace {

Fault edit_fault(const TradeView& edit, const char* reason) {
  return {edit.ref.empty() ? "id" : "ref", std::string(edit.target()), reason};
}

Fault needs_account(const TradeView& edit) {
  return edit_fault(edit, "is edited with no account: in a cluster an edit must carry its trade's");
}

}  // namespace

EditBinder::Candidates EditBinder::candidates(const TradeView& edit, unsigned mask) {
  Candidates found;
  ledger_.ids.find(edit.target(), {edit, mask}, [&](Slot trade) {
    if (!found.first) found.first = trade;
    found.several = trade != found.first;
    return !found.several;
  });
  return found;
}

EditBinder::Candidates EditBinder::choose(const TradeView& edit) {
  unsigned mask = required_identifiers(edit);
  Candidates left = candidates(edit, mask);
  for (const Identifier identifier : {kDate, kAccount, kSymbol, kOrder}) {
    if (!left.several) break;
    if ((given_identifiers(edit) & ~mask & identifier) == 0) continue;
    if (const Candidates fewer = candidates(edit, mask | identifier); fewer.first) {
      left = fewer;
      mask |= identifier;
    }
  }
  return left;
}

Verdict EditBinder::judge_amended(const TradeView& after, Slot before, bool multiplier_given) {
  if (auto fault = validate(after)) return std::move(*fault);
  if (auto fault = is_event(after.action) ? admit_event(after, ledger_) : std::nullopt)
    return std::move(*fault);
  const LooseRow state(after, ledger_);
  if (ledger_.policy.floor.reaches(state.row)) return ledger_.forgotten(state.row);
  if (auto fault = ledger_.terms.check_amended(ledger_.daily[before], state.row, multiplier_given)) {
    return std::move(*fault);
  }
  return Accepted{};
}

Verdict EditBinder::judge(const TradeView& edit, Slot trade, bool revive) {
  const auto [state, cancelled] = ledger_.lineages.standing(trade);
  const TradeView before = ledger_.daily.view(state);
  if (ledger_.policy.has_account != nullptr && edit.account.empty() != before.account.empty()) {
    return edit.account.empty()
               ? needs_account(edit)
               : edit_fault(edit, "is for all accounts, and so in every partition: its edit cannot name one");
  }
  if (edit.action == Action::kCancel && cancelled) return Duplicate{};
  if (ledger_.policy.floor.reaches(ledger_.daily[state])) return ledger_.forgotten(ledger_.daily[state]);

  std::string attributes;
  const TradeView after = amended(before, edit, attributes);
  if (edit.action == Action::kAmend && !revive) {
    TradeView unchanged = after;
    unchanged.original_quantity = before.original_quantity;
    if (!edit.has_own_id() && same_fields(before, unchanged)) return Duplicate{};
    if (cancelled) return edit_fault(edit, "names a trade that is cancelled, which cannot be amended");
  }
  if (before.original_quantity &&
      (before.original_quantity != before.quantity || ledger_.terms.pooled(ledger_.daily[state].key))) {
    return edit_fault(edit,
                      "names a carried lot that is part-used or pooled: its history is not in this run");
  }
  if (edit.action == Action::kCancel) return Accepted{};
  return judge_amended(after, state, edit.multiplier.has_value());
}

Verdict EditBinder::admit(const Row& row) {
  const TradeView edit = unpack(row, ledger_.daily.keys[row.key]);
  if (edit.has_own_id() && ledger_.has_edit(edit)) return Duplicate{};
  const Candidates found = choose(edit);
  if (found.several) {
    return edit_fault(
        edit, "fits several trades: give the edit a trade_date, account, symbol or order to choose by");
  }
  if (found.first) return admit_for(*found.first, edit, row);

  if (ledger_.policy.has_account != nullptr && edit.account.empty()) return needs_account(edit);

  const auto twin = ledger_.waiting.newest_like(edit);
  if (twin && same_fields(ledger_.daily.view(*twin), edit)) return Duplicate{};
  ledger_.waiting.add(ledger_.add_edit(row, row.tail_bytes().size()));
  return Accepted{};
}

Verdict EditBinder::admit_for(Slot trade, const TradeView& edit, const Row& origin, bool revive) {
  Verdict verdict = judge(edit, trade, revive);
  if (!std::holds_alternative<Accepted>(verdict)) return verdict;
  const LooseRow loose(edit, origin, ledger_);
  bind(ledger_.add_edit(loose.row, loose.row.tail_bytes().size()), trade);
  drain(trade);
  return verdict;
}

void EditBinder::take_waiting(std::string_view name, Slot trade) {
  ledger_.waiting.take(name, ledger_.daily.view(trade), taken_);
  const Slot state = ledger_.lineages.standing(trade).state;
  if (state != trade) ledger_.waiting.take(name, ledger_.daily.view(state), taken_);
}

void EditBinder::bind(Slot edit, Slot trade) {
  const Slot before = ledger_.lineages.standing(trade).state;
  ledger_.bind(edit, trade, ledger_.daily.version());
  if (ledger_.waiting.empty()) return;
  const auto take = [&](std::string_view name) { take_waiting(name, trade); };

  ledger_.for_each_own_name(edit, take);
  std::sort(taken_.begin(), taken_.end());
  following_.insert(following_.end(), taken_.rbegin(), taken_.rend());
  taken_.clear();

  if (ledger_.waiting.any_has_demands() &&
      identifiers_differ(ledger_.daily.view(before),
                         ledger_.daily.view(ledger_.lineages.standing(trade).state))) {
    ledger_.for_each_name(trade, take);
    ready_.insert(taken_.begin(), taken_.end());
    taken_.clear();
  }
}

void EditBinder::release_for(Slot trade) {
  ledger_.for_each_own_name(trade, [&](std::string_view name) { take_waiting(name, trade); });
  ready_.insert(taken_.begin(), taken_.end());
  taken_.clear();
  drain(trade);
}

void EditBinder::drain(Slot trade) {
  while (!following_.empty() || !ready_.empty()) {
    if (following_.empty()) following_.push_back(ready_.extract(ready_.begin()).value());
    const Slot slot = following_.back();
    following_.pop_back();
    const TradeView edit = ledger_.daily.view(slot);
    if (!ledger_.ids.fits(trade, {edit, required_identifiers(edit)})) {
      ledger_.waiting.add(slot);
      continue;
    }
    Verdict verdict = judge(edit, trade);
    if (std::holds_alternative<Accepted>(verdict)) {
      bind(slot, trade);
      continue;
    }
    ledger_.drop(slot, ledger_.daily.version());
    if (auto* fault = std::get_if<Fault>(&verdict)) {
      const Row& row = ledger_.daily[slot];
      late_rejects_.push_back(to_reject(std::move(*fault), ledger_.daily.sources[row.source], row.line));
      late_rejects_.back().seq = row.seq;
    }
  }
}

}  // namespace deltamatch
