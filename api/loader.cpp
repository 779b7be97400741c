#include "deltamatch/loader.hpp"

#include "api/internals.hpp"
#include "api/memory_warmer.hpp"
#include "engine/explain.hpp"
#include "engine/queries.hpp"
#include "engine/warnings.hpp"
#include "store/writer.hpp"
#include "system/threads.hpp"

namespace deltamatch {

Executor executor_with(unsigned threads) {
  return [threads](std::size_t count, const std::function<void(std::size_t)>& task) {
    run_tasks(threads, count, task);
  };
}

struct Loader::State {
  std::unique_lock<std::mutex> store_held;
  /// Null for an engine that has no store.
  Writer* writer;
  Core& core;
  MemoryWarmer warmer{};
};

Loader::Loader(Engine& engine) : state_(new State{{}, nullptr, core_of(engine)}) {}
Loader::Loader(Store& store)
    : state_(new State{writer_of(store).hold(), &writer_of(store), writer_of(store).core()}) {}
Loader::~Loader() = default;

const Settings& Loader::settings() const {
  return state_->core.settings();
}
Seq Loader::version() const {
  return state_->core.version();
}
bool Loader::has_doubts() const {
  return !state_->core.ledger().terms.books_with(BookTerms::kMayWarn).empty();
}
void Loader::expect(std::size_t rows) {
  state_->core.expect(rows);
}
void Loader::warm(Rows& rows) {
  state_->warmer.warm(block_of(rows).cold);
}

Receipt Loader::book(Rows& rows) {
  Block& block = block_of(rows);
  Core& core = state_->core;
  Receipt receipt =
      state_->writer != nullptr ? state_->writer->book(block.batch) : core.prepare(block.batch, false);
  if (state_->writer == nullptr) core.apply();
  block.cold.clear();
  core.map_ahead(block.cold);
  return receipt;
}

void Loader::finish(unsigned threads) {
  if (state_->writer != nullptr) state_->writer->sync();
  state_->core.match(executor_with(threads));
  if (state_->writer != nullptr) state_->writer->try_checkpoint();
}

Overview overview_of(const Engine& engine, std::size_t most) {
  const Core& core = core_of(engine);
  const UnmatchedCount unmatched = count_unmatched(core);
  Overview overview{core.version(), unmatched.rows, unmatched.closes, core.pending().size()};
  core.daily().for_each_received(0, std::min<Seq>(most, core.version()), [&](Slot slot) {
    overview.first_rows.push_back(received(core.daily(), slot, 0));
  });
  for (auto edit = core.pending().begin();
       edit != core.pending().end() && overview.first_pending.size() < most; ++edit)
    overview.first_pending.push_back(received(core.daily(), *edit, 0));
  overview.warnings = warnings_of(core, {});
  return overview;
}

Overview overview_of(Store& store, std::size_t most) {
  const auto lock = writer_of(store).hold();
  return overview_of(writer_of(store).engine(), most);
}

}  // namespace deltamatch
