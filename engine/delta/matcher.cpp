#include "engine/delta/matcher.hpp"

#include <algorithm>
#include <boost/multi_index/key.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>

#include "engine/delta/lot_pool.hpp"
#include "engine/delta/lot_steps.hpp"

namespace deltamatch {
namespace {

namespace mi = boost::multi_index;

using ByAge = mi::sequenced<>;
using ByPrice = mi::ordered_non_unique<mi::key<&Lot::rank>>;
using ByName = mi::ordered_non_unique<mi::key<&Lot::name_and_age>>;

/// With fewer lots, a book's saved states are small and close together, and serve as well.
constexpr std::size_t kLotsWorthSteps = 128;
constexpr std::size_t kMostRowsUndone = 1024;

std::uint32_t name_of(std::string_view id) {
  return static_cast<std::uint32_t>(hash_text(id));
}

template <class... Indexes>
class IndexedMatcher final : public Matcher {
  using Lots = mi::multi_index_container<Lot, mi::indexed_by<Indexes...>, LotAllocator<Lot>>;
  using LotAt = typename Lots::iterator;
  static constexpr bool kHasPrices = sizeof...(Indexes) > 1;
  static constexpr bool kHasNames = sizeof...(Indexes) > 2;

 public:
  IndexedMatcher(Method method, LotPool& pool)
      : method_(method), open_{Lots(LotAllocator<Lot>(pool)), Lots(LotAllocator<Lot>(pool))} {}

  [[gnu::flatten]] std::size_t run(const DailyTable& daily, std::span<const Slot> rows, std::size_t first,
                                   std::size_t end, Trace& trace) override {
    if (size() < kLotsWorthSteps || rows.size() - end > kMostRowsUndone || trace.on_match != nullptr) {
      steps_.reset();
    } else if (!steps_) {
      steps_ = std::make_unique<LotSteps<Lots>>();
    }
    for (std::size_t at = first; at < end; ++at) {
      daily.look_ahead(rows, at);
      const Slot slot = rows[at];
      const Row row = daily[slot];
      if (row.action != Action::kNew || (row.named_lot && !kHasNames)) [[unlikely]] {
        steps_.reset();
        return at;
      }
      ++trace.work.rows;
      if (steps_) [[unlikely]]
        begin_row();

      const std::uint64_t lots_before = trace.work.lots;
      Lot leg = leg_of(row, slot);
      trade(daily, row, leg, trace);
      if (trace.effects != nullptr && trace.work.lots != lots_before)
        trace.effects->note_date(daily[slot].date);
    }
    return end;
  }

  [[nodiscard]] Decimal held(Side side, Decimal limit) const override {
    Decimal open;
    for (const Lot& lot : open_[static_cast<std::size_t>(side) - 1]) {
      open += lot.quantity;
      if (limit != 0 && open >= limit) return limit;
    }
    return open;
  }

  void close(Side side, Lot& leg, Trace& trace) override {
    const bool takes_multiplier = leg.multiplier == 0;
    for (Lots& lots = lots_of(side); leg.quantity != 0 && !lots.empty();) {
      const LotAt lot = next_to_close(lots);
      if (takes_multiplier) leg.multiplier = lot->multiplier;
      close(lots, lot, leg, trace);
    }
  }

  void take(const DailyTable& daily, Side side, Decimal quantity, std::string_view id,
            std::vector<Lot>& taken) override {
    Lots& lots = lots_of(side);
    const auto is_named = [&](const Lot& lot) { return daily[lot.slot].id() == id; };
    while (quantity != 0 && !lots.empty()) {
      const LotAt lot = id.empty() ? next_to_close(lots) : std::find_if(lots.begin(), lots.end(), is_named);
      if (lot == lots.end()) return;
      Lot& piece = taken.emplace_back(*lot);
      piece.quantity = std::min(quantity, lot->quantity);
      piece.fee = fee_share(lot->fee, piece.quantity, lot->quantity);
      piece.seq = piece.quantity == lot->quantity ? seq_of(*lot, daily) : 0;
      quantity -= piece.quantity;
      if (piece.seq != 0) {
        lots.erase(lot);
        continue;
      }
      lots.modify(lot, [&](Lot& left) {
        left.quantity -= piece.quantity;
        left.fee -= piece.fee;
      });
    }
  }

  bool undo(std::size_t rows, Trace& trace) override {
    if (!steps_ || steps_->rows() < rows) return false;
    for (; rows > 0; --rows) {
      const auto before = steps_->undo_row(trace);
      realized = before.realized;
      age_ = before.age;
      for (; closes_.size() > before.closes; closes_.pop_back()) trace.record(closes_.back(), false);
    }
    return true;
  }

  void prefetch_lots(bool heads) const override {
    for (const Lots& lots : open_) {
      if (heads) prefetch(static_cast<const void*>(&lots.end().get_node()->next()));
      if (heads || lots.empty()) continue;
      const auto* next =
          reinterpret_cast<const char*>(method_ == Method::kLifo ? &lots.back() : &lots.front());
      prefetch(next);
      prefetch(next + sizeof(Lot));
    }
  }

  [[nodiscard]] std::size_t size() const override {
    return open_[0].size() + open_[1].size() + closes_.size();
  }

  [[nodiscard]] std::size_t unmatched_closes() const override { return closes_.size(); }

  void append_lots(const DailyTable& daily, std::vector<Lot>& lots) const override {
    const auto first = std::ssize(lots);
    const auto merge = [&](const auto& more) {
      // A list knows its size without visiting its nodes, which are seldom in cache.
      const std::size_t count = more.size();
      if (count == 0) return;
      const auto middle = std::ssize(lots);
      std::copy_n(more.begin(), count, std::back_inserter(lots));
      std::inplace_merge(lots.begin() + first, lots.begin() + middle, lots.end(),
                         [&](const Lot& left, const Lot& right) { return is_older(left, right, daily); });
    };
    merge(open_[0]);
    merge(open_[1]);
    merge(closes_);
  }

  void replace_lots(const DailyTable& daily, std::span<const Lot> given) override {
    steps_.reset();
    age_ = 0;
    for (Lots& lots : open_) lots.clear();
    closes_.clear();
    Trace unheard;
    for (Lot lot : given) open(daily, lot, unheard);
  }

 private:
  Lots& lots_of(Side side) { return open_[static_cast<std::size_t>(side) - 1]; }
  Lots& lots_against(Side side) { return open_[2 - static_cast<std::size_t>(side)]; }

  [[gnu::noinline]] void begin_row() {
    steps_->begin_row({realized, closes_.size(), age_}, std::min(size(), kMostRowsUndone));
  }

  void insert(const DailyTable& daily, Lot& lot) {
    if (lot.closing) [[unlikely]]
      return closes_.push_back(lot);
    if constexpr (kHasPrices) {
      lot.dearest_first = (method_ == Method::kHifo) == (lot.side == Side::kBuy);
      lot.age = age_++;
    }
    if constexpr (kHasNames) lot.name = name_of(daily[lot.slot].id());
    Lots& lots = lots_of(lot.side);
    steps_ ? steps_->insert(lots, lots.end(), lot) : lots.push_back(lot).first;
  }

  template <class Change>
  void modify(Lots& lots, LotAt lot, Trace& trace, Change change) {
    trace.record(*lot, false);
    if (steps_) [[unlikely]] {
      Lot changed = *lot;
      change(changed);
      lot = steps_->insert(lots, steps_->erase(lots, lot), changed);
    } else {
      lots.modify(lot, change);
    }
    trace.record(*lot, true);
  }

  LotAt next_to_close(Lots& lots) const {
    if constexpr (kHasPrices) {
      if (method_ == Method::kHifo || method_ == Method::kLofo) {
        return lots.template project<0>(lots.template get<1>().begin());
      }
    }
    return method_ == Method::kLifo ? std::prev(lots.end()) : lots.begin();
  }

  void trade(const DailyTable& daily, Marks row, Lot& leg, Trace& trace) {
    Lots& against = lots_against(leg.side);
    if (row.named_lot) [[unlikely]] {
      close_named(daily, against, leg, trace);
    } else if (row.effect != Effect::kOpen) {
      while (leg.quantity != 0 && !against.empty()) close(against, next_to_close(against), leg, trace);
    }
    if (leg.quantity == 0) return;
    leg.closing = row.effect == Effect::kClose;
    open(daily, leg, trace);
  }

  void open(const DailyTable& daily, Lot& leg, Trace& trace) {
    if (method_ == Method::kAverage && !leg.closing && pool(daily, leg, trace)) return;
    insert(daily, leg);
    trace.record(leg, true);
  }

  /// Closes only lots with the id named: taking another would put a gain on the wrong lot unseen.
  [[gnu::noinline]] void close_named(const DailyTable& daily, Lots& lots, Lot& leg, Trace& trace) {
    if constexpr (kHasNames) {
      const std::string_view id = daily.view(leg.slot).lot;
      const std::uint32_t name = name_of(id);
      auto& by_name = lots.template get<2>();
      for (auto at = by_name.lower_bound(std::uint64_t{name} << 32);
           leg.quantity != 0 && at != by_name.end() && at->name == name;) {
        const LotAt lot = lots.template project<0>(at++);
        if (daily[lot->slot].id() == id) close(lots, lot, leg, trace);
      }
    }
  }

  [[gnu::always_inline]] void close(Lots& lots, LotAt lot, Lot& leg, Trace& trace) {
    const bool lot_used_up = lot->quantity <= leg.quantity;
    const Decimal quantity = lot_used_up ? lot->quantity : leg.quantity;
    const Decimal open_fee = lot_used_up ? lot->fee : fee_share(lot->fee, quantity, lot->quantity);
    const Decimal close_fee = lot_used_up ? fee_share(leg.fee, quantity, leg.quantity) : leg.fee;
    const Decimal fees = open_fee + close_fee;
    const bool is_long = lot->side == Side::kBuy;
    const Decimal pnl =
        profit(quantity, (is_long ? leg : *lot).quote(), (is_long ? *lot : leg).quote(), fees);
    realized += pnl;
    ++trace.work.lots;
    if (trace.on_match != nullptr) {
      (*trace.on_match)({lot->slot, leg.slot, lot->side, quantity, lot->price, leg.price, fees, pnl,
                         close_fee, leg.multiplier});
    }
    leg.quantity -= quantity;
    leg.fee -= close_fee;
    if (lot_used_up) {
      trace.record(*lot, false);
      steps_ ? steps_->erase(lots, lot) : lots.erase(lot);
      return;
    }
    modify(lots, lot, trace, [&](Lot& left) {
      left.quantity -= quantity;
      left.fee -= open_fee;
    });
  }

  /// Admission bounds a pool by its book's own trades, so a lot from elsewhere joins only one of its own
  /// contract size.
  [[gnu::noinline]] bool pool(const DailyTable& daily, const Lot& leg, Trace& trace) {
    Lots& lots = lots_of(leg.side);
    const LotAt joined = std::find_if(lots.begin(), lots.end(), [&](const Lot& lot) {
      return lot.multiplier == leg.multiplier || (lot.seq == 0 && leg.seq == 0);
    });
    if (joined == lots.end()) return false;
    modify(lots, joined, trace, [&](Lot& pooled) {
      // Lots that go back and forth would add to it without end.
      constexpr Decimal kMostShown = Decimal::from_units(Decimal::kUnitsPerOne * Decimal::kUnitsPerOne * 99);
      pooled.original_quantity = std::min(original_quantity(pooled, daily) + leg.quantity, kMostShown);
      pooled.price = pooled_price(pooled.quantity, pooled.quote(), leg.quantity, leg.quote());
      pooled.quantity += leg.quantity;
      pooled.fee += leg.fee;
      pooled.fee_known = pooled.fee_known || leg.fee_known;
    });
    return true;
  }

  Method method_;
  std::uint32_t age_ = 0;
  std::unique_ptr<LotSteps<Lots>> steps_;
  /// Long, then short.
  std::array<Lots, 2> open_;
  std::vector<Lot> closes_;
};

}  // namespace

std::unique_ptr<Matcher> Matcher::make(Method method, bool by_name, LotPool& pool) {
  if (by_name) return std::make_unique<IndexedMatcher<ByAge, ByPrice, ByName>>(method, pool);
  if (method == Method::kHifo || method == Method::kLofo) {
    return std::make_unique<IndexedMatcher<ByAge, ByPrice>>(method, pool);
  }
  return std::make_unique<IndexedMatcher<ByAge>>(method, pool);
}

}  // namespace deltamatch
