// The part of `LiveBreaks` that goes by dates: what is due, and what can be let go.
#include "reconcile/live_breaks.hpp"

namespace deltamatch {

LiveBreaks::Calendar& LiveBreaks::calendar_of(std::string_view account) {
  return calendars_[std::string(counterparty_ ? "" : statement_account(rules_, account))];
}

std::optional<std::int64_t> LiveBreaks::latest_statement(std::string_view account) const {
  const auto found = calendars_.find(std::string(counterparty_ ? "" : statement_account(rules_, account)));
  return found == calendars_.end() ? std::nullopt : found->second.latest;
}

std::map<std::string, Date> LiveBreaks::statement_dates() const {
  std::map<std::string, Date> dates;
  for (const auto& [account, calendar] : calendars_) {
    if (calendar.latest) dates[account] = date_from(*calendar.latest);
  }
  return dates;
}

void LiveBreaks::count_statement_row(std::string_view account, std::int64_t date, bool is_present) {
  Calendar& calendar = calendar_of(account);
  stated_.insert(&calendar);
  std::size_t& rows = calendar.statement_rows[date];
  rows = is_present ? rows + 1 : rows - std::min<std::size_t>(rows, 1);
  if (rows == 0) calendar.statement_rows.erase(date);
}

void LiveBreaks::note_statement_date(Date date) {
  count_statement_row("", day_number(date), true);
}

/// Every break of its accounts ages, and their rows between the two dates fall due or no longer are.
void LiveBreaks::take_new_date(Calendar& calendar) {
  const auto latest =
      calendar.statement_rows.empty() ? std::nullopt : std::optional(calendar.statement_rows.rbegin()->first);
  const auto before = std::exchange(calendar.latest, latest);
  if (before == latest) return;
  wanted_.merge(calendar.unstated_symbols);
  calendar.unstated_symbols.clear();
  absl::erase_if(calendar.breaks, [&](Seq seq) { return causes_.find(seq) == nullptr; });
  aged_.insert(calendar.breaks.begin(), calendar.breaks.end());
  are_events_stale_ = are_events_stale_ || !events_.empty();
  const auto first =
      before && latest ? calendar.entries.upper_bound(std::min(*before, *latest)) : calendar.entries.begin();
  for (auto day = first; day != calendar.entries.end() && day->first <= std::max(before, latest); ++day) {
    for (const Seq seq : day->second) {
      const auto entry = entries_.find(seq);
      if (entry == entries_.end()) continue;
      for (const Level level : {kExact, kByKey})
        groups_[level].stale.insert(hash_at(level, entry->second.fill));
    }
  }
}

void LiveBreaks::note_change(const BookKey& book, const Row& row, bool theirs) {
  const BookKey common = common_book(rules_, book);
  if (!theirs) {
    causes_.touch(common.symbol);
    for (auto [ending, end] = our_endings_.equal_range(common.symbol); ending != end; ++ending) {
      if (time_from(row.time) <= events_.at(ending->second).event.row.time) unsure_.insert(ending->second);
    }
  }
  const auto symbol = let_go_until_.find(common.symbol);
  if (symbol == let_go_until_.end() || row.action != Action::kNew) return;
  const auto until = symbol->second.find(compared_book(rules_, common).account);
  if (until == symbol->second.end() || row.date > until->second + rules_.days.count()) return;
  if (!whole_keys_.contains(hash_at(kByKey, Fill(row, common, theirs)))) wanted_.insert(symbol->first);
}

std::set<std::string> LiveBreaks::take_wanted() {
  for (Calendar* calendar : std::exchange(stated_, {})) take_new_date(*calendar);
  for (const std::string& symbol : wanted_) let_go_until_.erase(symbol);
  return std::exchange(wanted_, {});
}

void LiveBreaks::erase_silently(Entry& entry) {
  refile(entry, false);
  const Fill& fill = entry.fill;
  if (const auto legs = leg_rows_.find(fill.book->symbol);
      legs != leg_rows_.end() && legs->second.contains(fill.price))
    std::erase(legs->second[fill.price], &fill);
  entries_.erase(Seq{fill.seq});
}

void LiveBreaks::let_go(bool keeps_awaiting) {
  absl::flat_hash_set<Seq> in_breaks;
  for (auto& [account, calendar] : calendars_) {
    for (const Seq seq : calendar.breaks) {
      const Finding* finding = causes_.find(seq);
      if (finding == nullptr) continue;
      in_breaks.insert(finding->found.ours.rows.begin(), finding->found.ours.rows.end());
      in_breaks.insert(finding->found.theirs.rows.begin(), finding->found.theirs.rows.end());
    }
  }
  std::vector<std::tuple<std::uint64_t, std::int64_t, Entry*>> by_key;
  for (auto& [seq, entry] : entries_) {
    if (entry.is_filed) by_key.emplace_back(hash_at(kByKey, entry.fill), entry.fill.date, &entry);
  }
  std::ranges::sort(by_key);
  absl::flat_hash_set<std::uint64_t> still_whole;
  for (auto begin = by_key.begin(), end = begin; begin != by_key.end(); begin = end) {
    const std::uint64_t key = std::get<0>(*begin);
    end = std::find_if(begin, by_key.end(), [&](const auto& row) { return std::get<0>(row) != key; });
    const BookKey book = *std::get<2>(*begin)->fill.book;
    Calendar& calendar = calendar_of(book.account);
    const auto broken = std::find_if(
        begin, end, [&](const auto& row) { return in_breaks.contains(std::get<2>(row)->fill.seq); });
    if (!calendar.latest && keeps_awaiting) continue;
    constexpr std::int64_t kNever = std::numeric_limits<std::int32_t>::max();
    const std::int64_t kept_from =
        std::min(calendar.latest.value_or(kNever), broken == end ? kNever : std::get<1>(*broken)) -
        rules_.days.count();
    // The rows that go must have been compared only with each other.
    auto cut = begin;
    std::int64_t met_until = std::numeric_limits<std::int64_t>::min();
    for (auto row = begin; row != end && std::get<1>(*row) < kept_from; ++row) {
      met_until = std::max(met_until, std::get<2>(*row)->met_until);
      if (met_until < kept_from && (row + 1 == end || std::get<1>(row[1]) > met_until)) cut = row + 1;
    }
    if (cut == begin && !spans_dates(rules_)) still_whole.insert(key);
    if (cut == begin) continue;
    if (calendar.latest) {
      std::int64_t& until =
          let_go_until_[std::string(book.symbol)]
              .try_emplace(std::string(compared_book(rules_, book).account), std::get<1>(*begin))
              .first->second;
      until = std::max(until, std::get<1>(cut[-1]));
    } else {
      calendar.unstated_symbols.emplace(book.symbol);
    }
    for (auto row = begin; row != cut; ++row) erase_silently(*std::get<2>(*row));
  }
  whole_keys_ = std::move(still_whole);
  tidy();
}

void LiveBreaks::tidy() {
  for (Groups& groups : groups_) {
    absl::erase_if(groups.by_hash, [](const auto& group) {
      return group.second.entries.empty() && group.second.breaks.empty();
    });
    groups.stale = {};
    groups.by_hash.rehash(0);
  }
  for (auto& [account, calendar] : calendars_) {
    for (auto& [date, seqs] : calendar.entries)
      std::erase_if(seqs, [&](Seq seq) { return !entries_.contains(seq); });
    absl::erase_if(calendar.entries, [](const auto& day) { return day.second.empty(); });
  }
  entries_.rehash(0);
  their_orders_.rehash(0);
}

void LiveBreaks::forget_up_to(std::int64_t date) {
  rules_.first_date = std::max(rules_.first_date, date_from(date + 1));
  std::vector<Seq> gone;
  for (const auto& [seq, entry] : entries_) {
    if (entry.fill.date <= date) gone.push_back(seq);
  }
  for (const auto& [seq, held] : events_) {
    if (held.event.row.trade_date <= date_from(date)) gone.push_back(seq);
  }
  for (const Seq seq : gone) remove(seq);
}

std::vector<Break> LiveBreaks::awaiting() const {
  std::vector<Break> rows = awaiting_events_;
  for (const auto& [seq, entry] : entries_) {
    const Fill* const fill = &entry.fill;
    const bool is_paired = entry.paired_by_id || (spans_dates(rules_) && !entry.is_loose);
    if (entry.is_filed && !fill->theirs && !fill->carried && !is_paired &&
        fill->date > latest_statement(fill->book->account).value_or(fill->date - 1))
      rows.push_back(break_of({Pass::kNone, {&fill, 1}, {}}));
  }
  return rows;
}

}  // namespace deltamatch
