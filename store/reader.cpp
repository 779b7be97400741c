#include "store/reader.hpp"

#include <absl/container/btree_map.h>

#include "engine/queries.hpp"
#include "store/format/published.hpp"

namespace deltamatch {
namespace {

Lineage::Received received(const DailyTable& daily, Slot slot, Seq since) {
  const Row& row = daily[slot];
  return {to_trade(row.seq, daily.view(slot), daily.attributes), daily.sources[row.source], row.line, since};
}

/// By `seq`. A trade that was vacuumed is still found by its open lot.
absl::btree_map<Seq, Slot> trades_named(const Core& core, std::string_view id) {
  const DailyTable& daily = core.daily();
  absl::btree_map<Seq, Slot> found;
  for (Slot slot = 0; slot < daily.slots(); ++slot) {
    const bool waits_for_it =
        is_edit(daily[slot].action) && core.pending().contains(slot) && daily.view(slot).target() == id;
    const bool has_name = daily[slot].id() == id || (daily[slot].extended && daily.view(slot).alias == id);
    if (!has_name && !waits_for_it) continue;
    const Slot first = core.ledger().lineages.trade_of(daily.slot_of(daily[slot].seq).value_or(slot));
    found.emplace(daily[first].seq, first);
  }
  return found;
}

void add_matching(Core& core, Slot state, Lineage& lineage) {
  const DailyTable& daily = core.daily();
  const Row& row = daily[state];
  std::vector<KeyId> books;
  daily.keys.for_each_in(daily.keys.holding(row.key), [&](KeyId key) {
    if (core.delta().book(key) != nullptr && (row.action != Action::kNew || key == row.key))
      books.push_back(key);
  });
  std::ranges::sort(books, {}, [&](KeyId key) { return daily.keys[key]; });
  core.recall_books(books);
  for (const KeyId key : books) {
    const Book& book = *core.delta().book(key);
    book.for_each_match(daily, [&](const Pairing& match) {
      if (daily[match.open].seq == row.seq || daily[match.close].seq == row.seq)
        lineage.matches.push_back(to_match(daily, daily.keys[key], match));
    });
    for (const Lot& lot : book.state(daily).lots) {
      if (daily[lot.slot].seq == row.seq)
        lineage.unmatched = to_trade(row.seq, unmatched_view(lot, daily), daily.attributes);
    }
  }
}

}  // namespace

void recall_for_table(Core& core, std::string_view table, const Filter& filter) {
  if (table == "matches") core.recall_books(books_in_order(core, filter));
  if (table == "daily") core.recall_rows();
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

std::vector<Finding> Reader::breaks() {
  const Statements other(stored, version);
  return other.has_rows ? other.breaks(core_of(engine_for("daily", {}))) : std::vector<Finding>();
}

std::string Reader::publish_up_to(Seq later, bool with_breaks) {
  const std::vector<Finding> breaks_before = with_breaks ? breaks() : std::vector<Finding>();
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
  core.stop_keeping_changes();
  return published;
}

Core& Reader::with_rows() {
  if (!loaded_ || loaded_->from_checkpoint) loaded_ = stored.load(version);
  return loaded_->core();
}

Engine& Reader::engine_for(std::string_view table, const Filter& filter) {
  if (table == "matches" || table == "daily" || until_ || (!loaded_ && version != stored.journal->version))
    with_rows();
  if (!loaded_) loaded_ = stored.load_books();
  Core& core = loaded_->core();
  if (until_) core.cut_at(until_->time_since_epoch().count(), books_in_order(core, filter));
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
  core.recall_books(books_in_order(core, filter), from);
  return core;
}

std::vector<Lineage> Reader::explain(std::string_view id) {
  if (until_) engine_for("unmatched", {});
  Core& core = with_rows();
  core.recall_name(id);
  std::vector<Lineage> all;
  for (const auto& [seq, first] : trades_named(core, id)) {
    Lineage& lineage = all.emplace_back();
    const bool is_trade = !is_edit(core.daily()[first].action);
    lineage.first = received(core.daily(), first, is_trade ? seq : 0);
    lineage.pending = core.pending().contains(first);
    for (const auto& bound : core.ledger().lineages.edits(first))
      lineage.edits.push_back(received(core.daily(), bound.edit, bound.since));
    if (is_trade) add_matching(core, core.ledger().lineages.standing(first).state, lineage);
  }
  return all;
}

Reader& reader_of(Snapshot& snapshot) {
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

std::vector<Lineage> Snapshot::explain(std::string_view id) const {
  return reader_->explain(trim(id));
}

Seq Snapshot::version() const {
  return reader_->version;
}

const std::vector<std::string>& Snapshot::notices() const {
  return reader_->stored.notices;
}

}  // namespace deltamatch
