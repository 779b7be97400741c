#include "python/native/loading.hpp"

#include "api/internals.hpp"
#include "python/native/frame_reader.hpp"
#include "replay/row_counts.hpp"
#include "system/threads.hpp"

namespace deltamatch::bindings {
namespace {

ReplaySummary replay_frame(Loader& loader, const NamedSource& source, const Reading& reading,
                           unsigned threads, const Interruption& interruption) try {
  const Frame& frame = *source.frame;
  if (frame.size() == 0) return {};
  FrameReader reader(source.name, frame, reading, loader.settings(),
                     source.is_part ? FrameReader::Extent::kPart : FrameReader::Extent::kWhole, interruption);
  const ReplayOptions no_progress;
  RowCounts counts(loader.version() + 1, no_progress);
  std::vector<Rows> slots(Pipeline::slots_for(threads));
  loader.expect(frame.size());
  const Pipeline stages{[&](std::size_t slot) { return reader.next(block_of(slots[slot])); },
                        [&](std::size_t slot) {
                          loader.warm(slots[slot]);
                          reader.parse(block_of(slots[slot]));
                        },
                        [&](std::size_t slot) {
                          Rows& rows = slots[slot];
                          interruption.check();
                          reader.finish(block_of(rows));
                          counts.count_read(rows);
                          Receipt receipt = loader.book(rows);
                          for (Reject& reject : std::exchange(receipt.rejects, {}))
                            rows.rejects().push_back(std::move(reject));
                          for (Reject& reject : rows.rejects())
                            reject.text = legible(frame.text_of(reject.line - 1));
                          counts.count_booked(rows, std::move(receipt));
                          counts.end_run(rows);
                        }};
  stages.run(threads);
  ReplaySummary summary = counts.take_summary();
  summary.notes.insert(summary.notes.begin(), reader.notes().begin(), reader.notes().end());
  return summary;
} catch (const InputError& error) {
  throw InputError(printable(source.name) + ": " + error.what());
}

}  // namespace

ReplaySummary load(Loader& loader, const NamedSource& source, const Reading& reading, unsigned threads,
                   const Interruption& interruption) {
  const auto check = [&](std::uint64_t /*rows*/, double /*share*/) { interruption.check(); };
  ReplaySummary summary;
  try {
    summary = source.frame != nullptr
                  ? replay_frame(loader, source, reading, thread_count(threads), interruption)
                  : replay(loader, {source.name}, reading, {.threads = threads, .progress = check});
  } catch (const StoreError&) {
    throw;
  } catch (...) {
    // What was booked before the fault must show in the tables.
    loader.finish(threads);
    throw;
  }
  loader.finish(threads);
  return summary;
}

}  // namespace deltamatch::bindings
