#include "store/period.hpp"

#include "engine/queries.hpp"

namespace deltamatch {
namespace {

/// The earliest version after which nothing changes the books up to the end of `last_date`.
Seq last_version_needed(Stored& stored, Seq version, std::int64_t last_date) {
  const std::size_t sealed = stored.days_before(version);
  Seq needed = stored.manifest.oldest_version;
  std::int64_t latest_time = stored.manifest.floor.time;
  for (const Manifest::SealedDay& day : std::span(stored.manifest.days).first(sealed)) {
    if (!day.covered().dates.overlaps(INT64_MIN, last_date) && day.earliest > latest_time) continue;
    needed = std::max(needed, day.last);
    latest_time = std::max(latest_time, day.horizon.time);
  }
  // Looking through the open day costs nearly as much as playing it.
  if (sealed == 0 || needed == stored.manifest.days[sealed - 1].last) return version;
  bool reaches_back = false;
  stored.read_batches(sealed, version, [&](const Commit& /*commit*/, std::span<const SavedRow> rows) {
    reaches_back = reaches_back || std::ranges::any_of(rows, [&](const SavedRow& saved) {
                     return Horizon{latest_time, last_date}.reaches(saved.row) ||
                            (saved.trade != 0 && saved.trade <= needed);
                   });
  });
  return reaches_back ? version : needed;
}

}  // namespace

std::unique_ptr<Loaded> load_period(Stored& stored, Seq version, Ranges::Range dates,
                                    const Executor& executor) {
  version = last_version_needed(stored, version, dates.last);
  const auto days = std::span(stored.manifest.days).first(stored.days_before(version));
  const auto first_wanted = std::ranges::find_if(days, [&](const Manifest::SealedDay& day) {
    return day.covered().dates.overlaps(dates.first, INT64_MAX);
  });
  const auto first_kept =
      std::ranges::find(days.rbegin(), days.rend(), true, &Manifest::SealedDay::is_base).base();
  auto loaded = stored.load_from(static_cast<std::size_t>(std::max(first_wanted, first_kept) - days.begin()),
                                 version, executor);
  if (first_wanted < first_kept) loaded->core().playback.recall_books(books_in_order(loaded->core(), {}));
  return loaded;
}

}  // namespace deltamatch
