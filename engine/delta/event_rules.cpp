#include "engine/delta/event_rules.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "engine/delta/lot_figures.hpp"

namespace deltamatch {
namespace {

constexpr std::array kSides{Side::kBuy, Side::kSell};

Side opposite(Side side) {
  return side == Side::kBuy ? Side::kSell : Side::kBuy;
}

Decimal whole_part(Decimal value) {
  return Decimal::from_units(value.units() - value.units() % Decimal::kUnitsPerOne);
}

/// A broker leaves the fraction out of a quantity, and pays cash for it.
bool is_same_ratio(const TakenEvent& first, TakenEvent second) {
  const auto is_stated = [](const TakenEvent& event) { return event.removed != 0 || event.added != 0; };
  const auto outcome = [&](const TakenEvent& event) {
    if (!is_stated(event)) return try_scale(first.held, event.ratio.new_shares, event.ratio.old_shares);
    return std::optional((event.child == 0 ? first.held - event.removed : 0) + event.added);
  };
  // Quantities that give both sides are a ratio in themselves, whatever was held.
  const auto factor = [&](const TakenEvent& event) {
    if (!is_stated(event)) return try_scale(1, event.ratio.new_shares, event.ratio.old_shares);
    return event.removed == 0 ? std::nullopt : try_scale(1, event.added, event.removed);
  };
  if (factor(first) && factor(first) == factor(second)) return true;
  const auto one = outcome(first);
  const auto other = outcome(second);
  if (!one || !other || first.held == 0) return false;
  return (is_stated(first) && (one == other || *one == whole_part(*other))) ||
         (is_stated(second) && (one == other || *other == whole_part(*one)));
}

/// The half of an event that takes lots from a book, or changes them in it.
class EventRules {
 public:
  using Kind = EventResult::Kind;

  EventRules(const EventAt& at, Trace& trace)
      : result{at.event},
        at_(at),
        daily_(at.daily),
        matcher_(at.matcher),
        row_(daily_[at.event]),
        trace_(trace) {}

  void operator()(const Split& split) {
    std::vector<Lot> lots = all_lots();
    const Decimal held = position_in(lots);
    Ratio ratio = split.ratio.value_or(Ratio{held - split.removed + split.added, held});
    const TakenEvent event{row_.date, 0, ratio, held, split.removed, split.added};
    if (!split.always_applies && is_repeated(event)) return;
    if (!split.ratio && held != 0 && split.removed > held) {
      note_shortfall(held, split.removed);
      ratio = {split.added, split.removed};
    }
    const bool has_ratio = ratio.old_shares != 0 && ratio.new_shares != 0;
    if (has_ratio) matcher_.events.taken.push_back(event);
    if (!has_ratio || lots.empty()) return void(result.kind = Kind::kNothingHeld);
    result.taken = lots;
    scale_lots(lots, ratio, daily_);
    matcher_.events.is_reshaped = matcher_.events.is_reshaped || !split.ratio;
    if (matcher_.events.is_reshaped) require_in_bounds(lots);
    matcher_.replace_lots(daily_, lots);
    result.sent = std::move(lots);
  }

  void operator()(const Expiry& expiry) {
    const Decimal longs = matcher_.held(Side::kBuy, expiry.quantity);
    const Decimal shorts = matcher_.held(Side::kSell, expiry.quantity);
    if (longs + shorts == 0) return void(result.kind = Kind::kNothingHeld);
    note_shortfall(std::max(longs, shorts), expiry.quantity);
    result.longs_ended = longs;
    result.shorts_ended = shorts;
    if (matcher_.events.is_reshaped) require_in_bounds_at(expiry.price, all_lots());
    const Decimal longs_fee = longs == 0 ? 0 : fee_share(expiry.fee, longs, longs + shorts);
    close(Side::kBuy, longs, expiry.price, longs_fee);
    close(Side::kSell, shorts, expiry.price, expiry.fee - longs_fee);
  }

  void operator()(const Transfer& transfer) {
    take(transfer.quantity, transfer.lot);
    if (at_.crossing != nullptr) send(result.taken);
  }

  void operator()(const Conversion& conversion) {
    take(conversion.quantity);
    if (result.taken.empty()) return;
    result.lacks_cost_share = conversion.cash != 0 && !conversion.cost_share;
    require_in_bounds_at(conversion.cash, result.taken);
    std::vector<Lot> moved;
    for (Lot rest : result.taken) {
      moved.push_back(take_cost(rest, conversion.cost_share.value_or(1)));
      if (conversion.cash != 0 || conversion.cost_share.value_or(1) != 1) realize(rest, conversion.cash);
    }
    const Ratio ratio = ratio_of(conversion.units, moved);
    if (ratio.old_shares == 0) throw Refusal{Kind::kNothingHeld};
    scale_lots(moved, ratio, daily_);
    send(std::move(moved));
  }

  void operator()(const Spinoff& spinoff) {
    std::vector<Lot> lots = all_lots();
    const Ratio ratio = ratio_of(spinoff.units, lots);
    const TakenEvent event{row_.date, hash_text(spinoff.units.to_symbol) | 1,
                           ratio,     position_in(lots),
                           0,         spinoff.units.to_quantity};
    if (is_repeated(event)) return;
    if (ratio.old_shares == 0) return void(result.kind = Kind::kNothingHeld);
    matcher_.events.taken.push_back(event);
    std::vector<Lot> children;
    for (Lot& parent : lots) {
      if (parent.closing) continue;
      result.taken.push_back(parent);
      children.push_back(take_cost(parent, spinoff.cost_share));
      children.back().seq = derived_seq(row_.seq, seq_of(parent, daily_));
    }
    if (children.empty()) return void(result.kind = Kind::kNothingHeld);
    scale_lots(children, ratio, daily_);
    send(std::move(children));
    matcher_.replace_lots(daily_, lots);
  }

  void operator()(const Exercise& exercise) {
    const Decimal held = matcher_.held(exercise.held, exercise.quantity);
    const Decimal contracts = exercise.quantity != 0 ? exercise.quantity : held;
    if (contracts == 0 || (at_.book != row_.key && !has_past()))
      return void(result.kind = Kind::kNothingHeld);
    note_shortfall(held, contracts);
    (exercise.held == Side::kBuy ? result.longs_ended : result.shorts_ended) = contracts;
    matcher_.take(daily_, exercise.held, held, {}, result.taken);
    Lot delivery = leg(0, 0, exercise.fee);
    delivery.fee_known = row_.has_fee;
    delivery.closing = row_.effect == Effect::kClose;
    std::vector<std::pair<Decimal, Decimal>> premiums{{contracts - held, 0}};
    for (const Lot& option : result.taken) {
      if (exercise.realizes_premium) realize(option, 0);
      premiums.emplace_back(option.quantity, exercise.realizes_premium ? 0 : option.price);
      delivery.fee += exercise.realizes_premium ? 0 : option.fee;
      delivery.fee_known = delivery.fee_known || (option.fee_known && !exercise.realizes_premium);
    }
    const Decimal premium = weighted_mean(premiums);
    delivery.price = exercise.strike + (exercise.is_call ? premium : -premium);
    delivery.side = exercise.is_call ? exercise.held : opposite(exercise.held);
    delivery.multiplier = at_.crossing->room.multiplier.value_or(exercise.to_multiplier);
    const Decimal contract_size =
        result.taken.empty() ? exercise.multiplier : result.taken.front().multiplier;
    delivery.original_quantity = delivery.quantity =
        std::max(scale(contracts, contract_size, delivery.multiplier), Decimal::from_units(1));
    send({delivery});
  }

  void operator()(const CashInLieu& cash) {
    if (!has_past()) return void(result.kind = Kind::kNothingHeld);
    const Decimal longs = matcher_.held(Side::kBuy, 0);
    const Decimal shorts = matcher_.held(Side::kSell, 0);
    const Side side = longs >= shorts ? Side::kBuy : Side::kSell;
    const Decimal held = std::max(longs, shorts);
    const Decimal quantity = cash.quantity != 0 ? std::min(cash.quantity, held) : held - whole_part(held);
    if (quantity == 0) {
      result.kind = Kind::kCashAtNoCost;
      const Decimal amount = cost(1, {cash.amount, 1});
      return note_match(
          {at_.event, at_.event, side, 0, 0, 0, 0, side == Side::kBuy ? amount : -amount, 0, 1});
    }
    note_shortfall(quantity, cash.quantity);
    // The amount is for the whole quantity, whatever size of contract the lots' prices are for.
    matcher_.take(daily_, side, quantity, {}, result.taken);
    for (const Lot& lot : result.taken)
      realize(lot, scale(scale(cash.amount, 1, quantity), 1, lot.multiplier));
  }

  /// Thrown to leave the book as it was.
  struct Refusal {
    Kind kind;
  };

  EventResult result;

 private:
  /// A book may exist only for a trade that comes later, or that was cancelled, and that must change nothing.
  [[nodiscard]] bool has_past() const { return at_.has_traded || matcher_.events.is_reshaped; }

  [[nodiscard]] std::vector<Lot> all_lots() const {
    std::vector<Lot> lots;
    matcher_.append_lots(daily_, lots);
    return lots;
  }

  [[nodiscard]] Lot leg(Decimal quantity, Decimal price, Decimal fee) const {
    return {.quantity = quantity,
            .price = price,
            .fee = fee,
            .multiplier = 0,
            .original_quantity = 0,
            .slot = at_.event};
  }

  static Ratio ratio_of(const NewUnits& units, std::span<const Lot> lots) {
    return units.to_quantity != 0 ? Ratio{units.to_quantity, position_in(lots)} : units.ratio;
  }

  static void require_in_bounds(std::span<const Lot> lots) {
    if (!are_in_bounds(lots)) throw Refusal{Kind::kTooLarge};
  }
  static void require_in_bounds_at(Decimal price, std::vector<Lot> lots) {
    for (Lot& lot : lots) lot.price = price;
    require_in_bounds(lots);
  }

  void note_shortfall(Decimal held, Decimal asked) {
    if (held >= asked) return;
    result.kind = Kind::kShortfall;
    result.held = held;
    result.asked = asked;
  }

  bool is_repeated(const TakenEvent& event) {
    for (const TakenEvent& earlier : matcher_.events.taken) {
      if (earlier.date != event.date || earlier.child != event.child) continue;
      if (is_same_ratio(earlier, event)) {
        result.kind = matcher_.size() == 0 ? Kind::kNothingHeld : Kind::kRepeated;
        return true;
      }
      if (earlier.held != 0) result.kind = Kind::kSecondRatio;
    }
    return false;
  }

  void close(Side side, Decimal quantity, Decimal price, Decimal fee) {
    Lot closing = leg(quantity, price, fee);
    matcher_.close(side, closing, trace_);
  }

  void note_match(const Pairing& match) {
    matcher_.realized += match.pnl;
    if (trace_.on_match != nullptr) (*trace_.on_match)(match);
  }

  /// Closes a lot that has been taken out.
  void realize(const Lot& lot, Decimal price) {
    const Quote closed{price, lot.multiplier};
    const bool is_long = lot.side == Side::kBuy;
    note_match({lot.slot, at_.event, lot.side, lot.quantity, lot.price, price, lot.fee,
                profit(lot.quantity, is_long ? closed : lot.quote(), is_long ? lot.quote() : closed, lot.fee),
                0, lot.multiplier});
  }

  /// Of each side that is open.
  void take(Decimal quantity, std::string_view id = {}) {
    Decimal most;
    for (const Side side : kSides) {
      const std::size_t known = result.taken.size();
      matcher_.take(daily_, side, matcher_.held(side, quantity), id, result.taken);
      most = std::max(most, position_in(std::span(result.taken).subspan(known)));
    }
    std::ranges::stable_sort(result.taken, {}, [&](const Lot& lot) { return daily_.place(lot.slot); });
    result.taken.empty() ? void(result.kind = Kind::kNothingHeld) : note_shortfall(most, quantity);
  }

  /// A lot whose `seq` is 0 is a new one.
  void send(std::vector<Lot> lots) {
    const Crossing::Room& room = at_.crossing->room;
    if (lots.empty()) return;
    if (room.is_full) throw Refusal{Kind::kTooLarge};
    require_in_bounds(lots);
    // The event may make a lot in a book of each currency, and only one can have its `seq`.
    const std::string_view currency = daily_.keys[at_.book].currency;
    bool is_seq_free = currency == daily_.keys[row_.key].currency &&
                       daily_.keys.holding(row_.key) == daily_.keys.holding(at_.book);
    for (Lot& lot : lots) {
      if (room.multiplier.value_or(lot.multiplier) != lot.multiplier) throw Refusal{Kind::kOtherMultiplier};
      if (lot.seq == 0) {
        lot.seq =
            std::exchange(is_seq_free, false)
                ? row_.seq
                : derived_seq(row_.seq, lot.slot == at_.event ? hash_text(currency) : daily_[lot.slot].seq);
      }
      lot.original_quantity = original_quantity(lot, daily_);
      lot.moved_by = at_.event;
      lot.book = at_.crossing->to;
      lot.name = lot.age = 0;
      lot.dearest_first = false;
    }
    result.sent = std::move(lots);
  }

  const EventAt& at_;
  const DailyTable& daily_;
  Matcher& matcher_;
  Row row_;
  Trace& trace_;
};

/// The other half. Lots close against the other side as a trade at their price would, and the rest take their
/// places by age.
void receive_lots(const EventAt& at, Trace& trace) {
  std::vector<Lot> lots;
  const Row event = at.daily[at.event];
  const bool only_opens = is_delivery(event.action) && event.effect == Effect::kOpen;
  for (Lot lot : at.crossing->lots) {
    Lot leg = lot;
    leg.slot = at.event;
    if (!only_opens) at.matcher.close(opposite(lot.side), leg, trace);
    lot.quantity = leg.quantity;
    lot.fee = leg.fee;
    if (lot.quantity != 0) lots.push_back(lot);
  }
  const std::size_t arrived = lots.size();
  at.matcher.append_lots(at.daily, lots);
  // Two hashed keys may be alike. The lot that comes later takes the next that is free.
  absl::flat_hash_set<Seq> keys;
  for (const Lot& lot : std::span(lots).subspan(arrived)) keys.insert(lot.seq);
  for (Lot& lot : std::span(lots).first(arrived)) {
    while (!keys.insert(lot.seq).second) lot.seq = derived_seq(lot.seq, lot.seq);
  }
  std::ranges::sort(lots, [&](const Lot& left, const Lot& right) { return is_older(left, right, at.daily); });
  at.matcher.replace_lots(at.daily, lots);
  at.matcher.events.is_reshaped = true;
}

/// Runs `change` unheard, and then tells of all that it did; or if it is refused, puts the book back.
template <class Change>
std::optional<EventResult::Kind> change_as_one(const EventAt& at, Trace& trace, Change change) {
  const BookState before = at.matcher.state(at.daily);
  std::vector<Pairing> matches;
  const OnMatch keep = [&](const Pairing& match) { matches.push_back(match); };
  Trace unheard{.on_match = &keep};
  std::optional<EventResult::Kind> refusal;
  try {
    change(unheard);
  } catch (const EventRules::Refusal& refused) {
    refusal = refused.kind;
  } catch (const std::overflow_error&) {
    refusal = EventResult::Kind::kTooLarge;
  }
  if (refusal) {
    at.matcher.restore(at.daily, before);
    return refusal;
  }
  trace.work.lots += before.lots.size();
  if (trace.on_match != nullptr) std::ranges::for_each(matches, *trace.on_match);
  if (trace.effects == nullptr) return std::nullopt;
  trace.record_all(before.lots, false);
  trace.record_all(at.matcher.state(at.daily).lots, true);
  if (!before.lots.empty() || !matches.empty()) trace.effects->note_date(at.daily[at.event].date);
  return std::nullopt;
}

}  // namespace

void apply_event(const EventAt& at, Trace& trace) {
  ++trace.work.rows;
  if (at.crossing != nullptr && at.crossing->to == at.book) {
    if (at.crossing->lots.empty()) return;
    const auto refusal = change_as_one(at, trace, [&](Trace& unheard) { receive_lots(at, unheard); });
    return invariant(!refusal, "a book that had room takes the lots");
  }
  const Event event = at.daily.event(at.event);
  EventResult result{at.event};
  const auto apply = [&](Trace& told) {
    EventRules rules(at, told);
    std::visit(rules, event);
    result = std::move(rules.result);
  };
  if (std::holds_alternative<Expiry>(event) && !at.matcher.events.is_reshaped) {
    // Admission has bounded it, and it costs only the lots that it closes.
    apply(trace);
    if (trace.effects != nullptr && result.kind != EventResult::Kind::kNothingHeld)
      trace.effects->note_date(at.daily[at.event].date);
  } else if (const auto refusal = change_as_one(at, trace, apply)) {
    result.kind = *refusal;
  }
  if (trace.on_event != nullptr) (*trace.on_event)(result);
}

Crossing::Room room_in(const Matcher& matcher, const DailyTable& daily) {
  const std::vector<Lot> lots = matcher.state(daily).lots;
  return {lots.empty() ? std::nullopt : std::optional(lots.back().multiplier), !are_in_bounds(lots)};
}

}  // namespace deltamatch
