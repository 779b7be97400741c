#include "store/sealed_days.hpp"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace deltamatch {

SealedDays::SealedDays(const Manifest& manifest, const DayFiles& files, std::size_t count)
    : manifest_(manifest), files_(files) {
  for (const Manifest::SealedDay& day : std::span(manifest.days).first(count))
    coverages_.push_back(day.covered());
}

void SealedDays::book_before(const BookKey& key, Place place,
                             absl::FunctionRef<void(const SavedBook&)> take) {
  const Place floor = manifest_.floor.end();
  // A state will do if it ends by here. Each day that is passed may have reached further back.
  Place limit = place.just_before();
  bool taken = false;
  for (std::size_t day = days(); day > 0 && !taken; --day) {
    DayFile& file = *files_[day - 1];
    const bool is_base = manifest_.days[day - 1].is_base();
    if (limit <= floor && !is_base) continue;
    const bool existed = file.contents().closing.find(file.file, key, [&](const SavedBook& book) {
      // The rows after a state that ends below the floor may be gone; the floor has a state of its own.
      taken = book.last <= limit && floor < book.last;
      taken ? take(book) : void(limit = std::min(limit, book.opened));
    });
    if (!existed || taken) break;
    if (!is_base) continue;
    limit = floor;
    taken = file.contents().at_floor.find(file.file, key, [&](SavedBook book) {
      book.last = floor;
      take(book);
    });
    break;
  }
  if (taken) return;
  SavedBook empty;
  empty.last = std::max(limit, floor);
  take(empty);
}

Coverage read_coverage(DayFile& file) {
  Coverage coverage;
  file.all([&](std::span<const SavedRow> lineage) {
    if (is_edit(lineage.front().row.action)) return;
    coverage.include(lineage.front().row.time, lineage.front().row.date);
    std::deque<std::string> attributes;
    TradeView state = unpack(lineage.front().row, lineage.front().key);
    for (const SavedRow& edit : lineage.subspan(1)) {
      if (edit.row.action == Action::kCancel) continue;
      state = amended(state, unpack(edit.row, edit.key), attributes.emplace_back());
      coverage.include(state.time.value().time_since_epoch().count(),
                       state.trade_date.value().time_since_epoch().count());
    }
  });
  return coverage;
}

DayBatches::DayBatches(DayFile& file, const Manifest::SealedDay& day) : commits_(file.contents().commits) {
  // A version may be no row at all.
  constexpr Seq kMostRowsExpected = 1 << 20;
  std::vector<SavedRow> filed;
  filed.reserve(std::min(day.last - day.after, kMostRowsExpected));
  file.all(
      [&](std::span<const SavedRow> lineage) {
        for (const SavedRow& saved : lineage) {
          if (saved.since > std::max(saved.row.seq, day.after)) filed.push_back(saved);
          if (saved.row.seq <= day.after) continue;
          SavedRow& received = filed.emplace_back(saved);
          if (saved.since != saved.row.seq) received.trade = received.since = 0;
        }
      },
      &bytes_);
  // The decisions that a row led to follow it, in their lineage's order.
  using Ranked = std::pair<Seq, std::size_t>;
  std::vector<Ranked> order;
  order.reserve(filed.size());
  for (std::size_t at = 0; at < filed.size(); ++at)
    order.emplace_back(2 * filed[at].version() + static_cast<Seq>(filed[at].since > filed[at].row.seq), at);
  boost::sort::spreadsort::integer_sort(
      order.begin(), order.end(), [](const Ranked& row, unsigned bits) { return row.first >> bits; },
      std::less<>());
  rows_.reserve(filed.size());
  for (const auto& [rank, at] : order) rows_.push_back(filed[at]);
}

void DayBatches::read(Seq last, TakeBatch take) const {
  auto next = rows_.begin();
  for (const Commit& commit : commits_) {
    const auto end = std::ranges::upper_bound(next, rows_.end(), commit.version, {}, &SavedRow::version);
    take(commit, {std::exchange(next, end), end});
    if (commit.version > last) return;
  }
}

}  // namespace deltamatch
