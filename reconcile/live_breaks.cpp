// Rows as they come and go, and the groups that they are reconciled in.
#include "reconcile/live_breaks.hpp"

#include <absl/hash/hash.h>

#include <ranges>

#include "reconcile/passes.hpp"

namespace deltamatch {

std::uint64_t LiveBreaks::hash_at(Level level, const Fill& fill) const {
  if (level == kById) return absl::HashOf(fill.id, fill.book->symbol);
  const BookKey key = compared_book(rules_, *fill.book);
  const std::uint64_t hash = absl::HashOf(key.account, key.symbol, key.currency, fill.side,
                                          level == kByKey && spans_dates(rules_) ? 0 : fill.date);
  const auto halves = [](Decimal figure) {
    return std::pair(static_cast<std::uint64_t>(figure.units()),
                     static_cast<std::int64_t>(figure.units() >> 64));
  };
  return level == kByKey ? hash : absl::HashOf(hash, halves(fill.quantity), halves(fill.price));
}

std::uint64_t LiveBreaks::order_hash(const Fill& fill) const {
  return absl::HashOf(fill.order, fill.book, fill.side, fill.date);
}

void LiveBreaks::join(Level level, Entry& entry, bool is_present) {
  const std::uint64_t hash = hash_at(level, entry.fill);
  auto& entries = groups_[level].by_hash[hash].entries;
  is_present ? entries.push_back(&entry) : void(entries.erase(std::ranges::find(entries, &entry)));
  groups_[level].stale.insert(hash);
}

void LiveBreaks::refile(Entry& entry, bool exists) {
  const bool is_free = exists && entry.resolution == 0 && !entry.is_leg;
  if (std::exchange(entry.is_filed, is_free) == is_free) return;
  const Fill& fill = entry.fill;
  if (rules_.by_id && fill.has_source_id()) join(kById, entry, is_free);
  join(kExact, entry, is_free);
  // It is left to its key only once the groups before have passed it over.
  if (!entry.paired_exactly && !is_free) join(kByKey, entry, false);
  groups_[kByKey].stale.insert(hash_at(kByKey, fill));
  entry.paired_exactly = true;
  entry.paired_by_id = entry.is_loose = false;
  if (!fill.theirs || fill.order.empty()) return;
  auto& order = their_orders_[order_hash(fill)];
  is_free ? order.push_back(&entry) : void(order.erase(std::ranges::find(order, &entry)));
  if (order.empty()) their_orders_.erase(order_hash(fill));
}

void LiveBreaks::put(const Core& core, Slot state, Seq edited_at, bool theirs, bool is_back) {
  const Row row = core.daily()[state];
  const BookKey common = common_book(rules_, core.daily().keys[row.key]);
  if (theirs && !is_back) count_statement_row(common.account, row.date, true);
  if (row.date < day_number(rules_.first_date)) return;
  if (row.action != Action::kNew) {
    const EventRow& event =
        events_.emplace(row.seq, HeldEvent{{edited_at}, {core, state, rules_, theirs}}).first->second.event;
    if (event.needs_lots()) our_endings_.emplace(event.row.symbol, row.seq);
    if (event.needs_lots()) unsure_.insert(row.seq);
    are_events_stale_ = true;
    return;
  }
  const auto [book, is_new] = books_.try_emplace(
      {std::string(common.account), std::string(common.symbol), std::string(common.currency)});
  if (is_new) book->second = {book->first[0], book->first[1], book->first[2]};
  Entry& entry = entries_[row.seq];
  Fill& fill = entry.fill = Fill(row, book->second, theirs);
  entry.edited_at = edited_at;
  entry.met_until = fill.date;
  entry.text.append(fill.id).append(fill.order);
  fill.order = std::string_view(entry.text).substr(fill.id.size());
  fill.id = std::string_view(entry.text).substr(0, fill.id.size());
  calendar_of(common.account).entries[fill.date].push_back(row.seq);
  refile(entry);
  if (const auto legs = leg_rows_.find(common.symbol);
      legs != leg_rows_.end() && legs->second.contains(fill.price)) {
    legs->second[fill.price].push_back(&fill);
    are_events_stale_ = true;
  }
}

void LiveBreaks::remove(Seq seq) {
  const Marks* marks = marks_of(seq);
  if (marks == nullptr) return;
  unresolve(marks->resolution);
  if (const auto held = events_.extract(seq)) {
    const EventRow& event = held.mapped().event;
    if (event.theirs)
      count_statement_row(event.row.account, day_number(event.row.trade_date.value_or(Date())), false);
    std::erase_if(our_endings_, [&](const auto& ending) { return ending.second == seq; });
    unsure_.erase(seq);
    are_events_stale_ = true;
    return;
  }
  Entry& entry = entries_.at(seq);
  const Fill& fill = entry.fill;
  if (fill.theirs) count_statement_row(fill.book->account, fill.date, false);
  if (const auto legs = leg_rows_.find(fill.book->symbol);
      legs != leg_rows_.end() && legs->second.contains(fill.price))
    are_events_stale_ = std::erase(legs->second[fill.price], &fill) > 0 || are_events_stale_;
  refile(entry, false);
  entries_.erase(seq);
}

LiveBreaks::Marks* LiveBreaks::marks_of(Seq seq) {
  if (const auto entry = entries_.find(seq); entry != entries_.end()) return &entry->second;
  const auto event = events_.find(seq);
  return event == events_.end() ? nullptr : &event->second;
}

bool LiveBreaks::resolve(const Act& act) {
  if (stands(act.seq)) return true;
  const auto is_free = [&](Seq row) {
    return has(row) && marks_of(row)->edited_at < act.seq && marks_of(row)->resolution == 0;
  };
  if (!std::ranges::all_of(act.rows, is_free)) return false;
  resolutions_[act.seq] = act.rows;
  for (const Seq row : act.rows) {
    marks_of(row)->resolution = act.seq;
    if (entries_.contains(row)) refile(entries_.at(row));
  }
  are_events_stale_ = are_events_stale_ || !events_.empty();
  return true;
}

void LiveBreaks::unresolve(Seq act) {
  const auto reopened = resolutions_.extract(act);
  if (!reopened) return;
  for (const Seq row : reopened.mapped()) {
    marks_of(row)->resolution = 0;
    const auto entry = entries_.find(row);
    if (entry == entries_.end()) continue;
    refile(entry->second);
    if (let_go_until_.contains(entry->second.fill.book->symbol))
      wanted_.emplace(entry->second.fill.book->symbol);
  }
  are_events_stale_ = are_events_stale_ || !events_.empty();
}

Seq LiveBreaks::resolution_of_partner(Seq seq) {
  const auto& [ours, theirs] = find(seq)->rows;
  if (ours.has_value() == theirs.has_value()) return 0;
  const Fill& own = ours ? *ours : theirs.value();
  Seq first = 0;
  for (const auto& [act, rows] : resolutions_) {
    const auto agrees = [&](Seq row) {
      const auto entry = entries_.find(row);
      if (entry == entries_.end()) return false;
      const Fill& other = entry->second.fill;
      const auto [our, their] = own.theirs ? std::tie(other, own) : std::tie(own, other);
      return other.theirs != own.theirs && other.book->symbol == own.book->symbol &&
             differences(our, their, rules_) == lesser_differences(our, their, rules_);
    };
    if ((first == 0 || act < first) && std::ranges::any_of(rows, agrees)) first = act;
  }
  return first;
}

std::vector<EventRow*> LiveBreaks::take_unsure_events() {
  std::vector<EventRow*> events;
  for (const Seq seq : std::exchange(unsure_, {})) events.push_back(&events_.at(seq).event);
  are_events_stale_ = are_events_stale_ || !events.empty();
  return events;
}

std::vector<Finding> LiveBreaks::reconcile_events() {
  std::vector<const EventRow*> events;
  std::map<std::string_view, std::set<Decimal>> unseen;
  for (const auto& [seq, held] : events_) {
    if (held.resolution == 0) events.push_back(&held.event);
    for (const auto& [symbol, price] : leg_prices(held.event)) {
      const auto legs = leg_rows_.try_emplace(symbol).first;
      if (legs->second.try_emplace(price).second) unseen[legs->first].insert(price);
    }
  }
  for (auto entry = unseen.empty() ? entries_.end() : entries_.begin(); entry != entries_.end(); ++entry) {
    const Fill& fill = entry->second.fill;
    if (const auto prices = unseen.find(fill.book->symbol);
        prices != unseen.end() && prices->second.contains(fill.price))
      leg_rows_.find(fill.book->symbol)->second[fill.price].push_back(&fill);
  }
  std::vector<const Fill*> free;
  EventOutcome outcome = pair_events(
      events, rules_, counterparty_ ? &*counterparty_ : nullptr,
      [&](const std::string& symbol, Decimal price) {
        free = leg_rows_[symbol][price];
        std::erase_if(free, [&](const Fill* fill) { return entries_.at(fill->seq).resolution != 0; });
        return Fills(free);
      });
  std::map<Seq, bool> is_leg;
  for (const Seq seq : std::exchange(legs_, {})) is_leg[seq] = false;
  for (const Fill* fill : outcome.claimed) is_leg[legs_.emplace_back(fill->seq)] = true;
  for (const auto& [seq, is_one] : is_leg) {
    const auto entry = entries_.find(seq);
    if (entry == entries_.end()) continue;
    entry->second.is_leg = is_one;
    refile(entry->second);
  }
  return std::move(outcome.findings);
}

void LiveBreaks::reconcile_group(Level level, std::uint64_t hash, std::vector<Finding>& found) {
  Group& group = groups_[level].by_hash[hash];
  for (const Seq seq : std::exchange(group.breaks, {})) causes_.erase(seq);
  if (group.entries.empty()) return void(groups_[level].by_hash.erase(hash));
  const auto is_due = [&](const Fill& fill) {
    return fill.theirs || fill.date <= latest_statement(fill.book->account).value_or(fill.date - 1);
  };
  // A day's fills cost nothing until their statement comes.
  if (level == kExact && !spans_dates(rules_) && !is_due(group.entries.front()->fill) &&
      std::ranges::all_of(group.entries, &Entry::paired_exactly) &&
      std::ranges::none_of(group.entries, [](const Entry* entry) { return entry->fill.theirs; }))
    return;

  std::vector<const Fill*> fills;
  for (Entry* entry : group.entries) {
    if (level == kById || !entry->paired_by_id) fills.push_back(&entry->fill);
    if (level == kByKey) entry->is_loose = false;
  }
  const auto take = [&](const Outcome& outcome) {
    const std::array sides{outcome.ours, outcome.theirs};
    std::int64_t latest = std::numeric_limits<std::int64_t>::min();
    for (const Fill* fill : sides | std::views::join) latest = std::max(latest, fill->date);
    for (const Fill* fill : sides | std::views::join) {
      entries_.at(fill->seq).met_until = latest;
      entries_.at(fill->seq).is_loose = outcome.is_loose();
    }
    if (outcome.is_break() && (!outcome.theirs.empty() || is_due(*outcome.ours.front())))
      group.breaks.push_back(found.emplace_back(outcome).found.seq);
  };
  if (level != kExact || is_exact(rules_))
    (level == kById ? pair_by_id : level == kExact ? pair_exactly : pair_by_key)(fills, rules_, take);
  if (level == kByKey) return;
  std::ranges::sort(fills);
  for (Entry* entry : group.entries) {
    const bool is_paired = !std::ranges::binary_search(fills, &entry->fill);
    if (level == kById && std::exchange(entry->paired_by_id, is_paired) != is_paired) {
      groups_[kExact].stale.insert(hash_at(kExact, entry->fill));
      groups_[kByKey].stale.insert(hash_at(kByKey, entry->fill));
    }
    if (level == kExact && std::exchange(entry->paired_exactly, is_paired) != is_paired)
      join(kByKey, *entry, !is_paired);
  }
}

void LiveBreaks::add_evidence(Finding& finding) const {
  const auto& [ours, theirs] = finding.rows;
  if (!finding.is_loose) return;
  if (ours) {
    finding.has_paired_twin = std::ranges::any_of(
        groups_[kExact].by_hash.at(hash_at(kExact, *ours)).entries, [&twin = *ours](const Entry* other) {
          return !other->is_loose && !other->fill.theirs && other->fill.is_twin_of(twin);
        });
  }
  if (theirs && !theirs->order.empty()) {
    finding.has_paired_order =
        std::ranges::any_of(their_orders_.at(order_hash(*theirs)), [&fill = *theirs](const Entry* other) {
          return !other->is_loose && other->fill.shares_order_with(fill);
        });
  }
}

absl::btree_set<Seq> LiveBreaks::update(const Core& ours) {
  std::vector<Finding> found;
  if (std::exchange(are_events_stale_, false)) {
    for (const Seq seq : std::exchange(event_breaks_, {})) causes_.erase(seq);
    awaiting_events_.clear();
    for (Finding& finding : reconcile_events()) {
      const std::int64_t date = day_number(finding.found.trade_date.value_or(Date()));
      const bool awaits = finding.found.theirs.rows.empty() &&
                          date > latest_statement(finding.found.account).value_or(date - 1);
      awaits ? awaiting_events_.push_back(std::move(finding.found))
             : event_breaks_.push_back(found.emplace_back(std::move(finding)).found.seq);
    }
  }
  for (const Level level : {kById, kExact, kByKey}) {
    for (const std::uint64_t hash : std::exchange(groups_[level].stale, {}))
      reconcile_group(level, hash, found);
  }
  for (Finding& finding : found) {
    add_evidence(finding);
    const Seq seq = finding.found.seq;
    calendar_of(finding.found.account).breaks.insert(seq);
    causes_.put(seq, std::move(finding));
  }
  absl::btree_set<Seq> changed =
      causes_.update([&](const BookKey& book) { return position_in(ours, book, rules_); });
  changed.merge(std::exchange(aged_, {}));
  for (const Seq seq : changed) {
    Finding* finding = causes_.find(seq);
    if (finding == nullptr) continue;
    const std::int64_t date = day_number(finding->found.trade_date.value_or(Date()));
    finding->found.age =
        std::max<std::int64_t>(latest_statement(finding->found.account).value_or(date) - date, 0);
  }
  return changed;
}

}  // namespace deltamatch
