#include "reconcile/live_breaks.hpp"

#include <absl/hash/hash.h>

#include "reconcile/delivery.hpp"
#include "reconcile/passes.hpp"

namespace deltamatch {

bool is_due(Break& found, std::optional<std::int64_t> latest_statement) {
  const std::int64_t date = day_number(found.trade_date.value());
  if (found.theirs.rows.empty() && date > latest_statement.value_or(date - 1)) return false;
  found.age = std::max<std::int64_t>(latest_statement.value_or(date) - date, 0);
  return true;
}

std::uint64_t LiveBreaks::id_group(const Fill& fill) const {
  return absl::HashOf(fill.id, fill.book->symbol);
}

std::uint64_t LiveBreaks::key_group(const Fill& fill) const {
  const BookKey key = compared_book(rules_, *fill.book);
  return absl::HashOf(key.account, key.symbol, key.currency, fill.side, spans_dates(rules_) ? 0 : fill.date);
}

void LiveBreaks::file(Entry& entry, bool is_present) {
  if (entry.fill.date < day_number(rules_.first_date)) return;
  entry.paired_by_id = false;
  const auto update = [&](auto& groups, auto& stale, std::uint64_t hash) {
    is_present ? void(groups[hash].entries.insert(&entry)) : void(groups[hash].entries.erase(&entry));
    stale.insert(hash);
  };
  const std::uint64_t key = key_group(entry.fill);
  if (!key_groups_.contains(key)) account_named(entry.fill.book->account).key_groups.insert(key);
  update(key_groups_, stale_keys_, key);
  if (rules_.by_id && entry.fill.has_source_id()) update(id_groups_, stale_ids_, id_group(entry.fill));
}

void LiveBreaks::count_statement_row(const Fill& fill, bool is_present) {
  Account& account = account_named(fill.book->account);
  stated_.insert(&account);
  std::size_t& rows = account.statement_dates[fill.date];
  if ((is_present ? ++rows : --rows) == 0) account.statement_dates.erase(fill.date);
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
  if (fill.theirs) count_statement_row(fill, false);
  file(found->second, false);
  entries_.erase(found);
}

void LiveBreaks::put(const Core& core, const Row& row, Seq edited_at, bool theirs) {
  const auto delivery = Delivery::of(row, core.daily());
  if (!delivery && row.action != Action::kNew) return;
  const BookKey common = common_book(rules_, delivery ? delivery->book : core.daily().keys[row.key]);
  const auto [book, is_new] = books_.try_emplace(
      {std::string(common.account), std::string(common.symbol), std::string(common.currency)});
  if (is_new) book->second = {book->first[0], book->first[1], book->first[2]};
  Entry& entry = entries_[row.seq];
  Fill& fill = entry.fill =
      delivery ? delivery->fill(row, book->second, theirs) : Fill(row, book->second, theirs);
  entry.edited_at = edited_at;
  entry.text.append(fill.id).append(fill.order);
  fill.order = std::string_view(entry.text).substr(fill.id.size());
  fill.id = std::string_view(entry.text).substr(0, fill.id.size());
  if (theirs) count_statement_row(fill, true);
  file(entry, true);
}

void LiveBreaks::take_all(const Core& core, bool theirs) {
  for_each_standing(core,
                    [&](Slot state, Seq edited_at) { put(core, core.daily()[state], edited_at, theirs); });
}

void LiveBreaks::take_batch(const Core& core, bool theirs) {
  const Staged& batch = core.ledger().staged();
  for (const auto* moves : {&batch.withdrawn, &batch.entered, &batch.entered_events}) {
    for (const Move& move : *moves) {
      const Row& moved = core.daily()[move.slot];
      if (moved.action != Action::kNew && !is_delivery(moved.action)) continue;
      remove(moved.seq);
      const auto [state, edited_at] = standing_trade(core, core.daily().slot_of(moved.seq).value());
      if (state) put(core, core.daily()[*state], edited_at, theirs);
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

void LiveBreaks::reconcile_group(std::uint64_t hash, bool by_id, std::map<Seq, Break>& found,
                                 std::vector<Seq>& dropped) {
  auto& groups = by_id ? id_groups_ : key_groups_;
  Group& group = groups[hash];
  std::ranges::copy(std::exchange(group.breaks, {}), std::back_inserter(dropped));
  if (group.entries.empty()) return void(groups.erase(hash));
  // A day's fills crowd into a few keys, which cost nothing until their statement comes.
  if (const Fill& any = (*group.entries.begin())->fill;
      !by_id && !spans_dates(rules_) &&
      any.date > account_named(any.book->account).latest_statement.value_or(any.date - 1))
    return;

  std::vector<const Fill*> fills;
  for (const Entry* entry : group.entries) {
    if (by_id || !entry->paired_by_id) fills.push_back(&entry->fill);
  }
  (by_id ? pair_by_id : pair_by_key)(fills, rules_, [&](const Outcome& outcome) {
    if (!outcome.is_break()) return;
    Break one = break_of(outcome);
    Account& account = account_named(one.account);
    if (by_id) account.broken_id_groups.insert(hash);
    if (is_due(one, account.latest_statement)) found[group.breaks.emplace_back(one.seq)] = one;
  });
  if (!by_id) return;
  std::ranges::sort(fills);
  for (Entry* entry : group.entries) {
    const bool is_paired = !std::ranges::binary_search(fills, &entry->fill);
    if (std::exchange(entry->paired_by_id, is_paired) != is_paired)
      stale_keys_.insert(key_group(entry->fill));
  }
}

/// Every break of the account ages, and its rows between the two dates fall due or no longer are.
void LiveBreaks::take_new_date(Account& account) {
  const auto latest =
      account.statement_dates.empty() ? std::nullopt : std::optional(account.statement_dates.rbegin()->first);
  const auto before = std::exchange(account.latest_statement, latest);
  if (before == latest) return;
  const std::int64_t unchanged_to =
      before && latest ? std::min(*before, *latest) : std::numeric_limits<std::int64_t>::min();
  for (const std::uint64_t hash : std::exchange(account.broken_id_groups, {})) stale_ids_.insert(hash);
  absl::erase_if(account.key_groups, [&](std::uint64_t hash) { return !key_groups_.contains(hash); });
  for (const std::uint64_t hash : account.key_groups) {
    const Group& group = key_groups_.at(hash);
    if (!group.breaks.empty() || spans_dates(rules_) ||
        (!group.entries.empty() && (*group.entries.begin())->fill.date > unchanged_to))
      stale_keys_.insert(hash);
  }
}

std::vector<BreakChange> LiveBreaks::update() {
  for (Account* account : std::exchange(stated_, {})) take_new_date(*account);
  std::map<Seq, Break> found;
  std::vector<Seq> dropped;
  for (const std::uint64_t hash : std::exchange(stale_ids_, {})) reconcile_group(hash, true, found, dropped);
  for (const std::uint64_t hash : std::exchange(stale_keys_, {}))
    reconcile_group(hash, false, found, dropped);

  std::vector<Break> before;
  for (const Seq seq : dropped) {
    if (auto held = breaks_.extract(seq)) before.push_back(std::move(held.mapped()));
  }
  std::vector<Break> after;
  after.reserve(found.size());
  for (auto& [seq, one] : found) {
    if (auto held = breaks_.extract(seq)) before.push_back(std::move(held.mapped()));
    after.push_back(breaks_[seq] = std::move(one));
  }
  return changes_between(before, after);
}

}  // namespace deltamatch
