#include "reports/book_walk.hpp"

#include <fmt/format.h>

#include "engine/delta/lot_figures.hpp"
#include "engine/rows/option_symbol.hpp"
#include "engine/rows/remarks.hpp"

namespace deltamatch {
namespace {

/// What was paid for a long lot, or received for a short one.
Decimal opening_amount(const Lot& lot) {
  return cost(lot.quantity, lot.quote()) + (lot.side == Side::kBuy ? lot.fee : -lot.fee);
}

std::span<const TakenEvent> events_of(const ReportScope& scope, std::string_view symbol) {
  const auto found = scope.events.find(symbol);
  return found != scope.events.end() ? found->second : std::span<const TakenEvent>();
}

std::size_t index_of(Side side) {
  return side == Side::kBuy ? 0 : 1;
}

}  // namespace

void ReportScope::look_ahead(std::size_t at) const {
  if (at + 5 >= books.size()) return;
  const auto book = [&](std::size_t ahead) -> const Book& { return *core.delta().book(books[at + ahead]); };
  core.delta().prefetch_book(books[at + 5]);
  prefetch(book(4).matched);
  prefetch(book(3).rows().data());
  core.daily().keys.prefetch(books[at + 2]);
  core.daily().look_at_first(book(2).rows());
  core.daily().look_into_first(book(1).rows());
}

BookWalk::BookWalk(const ReportScope& scope, KeyId book, LotPool& pool, Findings& findings, Listener listener)
    : key(scope.core.daily().keys[book]),
      prices(scope.options, key, findings, events_of(scope, key.symbol)),
      scope_(scope),
      daily_(scope.core.daily()),
      key_id_(book),
      book_(*scope.core.delta().book(book)),
      findings_(findings),
      listener_(listener),
      replay_(book_, daily_, pool),
      has_pools_(prices.converts() && scope.core.settings().method_for(key.account) == Method::kAverage),
      is_listed_future_(prices.converts() ? scope.is_future(key.symbol) : std::nullopt) {
  if (has_pools_) blend_pools(kNoSlot);
}

void BookWalk::advance_to(Date date) {
  const std::span<const Slot> rows = book_.rows();
  std::size_t at = replay_.position();
  for (; at < rows.size(); ++at) {
    daily_.look_ahead(rows, at);
    const Row row = daily_[rows[at]];
    const Date own = date_from(row.date);
    if (own > date) break;
    if (own > today_) {
      // Nobody listens before the period, so those rows need no stop.
      if (own >= scope_.from) run_to(at);
      today_ = own;
      dated_by_ = rows[at];
    } else if (own < today_ && today_ >= scope_.from) {
      findings_.doubt_row(
          "dates out of order", daily_, rows[at], key,
          fmt::format("its trade date is {}, but it counts on {}: {} comes before it in time, "
                      "and has that date",
                      to_string(own), to_string(today_), in_quotes(daily_[dated_by_].id())));
    }
    if (!needs_a_step(row, rows[at])) continue;
    run_to(at);
    step(row, rows[at]);
  }
  run_to(at);
}

bool BookWalk::needs_a_step(const Row& row, Slot slot) const {
  return has_pools_ || (row.action != Action::kNew && prices.converts()) ||
         (today_ >= scope_.from &&
          (row.action == Action::kTransfer || (row.extended && daily_.view(slot).original_quantity)));
}

const Crossing* BookWalk::arriving_at(Slot event) const {
  const auto found = book_.matched->crossings.find(rank_of(event, daily_));
  return found != book_.matched->crossings.end() && found->second->to == key_id_ ? found->second.get()
                                                                                 : nullptr;
}

void BookWalk::step(const Row& row, Slot slot) {
  const bool is_carried = row.action == Action::kNew && row.extended && row.effect != Effect::kClose &&
                          daily_.view(slot).original_quantity;
  if (is_carried && today_ >= scope_.from) listener_.on_transfer(leg_of(row, slot), true, "", today_);
  if (is_carried && has_pools_) doubt_pool(slot);
  const Crossing* const crossing = row.action == Action::kNew ? nullptr : arriving_at(slot);
  if (crossing != nullptr && !crossing->lots.empty()) {
    const std::string_view sender = daily_.keys[crossing->from].account;
    arrivals_.fill({crossing->lots, 0});
    if (prices.converts() && !is_delivery(row.action) &&
        scope_.core.settings().method_for(sender) == Method::kAverage)
      doubt_pool(crossing->lots.front().slot);
    for (const Lot& lot : crossing->lots) {
      if (today_ >= scope_.from && row.action == Action::kTransfer)
        listener_.on_transfer(lot, true, sender, today_);
    }
  }
  run_to(replay_.position() + 1);
  arrivals_ = {};
  if (has_pools_) blend_pools(slot);
}

void BookWalk::run_to(std::size_t end) {
  Trace trace{.on_match = &on_match_, .on_event = &on_event_};
  replay_.run_to(end, trace);
}

void BookWalk::tell_of_transfer(const EventResult& result) {
  if (today_ < scope_.from || daily_[result.event].action != Action::kTransfer) return;
  const std::string_view to = std::get<Transfer>(daily_.event(result.event)).to_account;
  for (const Lot& lot : result.taken) listener_.on_transfer(lot, false, to, today_);
}

/// Lots that arrive close those of the other side in turn, but their money moved when they were opened.
Date BookWalk::paid_on(const Pairing& match) {
  auto& [lots, closed] = arrivals_[index_of(match.open_side)];
  while (!lots.empty() && (lots.front().side == match.open_side || closed == lots.front().quantity)) {
    lots = lots.subspan(1);
    closed = 0;
  }
  if (lots.empty() || is_delivery(daily_[match.close].action)) return today_;
  closed += match.quantity;
  return date_from(daily_[lots.front().slot].date);
}

void BookWalk::close(const Pairing& match) {
  if (today_ < scope_.from) return;
  const bool is_long = match.open_side == Side::kBuy;
  const Decimal sign = is_long ? match.pnl : -match.pnl;
  // The opening amount is what the P&L leaves over, so that the two agree whatever was rounded.
  const Decimal closing = match.quantity == 0 ? sign
                                              : cost(match.quantity, {match.close_price, match.multiplier}) +
                                                    (is_long ? -match.close_fee : match.close_fee);
  const Decimal opening = closing - sign;
  const auto tell = [&](Decimal opened, Decimal closed, Decimal of_currency) {
    listener_.on_gain(
        {match, today_,
         is_long ? Gain::Figures{closed, opened, of_currency} : Gain::Figures{opened, closed, -of_currency}});
  };
  if (!prices.converts()) return tell(opening, closing, 0);
  const bool is_unpaid = is_future(match.open);
  const Date date = paid_on(match);
  const std::optional<Rate> rate = prices.rate(is_unpaid ? today_ : date);
  if (rate && is_unpaid) {
    const Decimal closed = rate->convert(closing);
    return tell(closed - rate->convert(sign), closed, 0);
  }
  const std::optional<Decimal> paid = convert_opening(opening, match.open, match.open_side);
  if (!rate || !paid) return listener_.on_gain({match, today_, std::nullopt});
  tell(*paid, rate->convert(closing), rate->convert(opening) - *paid);
}

std::optional<Decimal> BookWalk::convert_opening(Decimal amount, Slot slot, Side side) {
  if (const std::optional<PoolCost>& pool = pools_[index_of(side)]; pool && pool->own != 0) {
    if (pool->converted) return scale_money(amount, *pool->converted, pool->own);
    findings_.lack("rate " + std::string(prices.own_currency()), [&] {
      return fmt::format("no rate from {} to {} for a purchase in the average pool of {}",
                         printable(prices.own_currency()), printable(prices.report_currency()),
                         in_quotes(key.symbol));
    });
    return std::nullopt;
  }
  const std::optional<Rate> rate = prices.rate(date_from(daily_[slot].date));
  return rate ? std::optional(rate->convert(amount)) : std::nullopt;
}

/// A pool has one date, but was paid for on many. So its cost in the report's currency is kept beside it.
void BookWalk::blend_pools(Slot slot) {
  std::array<std::optional<PoolCost>, 2> now;
  std::array<Slot, 2> oldest{};
  for (const Lot& lot : open_lots()) {
    std::optional<PoolCost>& pool = now[index_of(lot.side)];
    if (!pool) oldest[index_of(lot.side)] = lot.slot;
    pool = PoolCost{pool.value_or(PoolCost()).own + opening_amount(lot), Decimal()};
  }
  // A pool that is closed before the period needs no rate, so a gap counts only once a figure depends on it.
  Findings unheard;
  BookPrices quiet(scope_.options, key, unheard);
  const bool is_paid =
      slot != kNoSlot && (daily_[slot].action == Action::kNew || is_delivery(daily_[slot].action));
  for (std::size_t side = 0; side < now.size(); ++side) {
    std::optional<PoolCost>& pool = now[side];
    if (!pool) continue;
    const PoolCost before = pools_[side].value_or(PoolCost{0, Decimal()});
    if (before.own != 0 && abs(pool->own) <= abs(before.own)) {
      pool->converted = before.converted
                            ? std::optional(scale_money(pool->own, *before.converted, before.own))
                            : std::nullopt;
      continue;
    }
    const Decimal added = pool->own - before.own;
    const Slot payer = is_paid ? slot : oldest[side];
    const auto rate = quiet.rate(date_from(daily_[payer].date));
    pool->converted =
        rate && before.converted ? std::optional(*before.converted + rate->convert(added)) : std::nullopt;
    if (!is_paid && (slot == kNoSlot || daily_[slot].action != Action::kSplit)) doubt_pool(payer);
  }
  findings_.warnings.merge(unheard.warnings);
  pools_ = now;
}

void BookWalk::doubt_pool(Slot payer) {
  findings_.doubt_row(
      "pool with no history", daily_, payer, key,
      "it has an average pool from another book, or from before what is kept, whose whole cost "
      "converts at the rate of this row's date");
}

bool BookWalk::is_future(Slot slot) {
  if (is_listed_future_) return *is_listed_future_;
  const Row row = daily_[slot];
  if (row.extended && Remarks::unpack(daily_.view(slot).remarks).is_future) return true;
  if (row.multiplier() > 1 && row.action == Action::kNew && !OptionSymbol::parse(key.symbol)) {
    findings_.doubt("kind not known", {"", key.symbol, ""}, [] {
      return "its whole price is taken to have been paid. If it is a future, give its kind in --instruments";
    });
  }
  return false;
}

std::span<const Lot> BookWalk::open_lots() {
  lots_.clear();
  replay_.matcher().append_lots(daily_, lots_);
  std::erase_if(lots_, [](const Lot& lot) { return lot.closing; });
  return lots_;
}

/// A mark follows a split that any account has booked. Lots from other books may have had it there.
void BookWalk::check_splits_had(const Lot& oldest, Date date) {
  // Brokers do not all book one on the same day.
  constexpr std::int64_t kDaysApart = 7;
  const EventMemory& own = replay_.matcher().events;
  for (const TakenEvent& event : events_of(scope_, key.symbol)) {
    const auto is_it = [&](const TakenEvent& had) {
      return had.child == 0 && std::abs(had.date - event.date) <= kDaysApart;
    };
    if (event.child != 0 || event.date > day_number(date) || event.date <= daily_[oldest.slot].date ||
        own.is_reshaped || std::ranges::any_of(own.taken, is_it) ||
        daily_.view(oldest.slot).original_quantity)
      continue;
    findings_.doubt("split not had", key, [&] {
      return fmt::format(
          "it has not had the split that another account had on {}, and is valued at the mark after it: book "
          "the split here too",
          to_string(date_from(event.date)));
    });
  }
}

std::optional<Decimal> BookWalk::unrealized(const Lot& lot, Date date) {
  if (!last_mark_ || last_mark_->first != date) {
    last_mark_ = {date, prices.mark(date)};
    check_splits_had(lot, date);
    if (prices.is_mark_bare() && scope_.in_several_currencies.contains(key.symbol)) {
      findings_.doubt("mark in no currency", {"", key.symbol, ""}, [] {
        return "it is traded in several currencies, and one mark is used for them all: give the marks a "
               "currency column";
      });
    }
  }
  const std::optional<Decimal> mark = last_mark_->second;
  const std::optional<Rate> rate = prices.rate(date);
  if (!mark || !rate) return std::nullopt;
  const bool is_long = lot.side == Side::kBuy;
  const Quote marked{*mark, lot.multiplier};
  if (!prices.converts() || is_future(lot.slot))
    return rate->convert(
        profit(lot.quantity, is_long ? marked : lot.quote(), is_long ? lot.quote() : marked, lot.fee));
  const std::optional<Decimal> paid = convert_opening(opening_amount(lot), lot.slot, lot.side);
  if (!paid) return std::nullopt;
  const Decimal rise = rate->convert(cost(lot.quantity, marked)) - *paid;
  return is_long ? rise : -rise;
}

std::optional<Decimal> BookWalk::unrealized_in_transit(Lot lot, Date date) {
  for (const Slot slot : book_.rows().subspan(replay_.position())) {
    const Row row = daily_[slot];
    if (date_from(row.date) > date) break;
    if (row.action != Action::kSplit && row.action != Action::kSpinoff) continue;
    const std::optional<Ratio> ratio =
        row.action == Action::kSplit ? std::get<Split>(daily_.event(slot)).ratio : std::nullopt;
    // The other account may not have had a split that names this one.
    if (!ratio || !daily_.keys[row.key].account.empty()) {
      findings_.doubt_row(
          "event after a transfer", daily_, slot, key,
          "it follows a transfer of the same day, which is valued at a mark that comes after both");
    }
    if (ratio) scale_lots({&lot, 1}, *ratio, daily_);
    // A book takes a split once for each date.
    break;
  }
  return unrealized(lot, date);
}

void BookWalk::finish() {
  for (const Slot slot : book_.rows().subspan(replay_.position())) {
    if (date_from(daily_[slot].date) > scope_.to) continue;
    findings_.doubt_row(
        "dates out of order", daily_, slot, key,
        fmt::format("it is left out, though its trade date is {}: {} comes before it in time, and "
                    "has a date after the period",
                    to_string(date_from(daily_[slot].date)),
                    in_quotes(daily_[book_.rows()[replay_.position()]].id())));
    break;
  }
  if (replay_.matcher().unmatched_closes() == 0) return;
  for (const Lot& lot : replay_.matcher().state(daily_).lots) {
    if (lot.closing && date_from(daily_[lot.slot].date) >= scope_.from)
      findings_.doubt_row(
          "close with no lot", daily_, lot.slot, key,
          "it found nothing to close, so its gain is not in the report: book the lot that it closes");
  }
}

}  // namespace deltamatch
