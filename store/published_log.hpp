#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "store/format/frames.hpp"
#include "store/format/published.hpp"

namespace deltamatch {

/// The batches as consumers were told of them, a file for each day. It follows from the journal, so it is
/// never synced, and it may have gaps: where power was lost, a write failed, or `replay` did the writing.
///
/// One thread at a time appends, and any number read.
class PublishedLog {
 public:
  /// Returns whether to go on.
  using Take = absl::FunctionRef<bool(const Published&)>;

  /// Cuts off what is damaged or later than `version`, and shows `found` the rest of today's.
  PublishedLog(FileSystem& files, Path folder, Seq sealed_version, Seq version, Take found);

  void append(std::vector<std::string> batches);
  void start_day(Seq sealed_version);

  /// Shows `take` the batches that lead on from `after` without a gap, up to version `last`. If there are
  /// none, returns the version at which the gap ends, or `last` if it lasts to the end of its day.
  std::optional<Seq> read(Seq after, Seq last, Take take);

  /// Whether the batch after this version is in memory.
  [[nodiscard]] bool is_recent(Seq after);

  /// The writes that failed, for the thread that appends to take.
  std::vector<std::string> notices;

 private:
  /// Where some batch starts, about every 64 KiB.
  struct Mark {
    Seq after;
    std::uint64_t offset;
  };
  using Marks = std::vector<Mark>;

  struct Recent {
    Seq after;
    std::shared_ptr<const std::string> bytes;
  };

  /// After a failure the rest of the day is not written.
  void try_writing(absl::FunctionRef<void()> write);
  static void mark(Marks& marks, Seq after, std::uint64_t offset);
  [[nodiscard]] Path path_of(Seq day) const;
  /// Returns the offset of the batch that `take` refused, or of the end of those that check.
  std::uint64_t scan(Seq day, std::uint64_t offset,
                     absl::FunctionRef<bool(const Published&, std::uint64_t)> take);
  [[nodiscard]] std::vector<Recent> recent_after(Seq after);
  std::uint64_t offset_near(Seq day, Seq after);

  FileSystem& files_;
  const Path folder_;
  /// Null after a failure.
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;

  std::mutex mutex_;
  /// By the version after which each starts. An earlier day's marks are made when it is first read.
  std::map<Seq, std::optional<Marks>> days_;
  /// Spares the consumers that keep up a read of the file.
  std::deque<Recent> recent_;
  std::size_t recent_bytes_ = 0;
};

/// Throws `Damaged` if this file of changes is. With `is_growing`, its last frame may be half written.
void check_published(FileSystem& files, const Path& path, bool is_growing);

}  // namespace deltamatch
