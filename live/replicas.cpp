#include "live/replicas.hpp"

namespace deltamatch {

const Table& Replicas::Replica::table(std::string_view name, const Filter& filter) {
  const std::tuple key(std::string(name), filter.account, filter.symbol);
  // Rejects come without a new version.
  if (!table_ || table_key_ != key || name == "rejects") {
    table_.reset();
    table_ = table_of(*reader_, name, filter);
    table_key_ = key;
  }
  return *table_;
}

void Replicas::move(Replica& replica, const When& when) {
  const StatusBoard::Posted status = live_.board.read();
  FileSystem& files = file_system(nullptr);
  replica.last_used_ = Clock::now();
  Reader* reader = replica.reader_.get();
  if (reader == nullptr || replica.generation_ != status.generation ||
      !reader->stored.journal->catch_up(files)) {
    replica.table_.reset();
    replica.reader_.reset();
    replica.reader_ = std::make_unique<Reader>(files, live_.folder, When());
    replica.generation_ = status.generation;
    reader = replica.reader_.get();
  }
  // The journal may be a moment ahead of what consumers can be told.
  const Seq published = live_.board.read().version;
  const Seq version = std::min(reader->stored.resolve(when), std::max(published, when.version.value_or(0)));
  if (!reader->stays(version, when.until)) replica.table_.reset();
  reader->move_to({version, {}, when.until});
}

void Replicas::read(When when, bool all_history, absl::FunctionRef<void(Replica&)> use) {
  const StatusBoard::Posted status = live_.board.read();
  if (when.version) require_kept(*when.version, status.oldest_version, status.version);
  Replica* replica = &present_;
  std::unique_lock<std::mutex> lock;
  const bool needs_sealed_days = all_history && status.sealed_version > 0;
  if (!when.as_of && !when.until && !needs_sealed_days &&
      when.version.value_or(status.version) >= status.sealed_version) {
    lock = std::unique_lock(present_.mutex_);
    if (when.version && present_.reader_ && *when.version < present_.reader_->version) lock.unlock();
  }
  if (!lock) {
    replica = &past_;
    lock = std::unique_lock(past_.mutex_);
  }
  try {
    move(*replica, when);
    use(*replica);
  } catch (const NoSuchVersion&) {
    throw;
  } catch (const Forgotten&) {
    throw;
  } catch (const StoreError&) {
    // An engine that failed to read is of no more use.
    replica->table_.reset();
    replica->reader_.reset();
    throw;
  }
}

void Replicas::release_idle() {
  for (const auto& [replica, minutes] : {std::pair(&present_, 10), std::pair(&past_, 1)}) {
    const std::unique_lock lock(replica->mutex_, std::try_to_lock);
    if (!lock || Clock::now() - replica->last_used_ < std::chrono::minutes(minutes)) continue;
    replica->table_.reset();
    replica->reader_.reset();
  }
}

}  // namespace deltamatch
