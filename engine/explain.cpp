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

void add_matching(Core& core, Slot state, Lineage& lineage) {
  const DailyTable& daily = core.daily();
  const Row& row = daily[state];
  std::vector<KeyId> books;
  daily.keys.for_each_in(daily.keys.holding(row.key), [&](KeyId key) {
    if (core.delta().book(key) != nullptr && (row.action != Action::kNew || key == row.key))
      books.push_back(key);
  });
  std::ranges::sort(books, {}, [&](KeyId key) { return daily.keys[key]; });
  core.playback.recall_books(books);
  for (const KeyId key : books) {
    const Book& book = *core.delta().book(key);
    book.for_each_match(daily, [&](const Pairing& match) {
      if (daily[match.open].seq == row.seq || daily[match.close].seq == row.seq)
        lineage.matches.push_back(to_match(daily, daily.keys[key], match));
    });
    for (const Lot& lot : book.state(daily).lots) {
      if (daily[lot.slot].seq == row.seq)
        lineage.unmatched = to_trade(row.seq, unmatched_view(lot, daily), daily.attributes);
    }
  }
}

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
    if (is_trade) add_matching(core, core.ledger().lineages.standing(first).state, lineage);
  }
  return all;
}

}  // namespace deltamatch
