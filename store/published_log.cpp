#include "store/published_log.hpp"

#include <algorithm>
#include <charconv>

#include "store/format/manifest.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kBytesPerMark = std::uint64_t{1} << 16;
constexpr std::size_t kMostRecentBytes = std::size_t{4} << 20;
constexpr std::ptrdiff_t kMostRecentAtOnce = 256;

}  // namespace

PublishedLog::PublishedLog(FileSystem& files, Path folder, Seq sealed_version, Seq version, Take found)
    : files_(files), folder_(std::move(folder)) {
  for (const std::string& name : files_.list(folder_)) {
    if (!name.starts_with(kChangesKind) || name.size() <= kChangesKind.size()) continue;
    Seq day = 0;
    std::from_chars(name.data() + kChangesKind.size() + 1, name.data() + name.size(), day);
    if (day < sealed_version) days_[day];
    if (day > sealed_version) files_.remove(folder_ / name);
  }
  Marks marks;
  size_ = scan(sealed_version, kHeaderSize, [&](const Published& batch, std::uint64_t offset) {
    if (batch.version > version) return false;
    mark(marks, batch.after, offset);
    return found(batch);
  });
  if (size_ == kHeaderSize) {
    start_day(sealed_version);
    return;
  }
  try_writing([&] {
    file_ = files_.open(path_of(sealed_version), FileSystem::Mode::kWrite);
    if (file_) file_->truncate(size_);
  });
  days_[sealed_version] = std::move(marks);
}

Path PublishedLog::path_of(Seq day) const {
  return folder_ / Manifest::numbered(kChangesKind, day);
}

void PublishedLog::try_writing(absl::FunctionRef<void()> write) {
  try {
    write();
  } catch (const StoreError& error) {
    notices.push_back(
        std::string(error.what()) +
        "; nothing is lost, but until the next roll a consumer that falls behind catches up more slowly");
    try {
      if (const auto given_up = std::move(file_)) given_up->truncate(size_);
    } catch (const StoreError&) {
      return;  // A torn end is where a gap starts.
    }
  }
}

void PublishedLog::mark(Marks& marks, Seq after, std::uint64_t offset) {
  if (marks.empty() || offset - marks.back().offset >= kBytesPerMark) marks.push_back({after, offset});
}

void PublishedLog::start_day(Seq sealed_version) {
  file_.reset();
  size_ = 0;
  try_writing([&] {
    file_ = files_.open(path_of(sealed_version), FileSystem::Mode::kCreate);
    file_->write(0, file_header(FileKind::kPublished));
  });
  size_ = kHeaderSize;
  const std::lock_guard lock(mutex_);
  days_[sealed_version].emplace();
}

void PublishedLog::append(std::vector<std::string> batches) {
  if (batches.empty()) return;
  std::string frames;
  for (const std::string& bytes : batches) frames += framed(bytes, size_ + frames.size());
  if (file_) try_writing([&] { file_->write(size_, frames); });

  const std::lock_guard lock(mutex_);
  for (std::string& bytes : batches) {
    const Seq after = Published(bytes).after;
    if (file_) mark(*days_.rbegin()->second, after, size_);
    size_ += bytes.size() + kFrameOverhead;
    recent_bytes_ += bytes.size();
    recent_.push_back({after, std::make_shared<const std::string>(std::move(bytes))});
  }
  for (; recent_bytes_ > kMostRecentBytes; recent_.pop_front())
    recent_bytes_ -= recent_.front().bytes->size();
}

std::uint64_t PublishedLog::scan(Seq day, std::uint64_t offset,
                                 absl::FunctionRef<bool(const Published&, std::uint64_t)> take) {
  std::optional<FrameReader> file;
  try {
    file.emplace(files_, path_of(day), FileKind::kPublished);
  } catch (const StoreError&) {
    return offset;  // A file that is gone or garbled is a gap like any other.
  }
  while (const auto bytes = file->try_read(offset)) {
    if (!take(Published(*bytes), offset)) break;
    offset += bytes->size() + kFrameOverhead;
  }
  return offset;
}

std::vector<PublishedLog::Recent> PublishedLog::recent_after(Seq after) {
  const std::lock_guard lock(mutex_);
  const auto first = std::ranges::lower_bound(recent_, after, {}, &Recent::after);
  if (first == recent_.end() || first->after != after) return {};
  return {first, first + std::min(recent_.end() - first, kMostRecentAtOnce)};
}

bool PublishedLog::is_recent(Seq after) {
  const std::lock_guard lock(mutex_);
  return std::ranges::binary_search(recent_, after, {}, &Recent::after);
}

std::uint64_t PublishedLog::offset_near(Seq day, Seq after) {
  std::unique_lock lock(mutex_);
  std::optional<Marks>& marks = days_.at(day);
  if (!marks) {
    lock.unlock();
    Marks found;
    scan(day, kHeaderSize, [&](const Published& batch, std::uint64_t offset) {
      mark(found, batch.after, offset);
      return true;
    });
    lock.lock();
    marks = std::move(found);
  }
  const auto next = std::ranges::upper_bound(*marks, after, {}, &Mark::after);
  return next == marks->begin() ? kHeaderSize : std::prev(next)->offset;
}

std::optional<Seq> PublishedLog::read(Seq after, Seq last, Take take) {
  Seq reached = after;
  Seq gap_end = last;
  const auto offer = [&](const Published& batch, std::uint64_t /*offset*/ = 0) {
    if (batch.after < reached) return true;
    if (batch.after > reached) gap_end = std::min(last, batch.after);
    if (batch.after > reached || batch.version > last) return false;
    reached = batch.version;
    return take(batch) && reached < last;
  };
  if (const std::vector<Recent> recent = recent_after(after); !recent.empty()) {
    for (auto at = recent.begin(); at != recent.end() && offer(Published(*at->bytes));) ++at;
  } else {
    std::unique_lock lock(mutex_);
    const auto next_day = days_.upper_bound(after);
    if (next_day == days_.begin()) return last;
    const Seq day = std::prev(next_day)->first;
    lock.unlock();
    scan(day, offset_near(day, after), offer);
  }
  return reached == after ? std::optional(gap_end) : std::nullopt;
}

void check_published(FileSystem& files, const Path& path, bool is_growing) {
  if (const auto opened = files.open(path, FileSystem::Mode::kRead); !opened || opened->size() == 0) return;
  FrameReader file(files, path, FileKind::kPublished);
  std::uint64_t end = kHeaderSize;
  while (const auto frame = file.try_read(end)) end += frame->size() + kFrameOverhead;
  if (end < file.size && !(is_growing && file.is_cut_short_at(end))) file.fail(end);
}

}  // namespace deltamatch
