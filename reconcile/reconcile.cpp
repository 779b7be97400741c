#include "reconcile/reconcile.hpp"

#include <absl/container/flat_hash_set.h>

#include <deque>

#include "reconcile/causes.hpp"
#include "reconcile/event_pass.hpp"
#include "reconcile/passes.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kTasks = 64;

struct Share {
  Reconciliation result;
  std::vector<Finding> findings;
};

/// Notes, of a symbol's loose rows, what the rows that did pair say about them.
void add_evidence(std::span<Finding> findings, std::span<const Fill> fills) {
  absl::flat_hash_map<std::int64_t, std::vector<Finding*>> ours_by_time;
  absl::flat_hash_map<std::string_view, std::vector<Finding*>> theirs_by_order;
  absl::flat_hash_set<std::pair<bool, Seq>> loose;
  for (Finding& finding : findings) {
    for (const auto& row : finding.rows) {
      if (!row || !finding.is_loose) continue;
      loose.emplace(row->theirs, row->seq);
      if (!row->theirs) ours_by_time[row->time].push_back(&finding);
      if (row->theirs && !row->order.empty()) theirs_by_order[row->order].push_back(&finding);
    }
  }
  const auto look_up = [&](const auto& index, const auto& key, const Fill& fill) {
    const auto found = index.find(key);
    return found == index.end() || loose.contains({fill.theirs, fill.seq}) ? std::span<Finding* const>()
                                                                           : std::span(found->second);
  };
  for (const Fill& fill : loose.empty() ? std::span<const Fill>() : fills) {
    if (!fill.theirs) {
      for (Finding* finding : look_up(ours_by_time, fill.time, fill))
        finding->has_paired_twin |= finding->rows[0] && fill.is_twin_of(*finding->rows[0]);
    } else if (!fill.order.empty()) {
      for (Finding* finding : look_up(theirs_by_order, fill.order, fill))
        finding->has_paired_order |= finding->rows[1] && fill.shares_order_with(*finding->rows[1]);
    }
  }
}

/// No pass of trades looks across symbols, so each is a task of its own, and small enough to stay in cache.
class BySymbol {
 public:
  BySymbol(const Core& ours, const Core& theirs, const Rules& rules, const ReconcileOptions& options,
           const Executor& executor)
      : sides_{Sorted{ours}, Sorted{theirs}}, rules_(rules), options_(options) {
    for (Sorted& side : sides_) {
      const BookKeys& keys = side.core.daily().keys;
      side.books.reserve(keys.size());
      for (KeyId key = 0; key < keys.size(); ++key) {
        const BookKey& book = side.books.emplace_back(common_book(rules, keys[key]));
        const bool is_other = &side == sides_.data() && options.counterparty != nullptr &&
                              !book.account.empty() && !options.counterparty->has(book.account);
        side.symbol_of.push_back(is_other ? kLeftOut
                                          : numbers_.try_emplace(book.symbol, numbers_.size()).first->second);
      }
    }
    executor(sides_.size(), [&](std::size_t side) { sort_rows(sides_[side], side == 1); });
  }

  /// Before any trades, since it takes some of them.
  void reconcile_events(Share& share) {
    std::vector<const EventRow*> events;
    for (Sorted& side : sides_) {
      for (EventRow& event : side.events) {
        if (event.needs_lots()) event.find_reach(our_books(), rules_);
        for (const auto& leg : leg_prices(event)) legs_[leg.first][leg.second];
        events.push_back(&event);
        ++share.result.rows[static_cast<std::size_t>(event.theirs)];
      }
    }
    std::vector<Fill> fills;
    for (auto& [symbol, by_price] : legs_) {
      if (!numbers_.contains(symbol)) continue;
      gather(numbers_.at(symbol), fills);
      for (const Fill& fill : fills) {
        if (by_price.contains(fill.price)) by_price[fill.price].push_back(&leg_rows_.emplace_back(fill));
      }
    }
    EventOutcome outcome =
        pair_events(events, rules_, options_.counterparty,
                    [&](const std::string& symbol, Decimal price) { return Fills(legs_[symbol][price]); });
    for (const Fill* fill : outcome.claimed) claimed_.emplace(fill->theirs, fill->seq);
    for (const Pair& pair : outcome.pairs) ++share.result.pairs_by_pass[static_cast<std::size_t>(pair.pass)];
    if (options_.with_pairs) share.result.pairs = std::move(outcome.pairs);
    share.findings = std::move(outcome.findings);
  }

  /// Every `kTasks`th symbol from `first`.
  void reconcile_trades(std::size_t first, Share& share) const {
    std::vector<Fill> fills;
    std::vector<const Fill*> left;
    for (std::size_t symbol = first; symbol < numbers_.size(); symbol += kTasks) {
      gather(symbol, fills);
      for (const std::size_t side : {0U, 1U}) share.result.rows[side] += sides_[side].rows[symbol].size();
      if (!claimed_.empty())
        std::erase_if(fills, [&](const Fill& fill) { return claimed_.contains({fill.theirs, fill.seq}); });
      left.clear();
      for (const Fill& fill : fills) left.push_back(&fill);
      const std::size_t found_before = share.findings.size();
      const auto take = [&](const Outcome& outcome) { note(outcome, share); };
      pair_by_id(left, rules_, take);
      pair_by_key(left, rules_, take);
      add_evidence(std::span(share.findings).subspan(found_before), fills);
    }
  }

  const Core& our_books() {
    if (!std::exchange(has_finished_ours_, true) && options_.finish_ours) options_.finish_ours();
    return sides_[0].core;
  }
  [[nodiscard]] std::int64_t their_latest_date() const { return sides_[1].latest_date; }

 private:
  static constexpr std::size_t kLeftOut = ~std::size_t{0};

  struct Sorted {
    const Core& core;
    /// By key.
    std::vector<BookKey> books{};
    std::vector<std::size_t> symbol_of{};
    /// By symbol.
    std::vector<std::vector<Slot>> rows{};
    std::vector<EventRow> events{};
    std::int64_t latest_date = std::numeric_limits<std::int64_t>::min();
  };

  void sort_rows(Sorted& side, bool theirs) const {
    side.rows.resize(numbers_.size());
    // Not in `side`, which shares a cache line with the other thread's.
    std::int64_t latest_date = side.latest_date;
    for_each_trade(side.core, [&](Slot trade) {
      const auto [state, cancelled] = side.core.ledger().lineages.standing(trade);
      const Row row = side.core.daily()[state];
      const bool is_in_dates = !rules_.has_date || (row.date >= day_number(rules_.first_date) &&
                                                    row.date <= day_number(rules_.last_date));
      if (cancelled || !is_in_dates || side.symbol_of[row.key] == kLeftOut) return;
      latest_date = std::max<std::int64_t>(latest_date, row.date);
      row.action == Action::kNew ? side.rows[side.symbol_of[row.key]].push_back(state)
                                 : void(side.events.emplace_back(side.core, state, rules_, theirs));
    });
    side.latest_date = latest_date;
  }

  void gather(std::size_t symbol, std::vector<Fill>& fills) const {
    fills.clear();
    for (const Sorted& side : sides_) {
      const std::vector<Slot>& rows = side.rows[symbol];
      const DailyTable& daily = side.core.daily();
      for (std::size_t at = 0; at < rows.size(); ++at) {
        ask_ahead<2>(at, rows.size(), [&](std::size_t later) { daily.prefetch_row(rows[later]); });
        ask_ahead(at, rows.size(), [&](std::size_t later) { daily.prefetch_tail(rows[later]); });
        const Row row = daily[rows[at]];
        fills.emplace_back(row, side.books[row.key], &side != sides_.data());
      }
    }
  }

  void note(const Outcome& outcome, Share& share) const {
    if (outcome.is_break()) return void(share.findings.emplace_back(outcome));
    Reconciliation& result = share.result;
    ++result.pairs_by_pass[static_cast<std::size_t>(outcome.pass)];
    const Fill& our = *outcome.ours.front();
    const Fill& their = *outcome.theirs.front();
    const bool is_same = outcome.ours.size() + outcome.theirs.size() == 2 && our.quantity == their.quantity &&
                         our.price == their.price && (our.fee == their.fee || !our.has_fee || !their.has_fee);
    if (is_same && !options_.with_pairs) return;
    Pair pair = pair_of(outcome);
    if (pair.is_tolerated()) {
      ++result.tolerated;
      (result.tolerated_cash[pair.currency] += abs(pair.cash_difference)) += abs(pair.fee_difference);
    }
    if (options_.with_pairs) result.pairs.push_back(std::move(pair));
  }

  std::array<Sorted, 2> sides_;
  const Rules& rules_;
  const ReconcileOptions& options_;
  absl::flat_hash_map<std::string_view, std::size_t> numbers_;
  /// The plain rows that may stand for events' legs, by symbol and price.
  std::map<std::string, std::map<Decimal, std::vector<const Fill*>>> legs_;
  std::deque<Fill> leg_rows_;
  absl::flat_hash_set<std::pair<bool, Seq>> claimed_;
  bool has_finished_ours_ = false;
};

void merge(Reconciliation& part, Reconciliation& whole) {
  std::ranges::move(part.pairs, std::back_inserter(whole.pairs));
  for (const std::size_t side : {0U, 1U}) whole.rows[side] += part.rows[side];
  for (std::size_t pass = 0; pass < part.pairs_by_pass.size(); ++pass)
    whole.pairs_by_pass[pass] += part.pairs_by_pass[pass];
  whole.tolerated += part.tolerated;
  for (const auto& [currency, cash] : part.tolerated_cash) {
    Total& sum = whole.tolerated_cash[currency];
    sum = {sum.high() + cash.high() + static_cast<int>(sum.low() + cash.low() < cash.low()),
           sum.low() + cash.low()};
  }
  part = {};
}

}  // namespace

StandingTrade standing_trade(const Core& core, Slot trade) {
  const auto edits = core.ledger().lineages.edits(trade);
  if (edits.empty()) return {trade, 0};
  const auto [state, cancelled] = core.ledger().lineages.standing(trade);
  return {cancelled ? std::nullopt : std::optional(state), edits.back().since};
}

Reconciliation pair_sides(const Core& ours, const Core& theirs, const Rules& rules,
                          const ReconcileOptions& options, const Executor& executor) {
  BySymbol symbols(ours, theirs, rules, options, executor);
  std::vector<Share> shares(kTasks + 1);
  symbols.reconcile_events(shares.back());
  executor(kTasks, [&](std::size_t task) { symbols.reconcile_trades(task, shares[task]); });
  Reconciliation whole;
  Causes causes(rules);
  for (Seq name = 0; Share & share : shares) {
    merge(share.result, whole);
    for (Finding& finding : std::exchange(share.findings, {})) {
      const bool awaits = options.counterparty != nullptr && rules.has_date &&
                          finding.found.theirs.rows.empty() &&
                          day_number(finding.found.trade_date.value_or(Date())) > symbols.their_latest_date();
      awaits ? whole.awaiting.push_back(std::move(finding.found)) : causes.put(++name, std::move(finding));
    }
  }
  for (const Seq name :
       causes.update([&](const BookKey& book) { return position_in(symbols.our_books(), book, rules); }))
    whole.breaks.push_back(std::move(causes.find(name)->found));
  sort_for_table(whole.breaks);
  sort_for_table(whole.awaiting);
  std::ranges::sort(whole.pairs, precedes_in_table);
  return whole;
}

}  // namespace deltamatch
