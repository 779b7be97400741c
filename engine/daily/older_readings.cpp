#include "engine/daily/older_readings.hpp"

#include "engine/rows/event.hpp"
#include "engine/rows/option_symbol.hpp"

namespace deltamatch {

std::optional<Slot> OlderReadings::standing_trade(std::string_view id, std::string_view symbol,
                                                  TradeView like) {
  like.symbol = symbol;
  std::optional<Slot> found;
  ledger_.ids.find(id, {like, kAccount | kSymbol | kDate}, [&](Slot trade) {
    if (ledger_.daily[trade].id() == id && !ledger_.lineages.standing(trade).cancelled) found = trade;
    return !found;
  });
  return found;
}

std::string OlderReadings::edit_of(Slot trade, std::string_view action) const {
  const TradeView booked = ledger_.daily.view(trade);
  return "action=" + std::string(action) + ", ref=" + std::string(booked.id) +
         (booked.account.empty() ? "" : ", account=" + std::string(booked.account));
}

void OlderReadings::warn(const Row& row, std::string_view cause, const std::string& edit) {
  const BookKey key = ledger_.daily.keys[row.key];
  warnings_.push_back({Warning::Kind::kAssumed, std::string(row.id()), std::string(key.account),
                       std::string(key.symbol), ledger_.daily.sources[row.source], row.line,
                       std::string(cause) + " (to bring it up to date, " + edit + ")", std::string(cause)});
}

bool OlderReadings::holds_delivery_as_rows(const Row& row) {
  const TradeView event = unpack(row, ledger_.daily.keys[row.key]);
  const auto meant = read_event(event, ledger_.daily.attributes);
  if (!std::holds_alternative<Event>(meant)) return false;
  const auto& exercise = std::get<Exercise>(std::get<Event>(meant));
  std::string cancels;
  const auto cancel_if_at = [&](std::optional<Slot> trade, Decimal price) {
    if (!trade) return;
    const TradeView booked = ledger_.daily.view(*trade);
    if ((booked.action != Action::kNew && booked.action != Action::kExpire) ||
        booked.price.value_or(0) != price)
      return;
    cancels += (cancels.empty() ? "send " : " and ") + edit_of(*trade, "cancel") +
               ", symbol=" + std::string(booked.symbol);
  };
  cancel_if_at(standing_trade(event.id, exercise.underlying, event), exercise.strike);
  if (!event.alias.empty()) {
    // From a file that names no accounts, an expiry is for all of them.
    TradeView in_all = event;
    in_all.account = {};
    const auto own = standing_trade(event.alias, event.symbol, event);
    cancel_if_at(own ? own : standing_trade(event.alias, event.symbol, in_all), 0);
  }
  if (cancels.empty()) return false;
  warn(row, "is already booked as a trade at the strike, with the option's premium realised",
       cancels + "; then load this file again");
  return true;
}

bool OlderReadings::holds_expiry_as(const Row& row, Slot trade) {
  const TradeView expiry = unpack(row, {});
  const TradeView first = ledger_.daily.view(trade);
  const bool was_trade = first.action == Action::kNew;
  const bool lacked_cash = first.action == Action::kExpire && first.price.value_or(0) == 0 &&
                           first.fee.value_or(0) == expiry.fee.value_or(0);
  if (!(was_trade || lacked_cash) || !expiry.price || first.quantity != expiry.quantity) return false;
  const auto [state, cancelled] = ledger_.lineages.standing(trade);
  const TradeView booked = ledger_.daily.view(state);
  std::string changes;
  // A price that was amended is the user's word.
  if (booked.price == first.price && booked.price.value_or(0) != *expiry.price)
    changes += ", price=" + expiry.price->to_string();
  if (was_trade && booked.effect != Effect::kClose) changes += ", effect=close";
  if (!cancelled && !changes.empty()) {
    warn(row, was_trade ? "is already booked as a trade" : "is already booked without its cash",
         "send " + edit_of(trade, "amend") + changes);
  }
  return true;
}

void OlderReadings::check_option_terms(const Row& row, Slot trade) {
  const auto [state, cancelled] = ledger_.lineages.standing(trade);
  const Row booked = ledger_.daily[state];
  const BookKey key = ledger_.daily.keys[booked.key];
  const auto option = OptionSymbol::parse(key.symbol);
  if (!option || cancelled) return;
  const Decimal multiplier =
      row.has_multiplier
          ? row.multiplier()
          : ledger_.terms.configured_multiplier(row.key).value_or(OptionSymbol::kUsualMultiplier);
  const bool lacks_multiplier = booked.action == Action::kNew && booked.multiplier() == 1 && multiplier != 1;
  // No source pads so far, so this finds the spelling that the account had first.
  const std::string overpadded = std::string(option->root).append(8, ' ').append(option->terms);
  const std::string_view spelling = ledger_.daily.keys.spelling_of(key.account, overpadded);
  if (!lacks_multiplier && spelling == key.symbol) return;
  warn(row,
       lacks_multiplier ? "is already booked with a multiplier of 1"
                        : "is already booked, apart from the same option with other padding",
       "send " + edit_of(trade, "amend") +
           (lacks_multiplier ? ", multiplier=" + multiplier.to_string() : "") +
           (spelling != key.symbol ? ", symbol=" + std::string(spelling) : ""));
}

}  // namespace deltamatch
