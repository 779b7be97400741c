#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace deltamatch {

/// A stream of bytes. Faults are `InputError`s, which the reader of the file gives a place.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Fills all of `buffer`, unless the stream ends first.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

/// A file or standard input (`-`), as it is on disk.
class FileBytes : public ByteSource {
 public:
  /// Zero where they are not known.
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  [[nodiscard]] virtual std::uint64_t position() const = 0;
};

std::unique_ptr<FileBytes> open_file(const std::string& path);

/// Bytes in memory, which must outlive it.
class MemoryBytes final : public ByteSource {
 public:
  explicit MemoryBytes(std::string_view bytes) : rest_(bytes) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

/// `bytes` as UTF-8 text: gzip and zstd are unpacked, and `encoding`, or else a byte-order mark, is obeyed.
/// A workbook passes through as it is.
/// `bytes` must outlive the result.
std::unique_ptr<ByteSource> open_text(ByteSource& bytes, const std::string& encoding);

}  // namespace deltamatch
