#include "live/live_store.hpp"

#include <fmt/format.h>

#include "net/log.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostRejectsLogged = 10;
constexpr std::size_t kRowsWorthAThread = 200;

void add_own_rejects(std::span<Block> blocks, Receipt& receipt) {
  for (Reject& reject : receipt.rejects) {
    const auto has_line = [&](const Block& block) {
      return !block.added.empty() && reject.file == block.batch.source() && reject.line >= block.first_line &&
             reject.line - block.first_line >= block.added.front().line &&
             reject.line - block.first_line <= block.added.back().line;
    };
    if (const auto block = std::ranges::find_if(blocks, has_line); block != blocks.end())
      reject.text = block->text_on(reject.line);
  }
  for (Block& block : blocks) std::ranges::move(block.rejects, std::back_inserter(receipt.rejects));
  std::ranges::stable_sort(receipt.rejects, {}, &Reject::line);
}

void log_kept(const std::vector<Reject>& rejects) {
  for (const Reject& reject : std::span(rejects).first(std::min(rejects.size(), kMostRejectsLogged)))
    log_warning("rejected: " + to_string(reject));
  if (rejects.size() > kMostRejectsLogged)
    log_warning(fmt::format("and {} more: see the rejects table", rejects.size() - kMostRejectsLogged));
}

}  // namespace

Receipt LiveStore::prepare(Core& core, std::span<Block> blocks, OnReject on_reject) {
  std::vector<Batch*> parts;
  for (Block& block : blocks) parts.push_back(&block.batch);
  Receipt receipt = core.prepare(parts, on_reject == OnReject::kRefuseAll);
  add_own_rejects(blocks, receipt);
  if (on_reject != OnReject::kRefuseAll || receipt.rejects.empty()) return receipt;
  core.discard();
  return {core.version(), 0, 0, std::move(receipt.rejects), {}};
}

LiveStore::LiveStore(const Path& store_folder, StoreOptions options, Metrics& metrics, Stop& stop)
    : writer_(store_folder, std::move(options)),
      folder(store_folder),
      id(writer_.manifest().id),
      metrics_(metrics),
      stop_(stop),
      log_(file_system(nullptr), folder, writer_.manifest().sealed_version(), writer_.engine().version(),
           [this](const Published& batch) {
             activity_.note(
                 {batch.time, batch.version - writer_.manifest().sealed_version(), batch.unmatched});
             return true;
           }),
      publisher_(writer_.core()),
      reloads_counted_(writer_.engine().work().reloads),
      settings_(writer_.manifest().settings) {
  writer_.on_durable = [this] { publish(); };
  reconciler_.rebuild(folder);
  publish();
}

Receipt LiveStore::book_now(std::span<Block> blocks, OnReject on_reject,
                            const std::optional<SourcePosition>& position, bool may_sync) {
  Core& core = writer_.core();
  core.set_partition(has_account ? &has_account : nullptr);
  Receipt receipt = prepare(core, blocks, on_reject);
  if (on_reject == OnReject::kRefuseAll && !receipt.rejects.empty()) return receipt;
  std::vector<Reject> kept = receipt.late_rejects;
  if (on_reject == OnReject::kKeep) kept.insert(kept.end(), receipt.rejects.begin(), receipt.rejects.end());
  writer_.record(position, std::move(kept));
  const auto match_batch = [&] {
    core.match();
    publisher_.break_changes = reconciler_.after_batch(core, false);
    if (core.version() != publisher_.version())
      stage(writer_.commits().back().time, writer_.last_rows_journalled());
  };
  // Matching a large batch takes about as long as its sync, so the two go side by side.
  may_sync&& receipt.accepted >= kRowsWorthAThread ? side_.run([this] { writer_.sync(); }, match_batch)
                                                   : match_batch();
  return receipt;
}

void LiveStore::tell_of(const Receipt& receipt, OnReject on_reject, Clock::time_point began) {
  if (receipt.accepted > 0) metrics_.observe_commit(Clock::now() - began);
  log_kept(receipt.late_rejects);
  if (on_reject == OnReject::kKeep) log_kept(receipt.rejects);
}

Receipt LiveStore::book(std::span<Block> blocks, OnReject on_reject,
                        const std::optional<SourcePosition>& position) {
  Receipt receipt;
  const Clock::time_point began = Clock::now();
  write([&] { receipt = book_now(blocks, on_reject, position, true); });
  tell_of(receipt, on_reject, began);
  return receipt;
}

void LiveStore::book(std::span<StampedBatch> batches) {
  const Clock::time_point began = Clock::now();
  write([&] {
    for (StampedBatch& batch : batches) {
      writer_.advance_time(batch.stamp.time);
      batch.receipt =
          book_now(batch.blocks, OnReject::kKeep, batch.stamp.position, &batch == &batches.back());
    }
  });
  for (const StampedBatch& batch : batches) tell_of(batch.receipt, OnReject::kKeep, began);
}

Seq LiveStore::roll(const std::optional<Stamp>& stamp) {
  Seq version = 0;
  write([&] {
    publish();
    if (stamp) writer_.advance_time(stamp->time);
    version = writer_.roll();
    if (version == publisher_.version()) return;
    stage(writer_.now());
    log_.append(std::exchange(staged_, {}));
    log_.start_day(version);
    activity_.clear();
    reloads_counted_ = 0;
    ++generation_;
    log_info(fmt::format("sealed the day at version {}", version));
  });
  return version;
}

Seq LiveStore::reload(const std::string& account) {
  Seq version = 0;
  write([&] {
    Core& core = writer_.core();
    core.reload(account);
    bool differs = false;
    core.keep_changes().net_unmatched(core.daily(), [&](Seq, const Lot*, const Lot*) { differs = true; });
    // Only a fault in the engine could cause that, and consumers can be told only under a new version.
    if (differs) {
      log_error("reloading " + in_quotes(account) + " changed its unmatched rows");
      writer_.record_other();
      stage(writer_.now());
    }
    core.keep_changes().clear();
    version = core.version();
  });
  return version;
}

std::string LiveStore::adopt(const StoreOptions& options, bool must_fit) {
  std::string refusal;
  write([&] {
    publish();
    try {
      if (!writer_.adopt(options, must_fit)) return;
    } catch (const std::exception& error) {
      if (writer_.has_failed()) throw;
      refusal = error.what();
      return;
    }
    writer_.core().keep_changes();
    reloads_counted_ = writer_.engine().work().reloads;
    ++generation_;
    const std::lock_guard lock(mutex_);
    settings_ = writer_.manifest().settings;
  });
  return refusal;
}

Settings LiveStore::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

Vacuumed LiveStore::vacuum(const std::optional<Stamp>& stamp) {
  Vacuumed outcome;
  write([&] {
    publish();
    if (stamp) writer_.advance_time(stamp->time);
    outcome = writer_.vacuum(stamp ? std::optional(stamp->position) : std::nullopt);
    if (writer_.core().version() == publisher_.version()) return;
    publisher_.break_changes = rebuild_breaks();
    stage(writer_.now());
    reloads_counted_ = writer_.engine().work().reloads;
    ++generation_;
  });
  return outcome;
}

void LiveStore::checkpoint() {
  write([&] {
    publish();
    writer_.try_checkpoint();
  });
}

Positions LiveStore::positions() {
  return writer_.exclusively([&] { return writer_.positions; });
}

void LiveStore::inspect(absl::FunctionRef<void(const Core&)> look) {
  writer_.exclusively([&] { look(writer_.core()); });
}

void LiveStore::stage(std::int64_t time, std::string_view journalled) {
  staged_.push_back(publisher_.take(writer_.core(), time, journalled));
  activity_.note(
      {time, publisher_.version() - writer_.manifest().sealed_version(), publisher_.unmatched().rows});
}

void LiveStore::write(GroupCommit::Step step) {
  try {
    writer_.write(step);
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    if (failure_.empty()) failure_ = error.what();
    stop_.raise();
    throw StoreError(failure_);
  }
}

void LiveStore::publish() {
  writer_.sync();
  log_.append(std::exchange(staged_, {}));
  for (auto* notices : {&writer_.notices, &log_.notices}) {
    for (const std::string& notice : std::exchange(*notices, {})) log_warning(notice);
  }
  const Core& core = writer_.core();
  const Manifest& manifest = writer_.manifest();
  const std::uint64_t reloads = core.delta().work().reloads;
  metrics_.count_reloads(reloads - std::exchange(reloads_counted_, reloads));

  // Only this thread writes the status, so it reads it without the lock.
  Status next{core.version(),
              manifest.sealed_version(),
              manifest.oldest_version,
              publisher_.unmatched(),
              core.pending().size(),
              reconciler_.statements->theirs.pending().size(),
              writer_.rejects(),
              reconciler_.break_count(),
              {},
              status_.attributes,
              generation_};
  const auto first = std::ranges::upper_bound(writer_.commits(), next.sealed_version, {}, &Commit::version);
  if (first != writer_.commits().end()) next.day_began = Time(std::chrono::nanoseconds(first->time));
  if (!next.attributes || next.attributes->size() != core.daily().attributes.size())
    next.attributes = std::make_shared<const std::vector<std::string>>(names_in(core.daily().attributes));
  {
    const std::lock_guard lock(mutex_);
    status_ = std::move(next);
    must_wake_others_ = true;
  }
  advanced_.notify_one();
}

LiveStore::Status LiveStore::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

LiveStore::Status LiveStore::wait_past(Seq version, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  advanced_.wait_until(lock, deadline, [&] { return status_.version > version; });
  const bool wakes_others = std::exchange(must_wake_others_, false);
  Status now = status_;
  lock.unlock();
  if (wakes_others) advanced_.notify_all();
  return now;
}

std::string LiveStore::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

}  // namespace deltamatch
