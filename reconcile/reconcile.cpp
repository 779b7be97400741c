#include "reconcile/reconcile.hpp"

#include <absl/container/node_hash_map.h>

#include "reconcile/delivery.hpp"
#include "reconcile/passes.hpp"

namespace deltamatch {
namespace {

/// No pass looks across symbols, so each is a task of its own, and small enough to stay in cache.
class BySymbol {
 public:
  BySymbol(const Core& ours, const Core& theirs, const Rules& rules, const PairingOptions& options)
      : tables_{&ours.daily(), &theirs.daily()}, rules_(rules), options_(options) {
    absl::flat_hash_map<std::string_view, std::size_t> numbers;
    for (const std::size_t side : {0U, 1U}) {
      const Core& core = side == 0 ? ours : theirs;
      std::vector<std::size_t> symbol_of;
      for (KeyId key = 0; key < core.daily().keys.size(); ++key) {
        const BookKey& book = books_[side].emplace_back(common_book(rules, core.daily().keys[key]));
        symbol_of.push_back(numbers.try_emplace(book.symbol, numbers.size()).first->second);
      }
      symbols_.resize(numbers.size());
      for_each_standing(core, [&](Slot state, Seq /*edited_at*/) {
        const Row row = core.daily()[state];
        const bool is_in_dates = !rules.has_date || (row.date >= day_number(rules.first_date) &&
                                                     row.date <= day_number(rules.last_date));
        if (!is_in_dates || (options.resolved != nullptr && options.resolved->contains(row.seq))) return;
        if (row.action == Action::kNew) return symbols_[symbol_of[row.key]][side].push_back(state);
        auto delivery = Delivery::of(row, core.daily());
        if (!delivery) return;
        delivery->book = common_book(rules, delivery->book);
        const std::size_t symbol = numbers.try_emplace(delivery->book.symbol, numbers.size()).first->second;
        symbols_.resize(numbers.size());
        symbols_[symbol][side].push_back(state);
        deliveries_[side].emplace(state, *delivery);
      });
    }
  }

  /// Every `step`th symbol from `first`.
  void reconcile(std::size_t first, std::size_t step, Reconciliation& result) const {
    std::vector<Fill> fills;
    std::vector<const Fill*> left;
    for (std::size_t symbol = first; symbol < symbols_.size(); symbol += step) {
      fills.clear();
      left.clear();
      for (const std::size_t side : {0U, 1U}) {
        const std::vector<Slot>& rows = symbols_[symbol][side];
        const DailyTable& daily = *tables_[side];
        result.rows[side] += rows.size();
        for (std::size_t at = 0; at < rows.size(); ++at) {
          ask_ahead<2>(at, rows.size(), [&](std::size_t later) { daily.prefetch_row(rows[later]); });
          ask_ahead(at, rows.size(), [&](std::size_t later) { daily.prefetch_tail(rows[later]); });
          const Row row = daily[rows[at]];
          if (row.action == Action::kNew) [[likely]] {
            fills.emplace_back(row, books_[side][row.key], side == 1);
          } else {
            const Delivery& delivery = deliveries_[side].at(rows[at]);
            fills.push_back(delivery.fill(row, delivery.book, side == 1));
          }
        }
      }
      for (const Fill& fill : fills) left.push_back(&fill);
      const auto take = [&](const Outcome& outcome) { note(outcome, result); };
      pair_by_id(left, rules_, take);
      pair_by_key(left, rules_, take);
    }
  }

 private:
  void note(const Outcome& outcome, Reconciliation& result) const {
    if (outcome.is_break()) return result.breaks.push_back(break_of(outcome));
    ++result.pairs_by_pass[static_cast<std::size_t>(outcome.pass)];
    const Fill& our = *outcome.ours.front();
    const Fill& their = *outcome.theirs.front();
    const bool is_exact = outcome.ours.size() + outcome.theirs.size() == 2 &&
                          our.quantity == their.quantity && our.price == their.price &&
                          (our.fee == their.fee || !our.has_fee || !their.has_fee);
    if (is_exact && !options_.with_pairs) return;
    Pair pair = pair_of(outcome);
    if (pair.is_tolerated()) {
      ++result.tolerated;
      (result.tolerated_cash[pair.currency] += abs(pair.cash_difference)) += abs(pair.fee_difference);
    }
    if (options_.with_pairs) result.pairs.push_back(std::move(pair));
  }

  std::array<const DailyTable*, 2> tables_;
  const Rules& rules_;
  const PairingOptions& options_;
  /// By side and key.
  std::array<std::vector<BookKey>, 2> books_;
  std::array<absl::node_hash_map<Slot, Delivery>, 2> deliveries_;
  /// By symbol and side.
  std::vector<std::array<std::vector<Slot>, 2>> symbols_;
};

void merge(Reconciliation& part, Reconciliation& whole) {
  std::ranges::move(part.breaks, std::back_inserter(whole.breaks));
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

void for_each_standing(const Core& core, absl::FunctionRef<void(Slot, Seq)> visit) {
  const auto offer = [&](Slot slot) {
    if (const Action action = core.daily()[slot].action; action != Action::kNew && !is_delivery(action))
      return;
    if (const auto [state, edited_at] = standing_trade(core, slot); state) visit(*state, edited_at);
  };
  core.daily().for_each_received(0, core.version(), offer);
  for (const auto& [seq, slot] : core.daily().recalled()) offer(slot);
}

Reconciliation pair_sides(const Core& ours, const Core& theirs, const Rules& rules,
                          const PairingOptions& options) {
  const BySymbol symbols(ours, theirs, rules, options);
  std::vector<Reconciliation> parts(options.executor ? 64 : 1);
  const auto task = [&](std::size_t part) { symbols.reconcile(part, parts.size(), parts[part]); };
  options.executor ? options.executor(parts.size(), task) : task(0);
  Reconciliation whole;
  for (Reconciliation& part : parts) merge(part, whole);
  std::ranges::sort(whole.breaks, precedes_in_table);
  std::ranges::sort(whole.pairs, precedes_in_table);
  return whole;
}

}  // namespace deltamatch
