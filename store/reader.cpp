#include "store/reader.hpp"

#include "engine/explain.hpp"
#include "engine/queries.hpp"
#include "engine/warnings.hpp"
#include "store/format/published.hpp"

namespace deltamatch {
void recall_for_table(Core& core, std::string_view table, const Filter& filter) {
  if (table == "matches") core.playback.recall_books(books_in_order(core, filter));
  if (table == "daily") core.playback.recall_rows();
  if (table == "warnings") recall_for_warnings(core);
}

void Reader::move_to(const When& when) {
  const Seq wanted = stored.resolve(when);
  // An engine that was cut at a trade time can only be read.
  const bool can_go_on = !until_ || (wanted == version && when.until == until_);
  auto loaded = std::move(loaded_);
  if (loaded && can_go_on && stored.advance(*loaded, wanted)) loaded_ = std::move(loaded);
  version = wanted;
  until_ = when.until;
}

std::vector<Break> Reader::breaks() {
  return DeskRecords(stored, version).has_statements ? kept_breaks()->in_table_order() : std::vector<Break>();
}

Core& Reader::with_rows_after(Seq since) {
  Core& core = with_rows();
  for (std::size_t day = 0; day < loaded_->days; ++day) {
    if (const Manifest::SealedDay& sealed = stored.manifest.days[day];
        sealed.last > since && !sealed.is_base())
      core.playback.recall_day(day);
  }
  return core;
}

std::string Reader::publish_up_to(Seq later, bool with_breaks) {
  const std::vector<Break> breaks_before = with_breaks ? breaks() : std::vector<Break>();
  if (loaded_ && loaded_->days != stored.days_before(version)) loaded_.reset();
  Core& core = with_rows();
  auto loaded = std::move(loaded_);
  Publisher publisher(core);
  if (!stored.advance(*loaded, later))
    throw StoreError("version " + std::to_string(later) + " cannot be matched");
  loaded_ = std::move(loaded);
  version = later;
  if (with_breaks) publisher.break_changes = changes_between(breaks_before, breaks());
  std::string published = publisher.take(core, 0);
  core.announcer.stop_keeping_changes();
  return published;
}

Core& Reader::with_rows() {
  if (!loaded_ || loaded_->from_checkpoint) loaded_ = stored.load(version);
  return loaded_->core();
}

Engine& Reader::engine_for(std::string_view table, const Filter& filter) {
  if (table == "matches" || table == "daily" || table == "warnings" || until_ ||
      (!loaded_ && version != stored.journal->version))
    with_rows();
  if (!loaded_) loaded_ = stored.load_books();
  Core& core = loaded_->core();
  if (until_) core.playback.cut_at(until_->time_since_epoch().count(), books_in_order(core, filter));
  recall_for_table(core, table, filter);
  return loaded_->engine;
}

Core& Reader::with_matches_of(Ranges::Range dates, const Filter& filter) {
  if (until_) return core_of(engine_for("matches", filter));
  Core& core = with_rows();
  Place from{std::numeric_limits<std::int64_t>::max(), 0};
  for (const Manifest::SealedDay& day : std::span(stored.manifest.days).first(loaded_->days)) {
    if (day.covered().dates.overlaps(dates.first, dates.last))
      from = std::min(from, day.is_base() ? Place() : Place{day.earliest, 0});
  }
  core.playback.recall_books(books_in_order(core, filter), from);
  return core;
}

std::vector<Lineage> Reader::explain(std::string_view id) {
  if (until_) engine_for("unmatched", {});
  return lineages_of(with_rows(), id);
}

Reader& reader_of(const Snapshot& snapshot) {
  return *snapshot.reader_;
}

Snapshot::Snapshot(const Path& folder, const When& when, FileSystem* files)
    : reader_(std::make_unique<Reader>(file_system(files), folder, when)) {}
Snapshot::Snapshot(Snapshot&& other) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&& other) noexcept = default;
Snapshot::~Snapshot() = default;

std::vector<Trade> Snapshot::unmatched(const Filter& filter) const {
  return reader_->engine_for("unmatched", filter).unmatched(filter);
}

std::vector<Match> Snapshot::matches(const Filter& filter) const {
  return reader_->engine_for("matches", filter).matches(filter);
}

std::vector<Position> Snapshot::positions(const Filter& filter) const {
  return reader_->engine_for("positions", filter).positions(filter);
}

std::vector<Trade> Snapshot::daily(const Filter& filter) const {
  return reader_->engine_for("daily", filter).daily(filter);
}

std::vector<Trade> Snapshot::pending(const Filter& filter) const {
  return reader_->engine_for("pending", filter).pending(filter);
}

std::vector<Warning> Snapshot::warnings(const Filter& filter) const {
  return reader_->engine_for("warnings", filter).warnings(filter);
}

std::vector<Lineage> Snapshot::explain(std::string_view id) const {
  return reader_->explain(trim(id));
}

const Engine& Snapshot::history() const {
  Engine& engine = reader_->engine_for("daily", {});
  // What an event did is known only to its books.
  recall_for_warnings(core_of(engine));
  return engine;
}

Seq Snapshot::version() const {
  return reader_->version;
}

const std::vector<std::string>& Snapshot::notices() const {
  return reader_->stored.notices;
}

}  // namespace deltamatch
