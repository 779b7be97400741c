#include "reconcile/event_pass.hpp"

namespace deltamatch {

EventRow::EventRow(const Core& core, Slot state, const Rules& rules, bool is_theirs) : theirs(is_theirs) {
  TradeView view = core.daily().view(state);
  const BookKey common = common_book(rules, {view.account, view.symbol, view.currency});
  view.account = common.account;
  view.symbol = common.symbol;
  view.remarks = {};
  row = to_trade(core.daily()[state].seq, view, core.daily().attributes);
  std::erase_if(row.attributes, [&](const auto& attribute) {
    const auto* column = std::ranges::find(kEventColumns, attribute.first, &EventColumn::name);
    return column == kEventColumns.end() || !column->is_of(row.action);
  });
  const Event event = core.daily().event(state);
  if (const auto* exercise = std::get_if<Exercise>(&event)) {
    delivery =
        Delivery{std::string(common_book(rules, {"", exercise->underlying, ""}).symbol), exercise->is_call,
                 exercise->strike, try_scale(exercise->multiplier, 1, exercise->to_multiplier).value_or(1)};
  }
}

void EventRow::find_reach(const Core& ours, const Rules& rules) {
  reached.clear();
  for (const KeyId key : books_of_symbol(ours, row.symbol, rules)) {
    const BookKey book = common_book(rules, ours.daily().keys[key]);
    if (!row.account.empty() && book.account != row.account) continue;
    const OnEvent hear = [&](const EventResult& result) {
      if (ours.daily()[result.event].seq != row.seq || result.kind == EventResult::Kind::kNothingHeld) return;
      const auto note = [&](Side side, Decimal quantity) {
        reached.push_back({std::string(book.account), std::string(book.currency), side, quantity});
      };
      if (!ends_lots()) note(Side::kNone, 0);
      if (result.longs_ended != 0) note(Side::kSell, result.longs_ended);
      if (result.shorts_ended != 0) note(Side::kBuy, result.shorts_ended);
    };
    ours.delta().book(key)->replay(ours.daily(), {.on_event = &hear});
  }
  reached_several = reached.size() > 1;
  std::ranges::sort(reached, {},
                    [](const Reach& reach) { return std::tie(reach.account, reach.currency, reach.side); });
}

std::vector<std::pair<std::string, Decimal>> leg_prices(const EventRow& event) {
  if (event.delivery) return {{event.row.symbol, 0}, {event.delivery->underlying, event.delivery->strike}};
  if (event.ends_lots()) return {{event.row.symbol, event.row.price.value_or(0)}};
  return {};
}

std::vector<KeyId> books_of_symbol(const Core& ours, std::string_view symbol, const Rules& rules) {
  const BookKeys& keys = ours.daily().keys;
  std::vector<std::string_view> spellings{symbol};
  for (const auto& [own, common] : rules.symbols) {
    if (common == symbol && own != symbol) spellings.emplace_back(own);
  }
  std::vector<KeyId> books;
  for (const std::string_view spelling : spellings) {
    const auto scope = keys.find({"", keys.spelling_of("", spelling), ""});
    if (!scope) continue;
    keys.for_each_in(*scope, [&](KeyId key) {
      if (ours.delta().book(key) != nullptr) books.push_back(key);
    });
  }
  return books;
}

Decimal position_in(const Core& ours, const BookKey& book, const Rules& rules) {
  Total position;
  for (const KeyId key : books_of_symbol(ours, book.symbol, rules)) {
    const BookKey own = common_book(rules, ours.daily().keys[key]);
    if ((!book.account.empty() && own.account != book.account) ||
        (!book.currency.empty() && own.currency != book.currency))
      continue;
    std::vector<Lot> lots;
    ours.delta().book(key)->append_lots(ours.daily(), lots);
    for (const Lot& lot : lots)
      position += lot.closing ? 0 : lot.side == Side::kBuy ? lot.quantity : -lot.quantity;
  }
  return position.to_decimal().value_or(0);
}

}  // namespace deltamatch
