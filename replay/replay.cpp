#include "deltamatch/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core.hpp"
#include "feeds/files/trade_file.hpp"
#include "replay/memory_warmer.hpp"
#include "replay/threads.hpp"
#include "store/writer.hpp"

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
        first_seq_(core.version() + 1) {}

  ReplaySummary run(const std::vector<std::string>& files) {
    try {
      for (const std::string& file : files) load(file);
    } catch (const StoreError&) {
      throw;
    } catch (...) {
      // What was booked before the fault must show in the tables.
      settle();
      throw;
    }
    settle();
    return take_summary();
  }

 private:
  void load(const std::string& path) {
    const std::string name = path == "-" ? "(standard input)" : path;
    try {
      load(name, *open_file(path));
    } catch (const InputError& error) {
      throw InputError(printable(name) + ": " + error.what());
    }
  }

  void settle() {
    const Executor executor = [&](std::size_t count, const std::function<void(std::size_t)>& task) {
      run_tasks(threads_, count, task);
    };
    if (writer_ == nullptr) return core_.settle(executor);
    writer_->commit(executor);
    writer_->checkpoint();
  }

  ReplaySummary take_summary() {
    if (foreign_fees_ > 0) {
      summary_.notes.push_back(fmt::format(
          "fees in another currency are left out of P&L, and kept as foreign_fee, on {} of the rows",
          foreign_fees_));
    }
    return std::move(summary_);
  }

  void load(const std::string& name, FileBytes& bytes) {
    TradeFile file(name, bytes, options_.read, core_.settings());
    for (const std::string& note : file.notes()) {
      if (std::ranges::find(summary_.notes, note) == summary_.notes.end()) summary_.notes.push_back(note);
    }
    if (file.title_lines() > 0) count_skipped("title", file.title_lines());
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
                            report_progress(bytes);
                          }};
    stages.run(threads_);
  }

  void expect_rows(Block& first, std::uint64_t file_size) {
    if (first.text.size() > 0) core_.expect(first.batch.rows().size() * file_size / first.text.size());
  }

  void report_progress(const FileBytes& bytes) const {
    if (!options_.progress) return;
    options_.progress(
        summary_.read,
        bytes.size() == 0 ? 0 : static_cast<double>(bytes.position()) / static_cast<double>(bytes.size()));
  }

  void count_skipped(const std::string& reason, std::uint64_t count) {
    summary_.skipped[reason] += count;
    summary_.read += count;
  }

  void book(Block& block) {
    summary_.read += block.batch.rows().size() + block.rejects.size();
    for (const auto& [reason, count] : block.skipped) count_skipped(reason, count);
    foreign_fees_ += block.foreign_fees;

    Receipt receipt = writer_ != nullptr ? writer_->book(block.batch) : core_.prepare(block.batch, false);
    if (writer_ == nullptr) core_.apply();
    summary_.accepted += receipt.accepted;
    summary_.duplicates += receipt.duplicates;
    for (Reject& reject : receipt.rejects) {
      reject.text = block.text_on(reject.line);
      block.rejects.push_back(std::move(reject));
    }
    std::ranges::stable_sort(block.rejects, {}, &Reject::line);
    std::ranges::move(block.rejects, std::back_inserter(summary_.rejects));
    for (Reject& reject : receipt.late_rejects) {
      summary_.accepted -= static_cast<std::uint64_t>(reject.seq >= first_seq_);
      summary_.rejects.push_back(std::move(reject));
    }
  }

  Core& core_;
  Writer* writer_;
  const ReplayOptions& options_;
  unsigned threads_;
  Seq first_seq_;
  std::vector<Block> blocks_{Pipeline::slots_for(threads_)};
  std::vector<ColdMemory> cold_{blocks_.size()};
  MemoryWarmer warmer_;
  ReplaySummary summary_;
  std::uint64_t foreign_fees_ = 0;
};

}  // namespace

ReplaySummary replay(Engine& engine, const std::vector<std::string>& files, const ReplayOptions& options) {
  return Replay(core_of(engine), nullptr, options).run(files);
}

ReplaySummary replay(Store& store, const std::vector<std::string>& files, const ReplayOptions& options) {
  Writer& writer = writer_of(store);
  return writer.exclusively([&] { return Replay(writer.core(), &writer, options).run(files); });
}

}  // namespace deltamatch
