#include "deltamatch/replay.hpp"

#include "api/memory_warmer.hpp"
#include "engine/core.hpp"
#include "replay/book_only.hpp"
#include "replay/row_counts.hpp"
#include "store/writer.hpp"
#include "system/threads.hpp"

namespace deltamatch {
namespace {

class Replay {
 public:
  /// `writer` is the store whose engine `core` is, or null.
  Replay(Core& core, Writer* writer, const ReplayOptions& options)
      : core_(core),
        writer_(writer),
        options_(options),
        threads_(thread_count(options.threads)),
        counts_(core.version() + 1, options) {}

  ReplaySummary book_only(const std::vector<std::string>& files, const Reading& reading) {
    for_each_file(files, reading, core_.settings(),
                  [&](TradeFile& file, FileBytes& bytes) { load(file, bytes); });
    return counts_.take_summary();
  }

  ReplaySummary run(const std::vector<std::string>& files) {
    try {
      for_each_file(files, Reading(options_.read), core_.settings(),
                    [&](TradeFile& file, FileBytes& bytes) { load(file, bytes); });
    } catch (const StoreError&) {
      throw;
    } catch (...) {
      // What was booked before the fault must show in the tables.
      match();
      throw;
    }
    match();
    return counts_.take_summary();
  }

 private:
  void match() {
    const Executor executor = [&](std::size_t count, const std::function<void(std::size_t)>& task) {
      run_tasks(threads_, count, task);
    };
    if (writer_ == nullptr) return core_.match(executor);
    writer_->commit(executor);
    writer_->try_checkpoint();
  }

  void load(TradeFile& file, FileBytes& bytes) {
    counts_.count_start(file);
    bool first = true;
    const Pipeline stages{[&](std::size_t slot) { return file.next(blocks_[slot]); },
                          [&](std::size_t slot) {
                            warmer_.warm(cold_[slot]);
                            file.parse(blocks_[slot]);
                          },
                          [&](std::size_t slot) {
                            Block& block = blocks_[slot];
                            if (std::exchange(first, false)) expect_rows(block, bytes.size());
                            file.finish(block);
                            book(block);
                            core_.map_ahead(cold_[slot]);
                            counts_.end_block(block, bytes);
                          }};
    stages.run(threads_);
  }

  void expect_rows(Block& first, std::uint64_t file_size) {
    if (first.text.size() > 0) core_.expect(first.batch.rows().size() * file_size / first.text.size());
  }

  void book(Block& block) {
    counts_.count_read(block);
    counts_.count_booked(block,
                         writer_ != nullptr ? writer_->book(block.batch) : core_.prepare(block.batch, false));
    if (writer_ == nullptr) core_.apply();
  }

  Core& core_;
  Writer* writer_;
  const ReplayOptions& options_;
  unsigned threads_;
  RowCounts counts_;
  std::vector<Block> blocks_{Pipeline::slots_for(threads_)};
  std::vector<ColdMemory> cold_{blocks_.size()};
  MemoryWarmer warmer_;
};

}  // namespace

ReplaySummary replay(Engine& engine, const std::vector<std::string>& files, const ReplayOptions& options) {
  return Replay(core_of(engine), nullptr, options).run(files);
}

ReplaySummary book_only(Core& core, const std::string& file, const Reading& reading, unsigned threads) {
  const ReplayOptions options{.threads = threads};
  return Replay(core, nullptr, options).book_only({file}, reading);
}

ReplaySummary replay(Store& store, const std::vector<std::string>& files, const ReplayOptions& options) {
  Writer& writer = writer_of(store);
  return writer.exclusively([&] { return Replay(writer.core(), &writer, options).run(files); });
}

}  // namespace deltamatch
