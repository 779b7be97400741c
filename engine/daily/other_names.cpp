#include "engine/daily/other_names.hpp"

#include "engine/daily/loose_row.hpp"
#include "engine/rows/remarks.hpp"

namespace deltamatch {
namespace {

std::optional<Slot> trade_named(std::string_view name, const Identifiers& wanted, Ledger& ledger) {
  std::optional<Slot> found;
  ledger.ids.find(name, wanted, [&](Slot trade) { return !(found = trade); });
  return found;
}

}  // namespace

std::optional<Verdict> judge_restatement(const Row& row, Ledger& ledger, EditBinder& binder) {
  TradeView edit = unpack(row, ledger.daily.keys[row.key]);
  if (!edit.correction || edit.ref.empty()) return std::nullopt;
  const auto trade = trade_named(edit.ref, {edit, kAccount | kSymbol}, ledger);
  if (!trade) return std::nullopt;
  edit.action = Action::kAmend;
  if (ledger.has_edit(edit)) return Duplicate{};
  return binder.admit_for(*trade, edit, row);
}

Verdict admit_named_edit(const Row& row, Ledger& ledger, EditBinder& binder, OlderReadings& older) {
  const TradeView edit = unpack(row, ledger.daily.keys[row.key]);
  const EarlierReading earlier = Remarks::unpack(edit.remarks).earlier;
  if (earlier == EarlierReading()) return binder.admit(row);
  TradeView named = edit;
  named.alias = earlier.id.empty() ? edit.alias : "";
  if (!earlier.id.empty()) named.ref = earlier.id;
  TradeView spelled = named;
  if (!earlier.symbol.empty()) spelled.symbol = earlier.symbol;
  TradeView accountless = spelled;
  accountless.account = {};
  const std::array readings{edit, named, spelled, accountless};
  for (const TradeView& reading : readings) {
    if (reading.has_own_id() && ledger.has_edit(reading)) return Duplicate{};
  }
  if (older.holds_edit_as_trade(spelled, row)) return Duplicate{};
  for (const TradeView& reading : readings) {
    const auto trade = trade_named(reading.target(), {reading, required_identifiers(reading)}, ledger);
    if (!trade) continue;
    TradeView fitted = reading;
    // An amendment must not move the trade out of the book that an older version put it in.
    if (const TradeView held = ledger.daily.view(*trade);
        held.from_format_1 &&
        ledger.daily.view(ledger.lineages.standing(*trade).state).account == held.account &&
        !earlier.id.empty() && edit.action == Action::kAmend && held.account == kDefaultAccount)
      fitted.account = {};
    return binder.admit(LooseRow(fitted, row, ledger).row);
  }
  return binder.admit(row);
}

}  // namespace deltamatch
