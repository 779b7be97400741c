#include "engine/explain.hpp"

#include <absl/container/btree_map.h>

#include "engine/queries.hpp"

namespace deltamatch {
namespace {

/// By `seq`. A trade that was vacuumed is still found by its open lot.
absl::btree_map<Seq, Slot> trades_named(const Core& core, std::string_view id) {
  const DailyTable& daily = core.daily();
  absl::btree_map<Seq, Slot> found;
  for (Slot slot = 0; slot < daily.slots(); ++slot) {
    const bool waits_for_it =
        is_edit(daily[slot].action) && core.pending().contains(slot) && daily.view(slot).target() == id;
    const bool has_name = daily[slot].id() == id || (daily[slot].extended && daily.view(slot).alias == id);
    if (!has_name && !waits_for_it) continue;
    const Slot first = core.ledger().lineages.trade_of(daily.slot_of(daily[slot].seq).value_or(slot));
    found.emplace(daily[first].seq, first);
  }
  return found;
}

/// Follows one row's lots from book to book.
class LotTracer {
 public:
  LotTracer(Core& core, Slot state, Lineage& lineage)
      : core_(core), daily_(core.daily()), row_(daily_[state]), lineage_(lineage) {}

  void trace() {
    daily_.keys.for_each_in(daily_.keys.holding(row_.key), [&](KeyId key) {
      if (core_.delta().book(key) != nullptr && (row_.action != Action::kNew || key == row_.key))
        books_.push_back(key);
    });
    std::ranges::sort(books_, {}, [&](KeyId key) { return daily_.keys[key]; });
    // More are found on the way.
    for (std::size_t next = 0; next < books_.size();) trace_in(books_[next++]);
    std::ranges::stable_sort(lineage_.steps, {}, [](const Lineage::Step& step) {
      return std::pair(step.event.row.time, step.event.row.seq);
    });
    if (!lineage_.lots.empty()) lineage_.unmatched = lineage_.lots.front();
  }

 private:
  [[nodiscard]] bool is_own(Slot slot) const { return daily_[slot].seq == row_.seq; }

  void trace_in(KeyId key) {
    core_.playback.recall_books({key});
    const OnMatch on_match = [&](const Pairing& match) {
      if (!is_own(match.open) && !is_own(match.close)) return;
      lineage_.matches.push_back(to_match(daily_, daily_.keys[key], match));
      lineage_.opened.push_back(is_own(match.open));
    };
    const OnEvent on_event = [&](const EventResult& result) { add_steps(result); };
    const Book& book = *core_.delta().book(key);
    book.replay(daily_, {.on_match = &on_match, .on_event = &on_event});
    std::vector<Lot> lots;
    book.append_lots(daily_, lots);
    for (const Lot& lot : lots) {
      if (is_own(lot.slot)) lineage_.lots.push_back(to_trade(lot, daily_));
    }
  }

  void add_steps(const EventResult& result) {
    for (std::size_t at = 0; at < result.taken.size(); ++at) {
      if (!is_own(result.event) && !is_own(result.taken[at].slot)) continue;
      Lineage::Step& step = lineage_.steps.emplace_back();
      step.event = received(daily_, result.event, daily_[result.event].seq);
      step.before = to_trade(result.taken[at], daily_);
      if (!result.sent.empty())
        step.after = to_trade(result.sent[std::min(at, result.sent.size() - 1)], daily_);
    }
    if (result.taken.empty() && !result.sent.empty() && is_own(result.event)) {
      const Lineage::Received event = received(daily_, result.event, row_.seq);
      lineage_.steps.push_back({event, event.row, to_trade(result.sent.front(), daily_)});
    }
    for (const Lot& lot : result.sent) {
      const KeyId book = book_of(lot, daily_);
      if ((is_own(result.event) || is_own(lot.slot)) && std::ranges::count(books_, book) == 0)
        books_.push_back(book);
    }
  }

  Core& core_;
  const DailyTable& daily_;
  Row row_;
  Lineage& lineage_;
  std::vector<KeyId> books_;
};

}  // namespace

Lineage::Received received(const DailyTable& daily, Slot slot, Seq since) {
  const Row& row = daily[slot];
  return {to_trade(row.seq, daily.view(slot), daily.attributes), daily.sources[row.source], row.line, since};
}

std::vector<Lineage> lineages_of(Core& core, std::string_view id) {
  core.playback.recall_name(id);
  std::vector<Lineage> all;
  for (const auto& [seq, first] : trades_named(core, id)) {
    Lineage& lineage = all.emplace_back();
    const bool is_trade = !is_edit(core.daily()[first].action);
    lineage.first = received(core.daily(), first, is_trade ? seq : 0);
    lineage.pending = core.pending().contains(first);
    for (const auto& bound : core.ledger().lineages.edits(first))
      lineage.edits.push_back(received(core.daily(), bound.edit, bound.since));
    if (is_trade) LotTracer(core, core.ledger().lineages.standing(first).state, lineage).trace();
  }
  return all;
}

}  // namespace deltamatch
