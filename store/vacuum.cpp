#include "store/vacuum.hpp"

#include <algorithm>
#include <charconv>

#include "engine/queries.hpp"
#include "store/folder.hpp"
#include "store/position_breaks.hpp"

namespace deltamatch {
namespace {

constexpr std::int64_t kNanosPerDay = std::chrono::nanoseconds(std::chrono::days(1)).count();

std::int64_t days_ago(std::int64_t now, std::uint64_t days) {
  return now - static_cast<std::int64_t>(days) * kNanosPerDay;
}

/// A file's name there starts with the time at which it was set aside.
std::vector<std::string> long_set_aside(FileSystem& files, const Path& folder, const Manifest& manifest,
                                        std::int64_t now) {
  std::vector<std::string> names = files.list(folder / kSetAsideName);
  std::erase_if(names, [&](const std::string& name) {
    std::int64_t since = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), since);
    return error != std::errc() || *end != '-' || since > days_ago(now, manifest.set_aside_days);
  });
  return names;
}

struct Unfinished {
  std::int64_t date = std::numeric_limits<std::int64_t>::max();
  Seq seq = ~Seq{0};
};

/// An open break keeps its rows' days, and so all the later ones. So does a row that awaits a counterparty's
/// statement; but for an account of no counterparty, none may ever come.
Unfinished earliest_unfinished(Stored& stored, Seq version) {
  Unfinished earliest;
  if (const DeskRecords records(stored, version);
      !records.has_statements && records.counterparties.empty() && records.positions.empty())
    return earliest;
  const auto all = stored.load(version);
  KeptBreaks breaks(stored, version, all->core(), false);
  const auto keep = [&](const Break& open, const LiveBreaks& desk) {
    earliest.date =
        std::min(earliest.date, day_number(open.trade_date.value_or(Date())) - desk.rules().days.count());
    earliest.seq = std::min(earliest.seq, open.seq);
    for (const auto* rows : {&open.ours.rows, &open.theirs.rows})
      earliest.seq = std::min(earliest.seq, rows->empty() ? earliest.seq : std::ranges::min(*rows));
  };
  for (const auto& [seq, open] : breaks.open()) keep(open, breaks.desks[breaks.desk_of(seq)]);
  for (const LiveBreaks& desk : breaks.desks) {
    for (const Break& row : desk.counterparty() ? desk.awaiting() : std::vector<Break>()) keep(row, desk);
  }
  for (const Break& open : position_breaks(stored, version, breaks)) keep(open, breaks.desks.back());
  return earliest;
}

}  // namespace

VacuumPlan::VacuumPlan(Stored& stored, const Core& today, std::int64_t now) : next_(stored.manifest) {
  outcome.deleted = long_set_aside(stored.files, stored.folder, next_, now);
  outcome.oldest_version = next_.oldest_version;
  const std::vector<Manifest::SealedDay>& days = stored.manifest.days;
  const std::int64_t limit = days_ago(now, next_.retention_days);
  const auto kept = std::ranges::find_if(
      days, [&](const auto& day) { return day.sealed_at > limit && day.last > next_.oldest_version; });
  if (kept == days.begin()) return;

  const Unfinished unfinished = earliest_unfinished(stored, today.version());
  const std::int64_t first_date_kept = std::min(limit / kNanosPerDay, unfinished.date);
  std::int64_t highest_floor = std::min(limit, Day(today, next_.sealed_version()).earliest - 1);
  for (auto day = kept; day != days.end(); ++day) highest_floor = std::min(highest_floor, day->earliest - 1);
  const Manifest::SealedDay& newest = *(kept - 1);
  base_ = {Manifest::numbered("base", newest.last), newest.last, newest.last, newest.sealed_at, {}, 0};
  next_.days.clear();
  for (auto day = days.begin(); day != kept; ++day) {
    if (day->is_base()) {
      outcome.set_aside.push_back(day->file);
    } else if (day->horizon.time <= highest_floor && day->horizon.date < first_date_kept &&
               day->last < unfinished.seq) {
      next_.floor.include(day->horizon);
      outcome.set_aside.push_back(day->file);
      forgets_rows_ = true;
    } else {
      next_.days.push_back(*day);
    }
  }
  if (!forgets_rows_) {
    outcome.set_aside.clear();
    return;
  }

  // A base may replace one at the same version, and always leaves fewer days before it.
  base_.file += '-' + std::to_string(next_.days.size());
  base_.horizon = next_.floor;
  next_.days.push_back(base_);
  next_.days.insert(next_.days.end(), kept, days.end());
  outcome.oldest_version = next_.oldest_version = base_.last;
  next_.oldest_rules = DeskRecords(stored, base_.last).lasting_record();
  if (next_.set_aside_days == 0)
    outcome.deleted.insert(outcome.deleted.end(), outcome.set_aside.begin(), outcome.set_aside.end());
}

void VacuumPlan::replace_manifest(Stored& stored) const {
  const auto loaded = stored.load(base_.last);
  Core& core = loaded->core();
  DayFile& closed = *stored.day_files[stored.days_before(base_.last) - 1];
  FrameWriter file(stored.files, stored.folder / base_.file, FileKind::kDay);
  DayContents contents;
  contents.positions = closed.contents().positions;
  contents.closing = closed.contents().closing.copy(closed.file, file);
  core.playback.cut_at(next_.floor.time, keys_in_order(core.daily().keys, {}, [&](KeyId key) {
                         return core.delta().book(key) != nullptr;
                       }));
  contents.at_floor = SavedBooks::write(core, file);
  contents.finish(file);
  write_manifest(stored.files, stored.folder, next_);
}

Vacuumed plan_vacuum(const Path& folder, const StoreOptions& options) {
  Stored stored(file_system(options.files), folder, false);
  take_in(options, stored.manifest);
  return VacuumPlan(stored, stored.load(stored.resolve({}))->core(), time_by(options.clock)).outcome;
}

void delete_set_aside(FileSystem& files, const Path& folder, const Manifest& manifest, std::int64_t now) {
  for (const std::string& name : long_set_aside(files, folder, manifest, now))
    files.remove(folder / kSetAsideName / name);
}

}  // namespace deltamatch
