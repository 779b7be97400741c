#include "store/sealed_days.hpp"

#include <algorithm>

namespace deltamatch {
namespace {

Place just_before(Place place) {
  if (place.seq > 0) return {place.time, place.seq - 1};
  return place == Place() ? place : Place{place.time - 1, ~Seq{0}};
}

}  // namespace

SealedDays::SealedDays(const Manifest& manifest, const DayFiles& files, std::size_t count)
    : manifest_(manifest), files_(files) {
  Horizon so_far;
  for (std::size_t day = 0; day < count; ++day) {
    so_far.include(manifest.days[day].horizon);
    horizons_.push_back(so_far);
  }
}

void SealedDays::book_before(const BookKey& key, Place place,
                             absl::FunctionRef<void(const SavedBook&)> take) {
  const Place floor = manifest_.floor.end();
  // A state will do if it ends by here. Each day that is passed may have reached further back.
  Place limit = just_before(place);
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
