#include "deltamatch/replay.hpp"

#include <utility>

#include "replay/row_counts.hpp"
#include "system/threads.hpp"

namespace deltamatch {
namespace {

template <class Target>
ReplaySummary replay_and_finish(Target& target, const std::vector<std::string>& files,
                                const ReplayOptions& options) {
  Loader loader(target);
  ReplaySummary summary;
  try {
    summary = replay(loader, files, Reading(options.read), options);
  } catch (const StoreError&) {
    throw;
  } catch (...) {
    // What was booked before the fault must show in the tables.
    loader.finish(options.threads);
    throw;
  }
  loader.finish(options.threads);
  return summary;
}

}  // namespace

ReplaySummary replay(Loader& loader, const std::vector<std::string>& files, const Reading& reading,
                     const ReplayOptions& options) {
  const unsigned threads = thread_count(options.threads);
  RowCounts counts(loader.version() + 1, options);
  std::vector<Rows> slots(Pipeline::slots_for(threads));
  for_each_file(files, reading, loader.settings(), [&](RowReader& file, FileBytes& bytes) {
    counts.count_start(file);
    bool is_first = true;
    const Pipeline stages{[&](std::size_t slot) { return file.next(slots[slot]); },
                          [&](std::size_t slot) {
                            loader.warm(slots[slot]);
                            file.parse(slots[slot]);
                          },
                          [&](std::size_t slot) {
                            Rows& rows = slots[slot];
                            if (std::exchange(is_first, false) && rows.text_size() > 0)
                              loader.expect(rows.size() * bytes.size() / rows.text_size());
                            file.finish(rows);
                            counts.count_read(rows);
                            counts.count_booked(rows, loader.book(rows));
                            counts.end_run(rows, bytes);
                          }};
    stages.run(threads);
  });
  return counts.take_summary();
}

ReplaySummary replay(Engine& engine, const std::vector<std::string>& files, const ReplayOptions& options) {
  return replay_and_finish(engine, files, options);
}

ReplaySummary replay(Store& store, const std::vector<std::string>& files, const ReplayOptions& options) {
  return replay_and_finish(store, files, options);
}

}  // namespace deltamatch
