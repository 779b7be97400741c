#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <vector>

#include "store/format/commit.hpp"
#include "store/format/frames.hpp"
#include "store/format/manifest.hpp"
#include "store/format/row_codec.hpp"

/// The log of today's batches. A frame holds all the batches that shared one sync, so only the last frame can
/// be torn. The `head` file says how far the journal had been acknowledged; it is never synced, so it may
/// lag.
namespace deltamatch {

using TakeBatch = absl::FunctionRef<void(const Commit&, std::span<const SavedRow>)>;

class JournalReader {
 public:
  /// Checks every frame. Beside a writer, it stops where the writer has synced to.
  JournalReader(FileSystem& files, const Path& folder, const Manifest& manifest, bool is_writer);

  /// Throws if the frames that check were followed by damage, and not by a torn end.
  void require_whole() const;
  /// Takes in what a writer has synced since. False if the day has been rolled.
  bool catch_up(FileSystem& files);
  /// Where the first frame starts that has a batch past this version.
  [[nodiscard]] std::uint64_t offset_after(Seq after) const;
  /// The batches of the frames from `offset` on, until one is past `last`.
  void read(std::uint64_t offset, Seq last, TakeBatch take);
  /// The version at which the frames before `offset` end, if a frame ends there.
  [[nodiscard]] std::optional<Seq> version_at(std::uint64_t offset) const;

  FrameReader file;
  std::vector<Commit> commits;
  Seq version;
  /// The end of the last good frame, and of the last known to have been synced.
  std::uint64_t end = kHeaderSize;
  std::uint64_t synced = kHeaderSize;
  /// Set if the end is torn, or acknowledged batches are missing.
  std::string notice;

 private:
  void read_commits();

  Seq sealed_version_;
  bool damaged_ = false;
  std::vector<std::pair<std::uint64_t, Seq>> frame_ends_;
};

/// Throws `Damaged` if the `head` file is there, and garbled.
void check_head(FileSystem& files, const Path& folder);

/// The batches that are to share a frame.
class JournalFrame {
 public:
  /// A batch is its rows, and then `end_batch`.
  void add(const SavedRow& row) { rows_.add(row); }
  void end_batch(const Commit& commit);
  /// A bulk load syncs when it is, which bounds both its memory and what a crash makes it send again.
  [[nodiscard]] bool is_full() const { return frame_.bytes.size() >= std::size_t{4} << 20; }
  [[nodiscard]] std::string_view bytes() const { return frame_.bytes; }
  void clear() { frame_.bytes.clear(); }

  /// The last batch's, packed.
  [[nodiscard]] std::string_view last_rows() const { return batch_.bytes; }
  /// After the last batch.
  Seq version = 0;

 private:
  RowEncoder rows_;
  Encoder batch_;
  Encoder frame_;
};

class JournalWriter {
 public:
  /// Makes an empty journal for the manifest, which need not be written yet.
  static void create(FileSystem& files, const Path& folder, const Manifest& manifest);

  /// Goes on from what `found` read: a torn end is set aside and cut off.
  JournalWriter(FileSystem& files, const Path& folder, const Manifest& manifest, JournalReader& found,
                std::int64_t now);

  /// Writes `next`, and starts it again.
  void sync();
  [[nodiscard]] std::uint64_t size() const { return size_; }

  JournalFrame next;

 private:
  void write_head();

  std::unique_ptr<File> file_;
  std::unique_ptr<File> head_;
  Seq sealed_version_;
  std::uint64_t size_;
};

/// Where a file goes that is no longer needed, and that only a vacuum deletes.
Path set_aside_path(FileSystem& files, const Path& folder, std::string_view name, std::int64_t now);

}  // namespace deltamatch
