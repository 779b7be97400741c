#include "engine/reconcile/live_breaks.hpp"

#include <absl/hash/hash.h>

#include "engine/reconcile/passes.hpp"

namespace deltamatch {

bool is_due(Finding& found, std::optional<std::int64_t> latest_statement) {
  if (!latest_statement || (found.theirs.empty() && found.date > *latest_statement)) return false;
  found.age = std::max<std::int64_t>(*latest_statement - found.date, 0);
  return true;
}

std::uint64_t LiveBreaks::id_group(const Fill& fill) const {
  return absl::HashOf(fill.id, fill.book->symbol);
}

std::uint64_t LiveBreaks::key_group(const Fill& fill) const {
  const BookKey key = rules_.in_key(*fill.book);
  return absl::HashOf(key.account, key.symbol, key.currency, fill.side, rules_.spans_dates() ? 0 : fill.date);
}

void LiveBreaks::file(Entry& entry, bool is_present) {
  if (entry.fill.book == nullptr) return;
  entry.paired_by_id = false;
  const auto update = [&](auto& groups, auto& stale, std::uint64_t hash) {
    is_present ? void(groups[hash].entries.insert(&entry)) : void(groups[hash].entries.erase(&entry));
    stale.insert(hash);
  };
  update(key_groups_, stale_keys_, key_group(entry.fill));
  if (rules_.by_id && entry.fill.has_source_id()) update(id_groups_, stale_ids_, id_group(entry.fill));
}

void LiveBreaks::remove(Seq seq) {
  const auto found = entries_.find(seq);
  if (found == entries_.end()) return;
  const Fill& fill = found->second.fill;
  if (const auto reopened = resolutions_.extract(found->second.resolution)) {
    for (const Seq row : reopened.mapped()) {
      entries_.at(row).resolution = 0;
      file(entries_.at(row), true);
    }
  }
  if (fill.theirs && --statement_dates_[fill.date] == 0) statement_dates_.erase(fill.date);
  file(found->second, false);
  entries_.erase(found);
}

void LiveBreaks::put(const Core& core, const Row& row, Seq edited_at, bool theirs) {
  const BookKey common = rules_.common(core.daily().keys[row.key]);
  const auto [book, is_new] = books_.try_emplace(
      {std::string(common.account), std::string(common.symbol), std::string(common.currency)});
  if (is_new) book->second = {book->first[0], book->first[1], book->first[2]};
  Entry& entry = entries_[row.seq];
  Fill& fill = entry.fill = Fill(row, book->second, theirs);
  entry.edited_at = edited_at;
  entry.text.append(fill.id).append(fill.order);
  fill.order = std::string_view(entry.text).substr(fill.id.size());
  fill.id = std::string_view(entry.text).substr(0, fill.id.size());
  if (row.date < rules_.first_date) fill.book = nullptr;
  if (theirs) ++statement_dates_[fill.date];
  file(entry, true);
}

void LiveBreaks::take_all(const Core& core, bool theirs) {
  for_each_standing(core, [&](const Row& row, Seq edited_at) { put(core, row, edited_at, theirs); });
}

void LiveBreaks::take_batch(const Core& core, bool theirs) {
  const Staged& batch = core.ledger().staged();
  for (const auto* moves : {&batch.withdrawn, &batch.entered}) {
    for (const Move& move : *moves) {
      const Row& moved = core.daily()[move.slot];
      if (moved.action != Action::kNew) continue;
      remove(moved.seq);
      const auto [row, edited_at] = standing_trade(core, core.daily().slot_of(moved.seq).value());
      if (row != nullptr) put(core, *row, edited_at, theirs);
    }
  }
}

void LiveBreaks::resolve(const Resolution& resolution) {
  const auto is_unchanged = [&](Seq row) {
    return entries_.contains(row) && entries_.at(row).edited_at < resolution.seq;
  };
  if (!std::ranges::all_of(resolution.rows, is_unchanged)) return;
  resolutions_[resolution.seq] = resolution.rows;
  for (const Seq row : resolution.rows) {
    entries_.at(row).resolution = resolution.seq;
    file(entries_.at(row), false);
  }
}

void LiveBreaks::reconcile_group(std::uint64_t hash, bool by_id, std::map<Seq, Finding>& found,
                                 std::vector<Seq>& dropped) {
  auto& groups = by_id ? id_groups_ : key_groups_;
  Group& group = groups[hash];
  std::ranges::copy(std::exchange(group.breaks, {}), std::back_inserter(dropped));
  if (group.entries.empty()) return void(groups.erase(hash));
  // A day's fills crowd into a few keys, which cost nothing until their statement comes.
  const std::int64_t date = (*group.entries.begin())->fill.date;
  if (!by_id && !rules_.spans_dates() && date > latest_statement_.value_or(date - 1)) return;

  std::vector<const Fill*> fills;
  for (const Entry* entry : group.entries) {
    if (by_id || !entry->paired_by_id) fills.push_back(&entry->fill);
  }
  (by_id ? pair_by_id : pair_by_key)(fills, rules_, [&](const Outcome& outcome) {
    if (!outcome.is_break()) return;
    if (Finding one(outcome); is_due(one, latest_statement_))
      found[group.breaks.emplace_back(one.seq())] = one;
  });
  if (!by_id) return;
  std::ranges::sort(fills);
  for (Entry* entry : group.entries) {
    const bool is_paired = !std::ranges::binary_search(fills, &entry->fill);
    if (std::exchange(entry->paired_by_id, is_paired) != is_paired)
      stale_keys_.insert(key_group(entry->fill));
  }
}

std::vector<BreakChange> LiveBreaks::settle() {
  const auto latest =
      statement_dates_.empty() ? std::nullopt : std::optional(statement_dates_.rbegin()->first);
  if (const auto before = std::exchange(latest_statement_, latest); before != latest) {
    // Every break ages, and the rows between the two dates fall due or no longer are.
    const std::int64_t settled_to =
        before && latest ? std::min(*before, *latest) : std::numeric_limits<std::int64_t>::min();
    for (const auto& [hash, group] : id_groups_) {
      if (!group.breaks.empty()) stale_ids_.insert(hash);
    }
    for (const auto& [hash, group] : key_groups_) {
      if (!group.breaks.empty() || rules_.spans_dates() ||
          (!group.entries.empty() && (*group.entries.begin())->fill.date > settled_to))
        stale_keys_.insert(hash);
    }
  }
  std::map<Seq, Finding> found;
  std::vector<Seq> dropped;
  for (const std::uint64_t hash : std::exchange(stale_ids_, {})) reconcile_group(hash, true, found, dropped);
  for (const std::uint64_t hash : std::exchange(stale_keys_, {}))
    reconcile_group(hash, false, found, dropped);

  std::vector<Finding> before;
  for (const Seq seq : dropped) {
    if (auto held = breaks_.extract(seq)) before.push_back(std::move(held.mapped()));
  }
  std::vector<Finding> after;
  after.reserve(found.size());
  for (auto& [seq, one] : found) {
    if (auto held = breaks_.extract(seq)) before.push_back(std::move(held.mapped()));
    after.push_back(breaks_[seq] = std::move(one));
  }
  return changes_between(before, after);
}

}  // namespace deltamatch
