#include "store/format/frames.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include "values/packing.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::string_view kMagic = "deltamatch";

template <class Word>
std::string_view bytes_of(const Word& word) {
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

std::uint64_t word_at(std::string_view bytes, std::size_t at) {
  const char* in = bytes.data() + at;
  return take_bytes<std::uint64_t>(in);
}

bool is_lead(std::string_view lead, std::uint64_t offset) {
  return lead.size() >= kFrameLead && word_at(lead, 8) == hash_text(lead.substr(0, 8), offset);
}

}  // namespace

std::string file_header(FileKind kind) {
  return std::string(kMagic) + static_cast<char>(kind) + '\n' + std::string(bytes_of(kFormatVersion));
}

std::string framed(std::string_view payload, std::uint64_t offset) {
  const std::uint64_t length = payload.size();
  std::string frame;
  frame.reserve(length + kFrameOverhead);
  frame.append(bytes_of(length)).append(bytes_of(hash_text(bytes_of(length), offset)));
  frame.append(payload).append(bytes_of(hash_text(payload, offset)));
  return frame;
}

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw StoreError(std::string("cannot compress: ") + ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

FrameReader::FrameReader(FileSystem& files, const Path& file_path, FileKind kind)
    : path(file_path), file(files.open(file_path, FileSystem::Mode::kRead)) {
  if (!file) throw Damaged(printable(path.string()) + " is missing");
  size = file->size();
  const std::string header = file->read(0, kHeaderSize);
  const std::string expected = file_header(kind);
  constexpr std::size_t kVersionAt = kHeaderSize - sizeof kFormatVersion;
  if (header.size() < kHeaderSize || header.compare(0, kVersionAt, expected, 0, kVersionAt) != 0) fail(0);
  const char* in = header.data() + kVersionAt;
  format = take_bytes<std::uint32_t>(in);
  if (format == 0) fail(kVersionAt);
  if (format <= kFormatVersion) return;
  throw Damaged(
      fmt::format("{} has format version {}, and this release reads up to version {}: use a newer deltamatch",
                  printable(path.string()), format, kFormatVersion));
}

void FrameReader::fail(std::uint64_t offset, std::string_view more) const {
  throw Damaged(fmt::format("{} is damaged at byte {}{}", printable(path.string()), offset, more));
}

std::optional<std::string> FrameReader::try_read(std::uint64_t offset) {
  if (offset > size || size - offset < kFrameOverhead) return std::nullopt;
  const std::string lead = file->read(offset, kFrameLead);
  if (!is_lead(lead, offset) || word_at(lead, 0) > size - offset - kFrameOverhead) return std::nullopt;
  const std::size_t length = word_at(lead, 0);
  std::string payload = file->read(offset + kFrameLead, length + 8);
  if (payload.size() != length + 8 || word_at(payload, length) != hash_text({payload.data(), length}, offset))
    return std::nullopt;
  payload.resize(length);
  return payload;
}

std::string FrameReader::read(std::uint64_t offset) {
  auto payload = try_read(offset);
  if (!payload) fail(offset);
  return std::move(*payload);
}

std::string FrameReader::read_compressed(std::uint64_t offset) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const std::string packed = read(offset);
  const std::uint64_t length = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (length >= ZSTD_CONTENTSIZE_ERROR) fail(offset);
  std::string bytes(length, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), length, packed.data(), packed.size()) != length)
    fail(offset);
  return bytes;
}

std::string FrameReader::read_contents() {
  const std::uint64_t last = size - std::min(size, kFrameOverhead + 8);
  const std::string offset = read(last);
  if (offset.size() != 8) fail(last);
  return read_compressed(word_at(offset, 0));
}

bool FrameReader::is_cut_short_at(std::uint64_t offset) {
  if (size - offset < kFrameOverhead) return true;
  const std::string lead = file->read(offset, kFrameLead);
  return is_lead(lead, offset) && word_at(lead, 0) > size - offset - kFrameOverhead;
}

bool FrameReader::has_frame_after(std::uint64_t offset) {
  constexpr std::size_t kStride = std::size_t{1} << 20;
  for (std::uint64_t start = offset + 1; start < size; start += kStride) {
    const std::string bytes = file->read(start, kStride + kFrameLead);
    for (std::size_t at = 0; at < std::min(kStride, bytes.size()); ++at) {
      if (is_lead(std::string_view(bytes).substr(at), start + at) && try_read(start + at)) return true;
    }
  }
  return false;
}

void FrameReader::check() {
  for (std::uint64_t offset = kHeaderSize; offset < size;) offset += read(offset).size() + kFrameOverhead;
}

FrameWriter::FrameWriter(FileSystem& files, Path path, FileKind kind)
    : files_(files),
      path_(std::move(path)),
      draft_(path_.string().append(kDraftSuffix)),
      file_(files.open(draft_, FileSystem::Mode::kCreate)),
      held_(file_header(kind)) {}

FrameWriter::~FrameWriter() {
  try {
    if (file_) files_.remove(draft_);
  } catch (const StoreError&) {
    return;  // The next writer to open the store removes it.
  }
}

std::uint64_t FrameWriter::add(std::string_view payload) {
  const std::uint64_t offset = written_ + held_.size();
  held_ += framed(payload, offset);
  if (held_.size() >= std::size_t{1} << 20) flush();
  return offset;
}

void FrameWriter::add_frames(FrameReader& from, std::uint64_t offset) {
  while (offset < from.size) {
    const std::string payload = from.read(offset);
    add(payload);
    offset += payload.size() + kFrameOverhead;
  }
}

void FrameWriter::add_contents(std::string_view payload) {
  add(bytes_of(add_compressed(payload)));
}

void FrameWriter::flush() {
  file_->write(written_, held_);
  written_ += held_.size();
  held_.clear();
}

void FrameWriter::publish() {
  flush();
  file_->sync();
  files_.rename(draft_, path_);
  file_.reset();
  files_.sync_folder(path_.parent_path());
}

}  // namespace deltamatch
