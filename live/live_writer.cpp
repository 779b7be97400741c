#include "live/live_writer.hpp"

#include <ranges>

#include "tables/trade_rows.hpp"

namespace deltamatch {

LiveWriter::LiveWriter(const Path& store_folder, StoreOptions options, LiveObserver observer)
    : store(store_folder, std::move(options)),
      folder(store_folder),
      id(store.manifest().id),
      log(file_system(nullptr), folder, store.manifest().sealed_version(), store.engine().version(),
          [this](const Published& batch) {
            activity.note(
                {time_from(batch.time), batch.version - store.manifest().sealed_version(), batch.unmatched});
            return true;
          }),
      reconciler(store, folder),
      observer_(std::move(observer)),
      publisher_(store.core()),
      day_after_(store.manifest().sealed_version()) {
  store.on_durable = [this] { publish(); };
  take_new_engine();
  publish();
}

void LiveWriter::write(GroupCommit::Step step) {
  try {
    store.write(step);
  } catch (const std::exception& error) {
    board.post_failure(error.what());
    if (observer_.failed) observer_.failed();
    throw StoreError(board.failure());
  }
}

void LiveWriter::stage(std::int64_t time, std::vector<BreakChange> breaks, std::string_view journalled) {
  publisher_.break_changes = std::move(breaks);
  staged_.push_back(publisher_.take(store.core(), time, journalled));
  activity.note({time_from(time), publisher_.version() - day_after_, publisher_.unmatched().rows});
}

void LiveWriter::stage_roll() {
  stage(store.now());
  log.append(std::exchange(staged_, {}));
  log.start_day(day_after_ = publisher_.version());
  activity.clear();
  reconciler.after_roll();
}

std::pair<std::vector<Break>, Seq> LiveWriter::open_breaks() {
  auto lock = store.hold();
  std::pair open(std::vector<Break>(), publisher_.version());
  if (reconciler.kept)
    std::ranges::copy(reconciler.kept->open() | std::views::values, std::back_inserter(open.first));
  lock.unlock();
  sort_for_table(open.first);
  return open;
}

void LiveWriter::take_new_engine() {
  store.core().announcer.keep_changes();
  reloads_counted_ = store.engine().work().reloads;
  posted_.settings = std::make_shared<const Settings>(store.manifest().settings);
  ++posted_.generation;
}

void LiveWriter::publish() {
  store.sync();
  log.append(std::exchange(staged_, {}));
  const Core& core = store.core();
  const Manifest& manifest = store.manifest();
  const std::uint64_t reloads = core.delta().work().reloads;
  const auto first =
      std::ranges::upper_bound(store.commits(), manifest.sealed_version(), {}, &Commit::version);
  static_cast<LiveStatus&>(posted_) = {
      .version = core.version(),
      .sealed_version = manifest.sealed_version(),
      .oldest_version = manifest.oldest_version,
      .unmatched = publisher_.unmatched().rows,
      .unmatched_closes = publisher_.unmatched().closes,
      .pending = core.pending().size(),
      .statements_pending = reconciler.their_pending_edits(),
      .rejects = store.rejects(),
      .breaks = reconciler.kept ? reconciler.kept->open().size() : 0,
      .reloads = posted_.reloads + reloads - std::exchange(reloads_counted_, reloads),
      .day_began = first == store.commits().end() ? std::nullopt : std::optional(time_from(first->time))};
  if (!posted_.attributes || posted_.attributes->size() != core.daily().attributes.size())
    posted_.attributes = std::make_shared<const std::vector<std::string>>(names_in(core.daily().attributes));
  board.post(posted_);
  if (observer_.published) observer_.published();
  for (auto* notices : {&store.notices, &log.notices}) {
    for (const std::string& notice : std::exchange(*notices, {})) {
      if (observer_.warned) observer_.warned(notice);
    }
  }
}

}  // namespace deltamatch
