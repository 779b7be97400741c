#include "store/journal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {
namespace {

struct Head {
  Seq sealed_version = 0;
  std::uint64_t size = 0;
  Seq version = 0;
};

/// Nothing if it is missing or empty. Throws if it is damaged.
std::optional<Head> read_any_head(FileSystem& files, const Path& folder) {
  const auto opened = files.open(folder / kHeadName, FileSystem::Mode::kRead);
  if (!opened || opened->size() == 0) return std::nullopt;
  FrameReader file(files, folder / kHeadName, FileKind::kHead);
  // A read can meet the writer's write half done.
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (const auto payload = file.try_read(kHeaderSize); payload && payload->size() == sizeof(Head)) {
      const char* in = payload->data();
      return take_bytes<Head>(in);
    }
  }
  file.fail(kHeaderSize);
}

/// Nothing if it is missing, garbled by a loss of power, or of another journal.
std::optional<Head> read_head(FileSystem& files, const Path& folder, Seq sealed_version) {
  try {
    const std::optional<Head> head = read_any_head(files, folder);
    return head && head->sealed_version == sealed_version ? head : std::nullopt;
  } catch (const Damaged&) {
    return std::nullopt;
  }
}

template <class Visit>
void for_each_batch(std::string_view frame, Visit visit) {
  for (Decoder in(frame); !in.done();) {
    Commit commit;
    Commit::layout(in, commit);
    Decoder rows(in.take(in.next()));
    visit(commit, rows);
  }
}

}  // namespace

void check_head(FileSystem& files, const Path& folder) {
  read_any_head(files, folder);
}

JournalReader::JournalReader(FileSystem& files, const Path& folder, const Manifest& manifest, bool is_writer)
    : file(files, folder / manifest.journal_name(), FileKind::kJournal),
      version(manifest.sealed_version()),
      sealed_version_(version) {
  // In this order, so that a writer who starts or stops meanwhile is not taken for damage.
  const bool was_locked = !is_writer && files.is_locked(folder / kLockName);
  const auto head = read_head(files, folder, version);
  file.size = file.file->size();
  const bool beside_writer = was_locked || (!is_writer && files.is_locked(folder / kLockName));
  if (head) synced = head->size;
  if (head && beside_writer) file.size = std::min(file.size, synced);
  // A writer that was killed may have left whole batches that are not on the disk yet.
  if (!is_writer && file.size > synced) file.file->sync();

  read_commits();
  damaged_ = end < file.size && ((end < synced && synced <= file.size) || file.has_frame_after(end));
  const std::string name = printable(file.path.string());
  if (head && end < synced) {
    notice = fmt::format(
        "{} is cut short at byte {}: versions {} to {} were acknowledged and are lost; send them again", name,
        end, version + 1, head->version);
  } else if (end < file.size && !beside_writer) {
    notice = fmt::format("{} has a torn last batch at byte {}, after version {}: it is cut off", name, end,
                         version);
  }
}

void JournalReader::read_commits() {
  while (const auto frame = file.try_read(end)) {
    for_each_batch(*frame, [&](Commit& commit, Decoder& /*rows*/) {
      if (std::exchange(version, commit.version) > commit.version) file.fail(end);
      commits.push_back(std::move(commit));
    });
    end += frame->size() + kFrameOverhead;
    frame_ends_.emplace_back(end, version);
  }
}

bool JournalReader::catch_up(FileSystem& files) {
  const auto head = read_head(files, file.path.parent_path(), sealed_version_);
  if (!head) return false;
  file.size = synced = head->size;
  read_commits();
  damaged_ = end < synced;
  return true;
}

std::uint64_t JournalReader::offset_after(Seq after) const {
  const auto next = std::ranges::upper_bound(frame_ends_, after, {}, &std::pair<std::uint64_t, Seq>::second);
  return next == frame_ends_.begin() ? kHeaderSize : std::prev(next)->first;
}

void JournalReader::require_whole() const {
  if (damaged_)
    file.fail(end,
              fmt::format(", after version {0}: `restore --version {0}` saves what comes before", version));
}

std::optional<Seq> JournalReader::version_at(std::uint64_t offset) const {
  const auto found = std::ranges::find(frame_ends_, offset, &std::pair<std::uint64_t, Seq>::first);
  return found == frame_ends_.end() ? std::nullopt : std::optional(found->second);
}

void JournalReader::read(std::uint64_t offset, Seq last, TakeBatch take) {
  std::vector<SavedRow> rows;
  std::string tails;
  for (bool passed = false; offset < end && !passed;) {
    const std::string frame = file.read(offset);
    offset += frame.size() + kFrameOverhead;
    for_each_batch(frame, [&](const Commit& commit, Decoder& encoded) {
      if (passed) return;
      decode_rows(encoded, rows, tails);
      take(commit, rows);
      passed = commit.version > last;
    });
  }
}

Path set_aside_path(FileSystem& files, const Path& folder, std::string_view name, std::int64_t now) {
  files.make_folder(folder / kSetAsideName);
  return folder / kSetAsideName / fmt::format("{}-{}", now, name);
}

void JournalWriter::create(FileSystem& files, const Path& folder, const Manifest& manifest) {
  FrameWriter(files, folder / manifest.journal_name(), FileKind::kJournal).publish();
}

JournalWriter::JournalWriter(FileSystem& files, const Path& folder, const Manifest& manifest,
                             JournalReader& found, std::int64_t now)
    : file_(files.open(found.file.path, FileSystem::Mode::kWrite)),
      head_(files.open(folder / kHeadName, FileSystem::Mode::kWrite)),
      sealed_version_(manifest.sealed_version()),
      size_(found.end) {
  next.version = found.version;
  if (size_ < found.file.size) {
    const auto torn = files.open(set_aside_path(files, folder, "torn-" + manifest.journal_name(), now),
                                 FileSystem::Mode::kCreate);
    torn->write(0, file_->read(size_, found.file.size - size_));
    file_->truncate(size_);
  }
  // After a failed sync the kernel may still show bytes that it will never write, so they are written again.
  if (found.synced < size_) file_->write(found.synced, file_->read(found.synced, size_ - found.synced));
  file_->sync();
  if (!head_) head_ = files.open(folder / kHeadName, FileSystem::Mode::kCreate);
  write_head();
  // A head that claimed more than the journal now has must not come back after a loss of power.
  if (found.synced > size_) head_->sync();
}

void JournalFrame::end_batch(const Commit& commit) {
  Commit::layout(frame_, commit);
  batch_.bytes.clear();
  rows_.finish(batch_);
  frame_.text(batch_.bytes);
  version = commit.version;
}

void JournalWriter::sync() {
  if (next.bytes().empty()) return;
  file_->write(size_, framed(next.bytes(), size_));
  file_->sync();
  size_ += next.bytes().size() + kFrameOverhead;
  next.clear();
  write_head();
}

void JournalWriter::write_head() {
  const Head head{sealed_version_, size_, next.version};
  head_->write(0, file_header(FileKind::kHead) +
                      framed({reinterpret_cast<const char*>(&head), sizeof head}, kHeaderSize));
}

}  // namespace deltamatch
