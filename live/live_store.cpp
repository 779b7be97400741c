// Opening a live store, looking after it, and asking how it stands.
#include "live/live_writer.hpp"

namespace deltamatch {

LiveStore::LiveStore(const Path& folder, StoreOptions options, LiveObserver observer)
    : writer_(std::make_unique<LiveWriter>(folder, std::move(options), std::move(observer))) {}
LiveStore::~LiveStore() = default;

Seq LiveStore::roll(std::optional<Time> time) {
  LiveWriter& live = *writer_;
  Writer& store = live.store;
  const std::lock_guard lock(live.upkeep);
  Seq version = 0;
  std::optional<DayRoll> under_way;
  live.write([&] {
    live.publish();
    // A roll in steps that a crash cuts short has used up a version, which would set a worker apart from its
    // twin.
    if (time) {
      store.advance_time(*time);
      store.roll();
    } else {
      under_way = store.begin_roll();
    }
    version = store.core().version();
    if (!live.has_unstaged()) return;
    if (time) live.take_new_engine();
    live.stage_roll();
  });
  if (!under_way) return version;
  std::exception_ptr failure;
  try {
    store.seal(*under_way);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  live.write([&] {
    if (failure) std::rethrow_exception(failure);
    live.publish();
    store.finish_roll(*under_way);
    live.take_new_engine();
  });
  return version;
}

Seq LiveStore::reload(const std::string& account) {
  LiveWriter& live = *writer_;
  Seq version = 0;
  live.write([&] {
    Core& core = live.store.core();
    core.reload(account);
    ChangeLog& changes = core.announcer.keep_changes();
    bool differs = false;
    changes.net_unmatched(core.daily(), [&](Seq, const Lot*, const Lot*) { differs = true; });
    // Only a fault in the engine could cause that, and consumers can be told only under a new version.
    if (differs) {
      live.store.notices.push_back("reloading " + in_quotes(account) + " changed its unmatched rows");
      live.store.record_other();
      live.stage(live.store.now());
    }
    changes.clear();
    version = core.version();
  });
  return version;
}

Vacuumed LiveStore::vacuum(std::optional<Time> time, const std::optional<SourcePosition>& position) {
  LiveWriter& live = *writer_;
  const std::lock_guard lock(live.upkeep);
  Vacuumed outcome;
  live.write([&] {
    live.publish();
    if (time) live.store.advance_time(*time);
    outcome = live.store.vacuum(position);
    if (!live.has_unstaged()) return;
    live.take_new_engine();
    live.stage(live.store.now(), live.reconciler.after_vacuum());
  });
  return outcome;
}

void LiveStore::checkpoint() {
  writer_->write([&] {
    writer_->publish();
    writer_->store.try_checkpoint();
  });
}

std::string LiveStore::adopt(const StoreOptions& options, bool must_fit) {
  LiveWriter& live = *writer_;
  const std::lock_guard lock(live.upkeep);
  std::string refusal;
  live.write([&] {
    live.publish();
    try {
      if (live.store.adopt(options, must_fit)) live.take_new_engine();
    } catch (const std::exception& error) {
      if (live.store.has_failed()) throw;
      refusal = error.what();
    }
  });
  return refusal;
}

const Path& LiveStore::folder() const {
  return writer_->folder;
}
const std::string& LiveStore::id() const {
  return writer_->id;
}
LiveStatus LiveStore::status() const {
  return writer_->board.read();
}
Settings LiveStore::settings() const {
  return *writer_->board.read().settings;
}
std::vector<Sample> LiveStore::activity() const {
  return writer_->activity.samples();
}
std::string LiveStore::failure() const {
  return writer_->board.failure();
}

SourcePositions LiveStore::positions() const {
  const auto lock = writer_->store.hold();
  return writer_->store.positions;
}

}  // namespace deltamatch
