#include "store/sealed_days.hpp"

#include <algorithm>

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

void read_batches(DayFile& file, const Manifest::SealedDay& day, Seq last, TakeBatch take) {
  std::deque<std::string> bytes;
  std::vector<SavedRow> rows;
  file.all(
      [&](std::span<const SavedRow> lineage) {
        for (SavedRow saved : lineage) {
          if (saved.since > std::max(saved.row.seq, day.after)) rows.push_back(saved);
          if (saved.since != saved.row.seq) saved.trade = saved.since = 0;
          if (saved.row.seq > day.after) rows.push_back(saved);
        }
      },
      &bytes);
  // The decisions that a row led to follow it, in their lineage's order.
  std::vector<std::pair<Seq, std::size_t>> order;
  order.reserve(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at)
    order.emplace_back(2 * rows[at].version() + static_cast<Seq>(rows[at].since > rows[at].row.seq), at);
  std::ranges::sort(order);
  auto next = order.begin();
  std::vector<SavedRow> batch;
  for (const Commit& commit : file.contents().commits) {
    for (batch.clear(); next != order.end() && next->first / 2 <= commit.version; ++next)
      batch.push_back(rows[next->second]);
    take(commit, batch);
    if (commit.version > last) return;
  }
}

}  // namespace deltamatch
