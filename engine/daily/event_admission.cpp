#include "engine/daily/event_admission.hpp"

namespace deltamatch {

std::optional<LooseRow> completed(const Row& row, Ledger& ledger) {
  NameTable& names = ledger.daily.attributes;
  BookKeys& keys = ledger.daily.keys;
  if (!is_event(row.action) && !names.contains("to_symbol")) return std::nullopt;
  const TradeView given = unpack(row, keys[row.key]);
  TradeView whole = given;
  std::string added;
  const auto set = [&](std::string_view name, std::string_view value) {
    if (names.size() < kMaxAttributeColumns || names.contains(name))
      append_attribute(added, static_cast<AttributeColumn>(names.intern(name)), value);
  };
  for_each_attribute(given.attributes, [&](AttributeColumn column, std::string_view value) {
    const std::string_view spelling =
        names[column] == "to_symbol" ? keys.spelling_of(given.account, value) : value;
    if (spelling != value) set("to_symbol", spelling);
  });
  if (const auto meant = is_delivery(row.action) ? read_event(given, names) : Fault();
      std::holds_alternative<Event>(meant)) {
    const KeyId underlying =
        keys.intern({given.account, std::get<Exercise>(std::get<Event>(meant)).underlying, ""});
    ledger.terms.cover_new_keys();
    if (!whole.multiplier) whole.multiplier = ledger.terms.usual_multiplier(keys.holding(row.key));
    const std::vector<KeyId> held = ledger.terms.traded_in(underlying);
    if (given.currency.empty() && given.quantity && held.size() == 1 &&
        ledger.terms.traded_in(row.key).empty())
      whole.currency = keys[held.front()].currency;
    const Decimal to_multiplier = ledger.terms.usual_multiplier(underlying).value_or(1);
    if (to_multiplier != 1 && !std::get<EventColumns>(event_columns(given, names)).to_multiplier)
      set("to_multiplier", to_multiplier.to_string());
  }
  const std::string attributes = merge_attributes(given.attributes, added);
  if (!added.empty()) whole.attributes = attributes;
  return whole == given ? std::nullopt : std::optional<LooseRow>(std::in_place, whole, row, ledger);
}

bool same_event_columns(const TradeView& resent, const TradeView& booked, const NameTable& names) {
  if (!is_event(resent.action) || (resent.action == Action::kSplit && resent.ratio)) return true;
  const auto one = std::get<EventColumns>(event_columns(resent, names));
  const auto other = std::get<EventColumns>(event_columns(booked, names));
  const auto stated = [](const EventColumns& own) {
    return std::tie(own.to_account, own.to_symbol, own.to_quantity, own.cost_share, own.amount);
  };
  return stated(one) == stated(other);
}

std::optional<Fault> admit_event(const TradeView& row, Ledger& ledger) {
  NameTable& names = ledger.daily.attributes;
  auto meant = read_event(row, names);
  if (auto* fault = std::get_if<Fault>(&meant)) return std::move(*fault);
  if (row.currency.empty() &&
      (row.action == Action::kCashInLieu || (is_delivery(row.action) && (row.quantity || row.fee)))) {
    const KeyId holding = ledger.daily.keys.intern({row.account, row.symbol, ""});
    ledger.terms.cover_new_keys();
    if (ledger.terms.traded_in(holding).size() > 1)
      return Fault{"currency", "", "is required, since the account has traded this symbol in several"};
  }
  const auto to = destination(std::get<Event>(meant), {row.account, row.symbol, row.currency});
  if (!to) return std::nullopt;
  if (const AccountTest* is_own = ledger.policy.has_account;
      is_own != nullptr && to->account != row.account && !(*is_own)(to->account)) {
    return Fault{"to_account", std::string(to->account),
                 "is in another partition: accounts that transfer to each other must share one, which "
                 "`cluster init --together` arranges"};
  }
  if (names.size() >= kMaxAttributeColumns && !names.contains(kMovedBy)) return too_many_columns(kMovedBy);
  names.intern(kMovedBy);
  return std::nullopt;
}

}  // namespace deltamatch
