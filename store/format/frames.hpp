#pragma once

#include <optional>
#include <string>

#include "deltamatch/store.hpp"
#include "store/file_system.hpp"

/// Every file of a store is a header and then checksummed frames.
namespace deltamatch {

/// What is written. It only adds to the versions before it, so one reader takes them all.
constexpr std::uint32_t kFormatVersion = 2;
constexpr std::uint64_t kHeaderSize = 16;
/// A frame's length and that length's checksum, before the payload, and the payload's checksum after it.
constexpr std::uint64_t kFrameLead = 16;
constexpr std::uint64_t kFrameOverhead = kFrameLead + 8;

enum class FileKind : char {
  kManifest = 'M',
  kJournal = 'J',
  kHead = 'H',
  kCheckpoint = 'C',
  kDay = 'D',
  kPublished = 'P'
};

/// A file's bytes are not what this release can read, as opposed to the disk failing to give them.
class Damaged : public StoreError {
 public:
  using StoreError::StoreError;
};

std::string file_header(FileKind kind);
/// The checksums depend on `offset`, so that a frame in the wrong place is not taken for a good one.
std::string framed(std::string_view payload, std::uint64_t offset);

std::string compress(std::string_view bytes);

class FrameReader {
 public:
  /// Throws if the file is missing, of another kind, or of a newer format.
  FrameReader(FileSystem& files, const Path& path, FileKind kind);

  /// Nothing unless a whole, good frame starts there and ends by `size`.
  std::optional<std::string> try_read(std::uint64_t offset);
  std::string read(std::uint64_t offset);
  std::string read_compressed(std::uint64_t offset);
  /// The frame whose offset is the payload of the last: a file's table of contents.
  std::string read_contents();

  /// Whether a frame starts there that the file ends too soon for.
  [[nodiscard]] bool is_cut_short_at(std::uint64_t offset);
  [[nodiscard]] bool has_frame_after(std::uint64_t offset);
  /// Checks all the frames from the first on.
  void check();
  [[noreturn]] void fail(std::uint64_t offset, std::string_view more = {}) const;

  const Path path;
  const std::unique_ptr<File> file;
  /// As it was on opening, or less.
  std::uint64_t size = 0;
  std::uint32_t format = 0;
};

/// Writes a file that appears under its name whole and synced, or not at all.
class FrameWriter {
 public:
  FrameWriter(FileSystem& files, Path path, FileKind kind);
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;
  /// Removes a draft that was not published, which may be what has filled the disk.
  ~FrameWriter();

  /// Each returns the frame's offset.
  std::uint64_t add(std::string_view payload);
  std::uint64_t add_compressed(std::string_view payload) { return add(compress(payload)); }
  /// Those of another file from `offset` on, one by one, so that damage is found and not copied.
  void add_frames(FrameReader& from, std::uint64_t offset);
  void add_contents(std::string_view payload);
  void publish();

 private:
  void flush();

  FileSystem& files_;
  Path path_;
  Path draft_;
  std::unique_ptr<File> file_;
  std::string held_;
  std::uint64_t written_ = 0;
};

constexpr std::string_view kDraftSuffix = ".draft";

}  // namespace deltamatch
