#include "feeds/brokers/deliveries.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/rows/option_symbol.hpp"
#include "feeds/brokers/figures.hpp"

namespace deltamatch {
namespace {

using EndedOptions = std::vector<const EndedOption*>;

bool is_same_day_and_account(const BrokerRow& one, const BrokerRow& other) {
  return one.alone->trade_date == other.alone->trade_date &&
         one.cell(Field::kAccount) == other.cell(Field::kAccount);
}

bool could_deliver(const EndedOption& option, const PossibleDelivery& delivery, bool by_symbol) {
  const Trade& trade = *delivery.row->alone;
  const bool buys = option.terms->is_call == (option.action == Action::kExercise);
  return delivery.row->is_undecided() && is_same_day_and_account(*option.row, *delivery.row) &&
         trade.price == option.terms->strike && trade.side == (buys ? Side::kBuy : Side::kSell) &&
         (by_symbol ? fold(delivery.row->cell(Field::kSymbol)) == fold(option.terms->underlying)
                    : delivery.is_marked);
}

Decimal contracts_in(const BrokerRow& delivery, const EndedOption& option) {
  return scaled_by(abs(delivery.quantity()), delivery.alone->multiplier.value_or(1),
                   contract_size(*option.row))
      .value_or(0);
}

void make_events(const EndedOptions& options, std::span<BrokerRow* const> deliveries) {
  const EndedOption& option = *options.front();
  for (const EndedOption* each : options) {
    each->row->rewrite.skip = "part of an event";
    deliveries.front()->rewrite.more_fee += each->row->alone->fee.value_or(0);
  }
  for (std::size_t at = 0; BrokerRow * row : deliveries) {
    row->become(option.action);
    if (option.states_effect && row->alone->effect != Effect::kNone)
      row->set(Field::kEffect, to_string(row->alone->effect));
    row->set(Field::kSymbol, option.row->cell(Field::kSymbol));
    if (at < options.size()) row->set(Field::kAlias, options[at++]->row->alone->id);
    row->set_figure(Field::kQuantity, contracts_in(*row, option));
    row->set_figure(Field::kMultiplier, contract_size(*option.row));
    row->set(event_field::kUnderlying, row->cell(Field::kSymbol));
    row->set(event_field::kRight, option.terms->is_call ? "call" : "put");
    row->set_figure(event_field::kStrike, option.terms->strike);
    if (const Decimal size = row->alone->multiplier.value_or(1); size != 1)
      row->set_figure(event_field::kToMultiplier, size);
    if (option.realizes_premium) row->set(event_field::kPremiumRule, "realize");
  }
}

void pair_one(const EndedOption& option, std::span<const PossibleDelivery> trades, bool by_symbol) {
  const auto found = std::ranges::find_if(trades, [&](const PossibleDelivery& trade) {
    return could_deliver(option, trade, by_symbol) &&
           contracts_in(*trade.row, option) == abs(option.row->quantity());
  });
  if (found != trades.end()) make_events({&option}, {&found->row, 1});
}

/// Either side may come in several rows.
void pair_in_sum(const EndedOption& option, std::span<const EndedOption> options,
                 std::span<const PossibleDelivery> trades, bool by_symbol) {
  EndedOptions alike;
  std::vector<BrokerRow*> deliveries;
  Decimal undelivered;
  for (const EndedOption& other : options) {
    if (!other.row->is_undecided() || other.action != option.action ||
        other.row->alone->symbol != option.row->alone->symbol ||
        !is_same_day_and_account(*other.row, *option.row))
      continue;
    alike.push_back(&other);
    undelivered += abs(other.row->quantity());
  }
  for (const PossibleDelivery& trade : trades) {
    if (!could_deliver(option, trade, by_symbol) ||
        (!deliveries.empty() && deliveries.front()->alone->symbol != trade.row->alone->symbol))
      continue;
    deliveries.push_back(trade.row);
    undelivered -= contracts_in(*trade.row, option);
  }
  if (undelivered == 0 && !deliveries.empty()) make_events(alike, deliveries);
}

}  // namespace

std::optional<OptionTerms> OptionTerms::named(std::string_view name) {
  if (const auto occ = OptionSymbol::parse(name))
    return OptionTerms{std::string(occ->root), occ->is_call, occ->strike};
  constexpr std::size_t kExpiryDigits = 6;
  if (const std::size_t right = name.find_last_of("CP");
      name.starts_with('-') && right != std::string_view::npos && right > kExpiryDigits + 1) {
    const auto strike = Decimal::parse(name.substr(right + 1));
    if (!strike) return std::nullopt;
    return OptionTerms{std::string(name.substr(1, right - kExpiryDigits - 1)), name[right] == 'C', *strike};
  }
  const std::vector<std::string> words = absl::StrSplit(std::string(name), ' ', absl::SkipEmpty());
  const auto strike = words.size() < 4 ? std::nullopt : Decimal::parse(words[words.size() - 2]);
  if (!strike || !is_any(words.back(), {"C", "P"})) return std::nullopt;
  return OptionTerms{fmt::format("{}", fmt::join(words.begin(), words.end() - 3, " ")),
                     is_any(words.back(), {"C"}), *strike};
}

Decimal contract_size(const BrokerRow& option) {
  return option.alone->multiplier.value_or(OptionSymbol::kUsualMultiplier);
}

void pair_deliveries(std::span<const EndedOption> options, std::span<const PossibleDelivery> trades) {
  for (const bool by_symbol : {true, false}) {
    for (const EndedOption& option : options) {
      if (option.terms && option.row->is_undecided()) pair_one(option, trades, by_symbol);
    }
    for (const EndedOption& option : options) {
      if (option.terms && option.row->is_undecided()) pair_in_sum(option, options, trades, by_symbol);
    }
  }
}

void settle_in_cash(BrokerRow& row, Decimal amount, Decimal multiplier) {
  const Decimal quantity = abs(row.quantity());
  const auto price = unit_price(amount, quantity, multiplier);
  if (!price) {
    row.rewrite.reject = "has an amount and a quantity that give no price";
    return;
  }
  row.become(Action::kExpire);
  row.set_figure(Field::kQuantity, quantity);
  row.set_figure(Field::kPrice, *price);
}

void ask_for_delivery(const EndedOption& option) {
  BrokerRow& row = *option.row;
  row.ask_for(
      "ends an option, but the file has neither its delivery at the strike nor a cash settlement",
      fmt::format(
          "action={} (or, if it was settled in cash, action=expire and price=?), symbol={}, quantity={}",
          to_string(option.action), row.cell(Field::kSymbol), abs(row.quantity()).to_string()));
}

}  // namespace deltamatch
