#include "server/sessions/file_intake.hpp"

#include <fcntl.h>

namespace deltamatch {

constexpr std::uint64_t kStillLearning = 1 << 20;

void FileSource::reject_file(const Path& path, std::string_view reason,
                             const std::optional<SourcePosition>& position) const {
  Rows rows;
  rows.clear(path.string());
  rows.reject(0, "", reason);
  live.take(name, {&rows, 1}, position);
}

std::optional<struct stat> status_of(const Path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(status) : std::nullopt;
}

std::int64_t modified_at(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

FileIntake::FileIntake(const FileSource& source, Path path, RowReader::Extent extent)
    : source_(source),
      path_(std::move(path)),
      extent_(extent),
      descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_.number() < 0)
    throw InputError(printable(path_.string()) + ": " + std::generic_category().message(errno));
  seen_ = status_now();
  head_ = head_now(seen_.st_size);
}

bool FileIntake::look_again() {
  if (!has_changed()) return false;
  const struct stat now = status_now();
  std::string head = head_now(now.st_size);
  if (now.st_size < seen_.st_size || !head.starts_with(head_)) throw FileReplaced();
  seen_ = now;
  head_ = std::move(head);
  return true;
}

bool FileIntake::has_changed() const {
  const struct stat now = status_now();
  return now.st_size != seen_.st_size || modified_at(now) != modified_at(seen_);
}

std::size_t FileIntake::read_at(std::uint64_t offset, std::span<char> buffer) const {
  const ssize_t count =
      ::pread(descriptor_.number(), buffer.data(), buffer.size(), static_cast<off_t>(offset));
  if (count < 0) throw InputError(std::generic_category().message(errno));
  return static_cast<std::size_t>(count);
}

std::string FileIntake::head_now(off_t size) const {
  std::string head(std::min(static_cast<std::size_t>(size), kStartBytes), '\0');
  if (read_at(0, head) < head.size()) throw FileReplaced();
  return head;
}

std::size_t FileIntake::read(std::span<char> buffer) {
  const std::size_t wanted = std::min(buffer.size(), static_cast<std::uint64_t>(seen_.st_size) - bytes_read_);
  const std::size_t count = read_at(bytes_read_, buffer.first(wanted));
  // Asked after the read, since the file may be emptied at any moment before it.
  const bool is_same =
      extent_ == RowReader::Extent::kGrowing ? head_now(seen_.st_size) == head_ : !has_changed();
  if (count < wanted || !is_same) throw FileReplaced();
  bytes_read_ += count;
  return count;
}

void FileIntake::drain(absl::FunctionRef<SourcePosition(std::uint64_t)> position_at) {
  Live& live = source_.live;
  const bool is_new = !file_;
  bool has_records = false;
  try {
    if (is_new) {
      bytes_read_ = 0;
      file_.emplace(path_.string(), static_cast<ByteSource&>(*this), source_.reading, live.reading_settings,
                    extent_);
    }
    while (!live.stop.raised() && file_->read(rows_, booked_)) {
      has_records = true;
      if (std::vector<Rows> ahead = file_->take_read_ahead(rows_); !ahead.empty()) {
        if (file_->offset() > booked_) live.take(source_.name, ahead, position_at(file_->offset()));
        booked_ = std::max(booked_, file_->offset());
        live.sources.heard_from(source_.name);
        continue;
      }
      if (file_->offset() <= booked_ && !rows_.is_cut_short()) continue;
      // The few rows that there were at first may not have shown what these do.
      if (!is_new && !rows_.rejects().empty() && file_->offset() < kStillLearning &&
          relearned_at_ != booked_) {
        relearned_at_ = booked_;
        file_.reset();
        return drain(position_at);
      }
      live.take(source_.name, {&rows_, 1}, position_at(file_->offset()));
      booked_ = file_->offset();
      live.sources.heard_from(source_.name);
    }
  } catch (const InputError&) {
    file_.reset();
    throw;
  }
  ended_early_ = file_->offset() < booked_ && !live.stop.raised();
  // How a file writes its numbers and dates is learned when it is opened, and that needs rows.
  if (is_new && !has_records && !file_->is_held_up()) file_.reset();
}

void FileIntake::take_as_statement() {
  bytes_read_ = 0;
  RowReader file(path_.string(), *this, source_.reading, source_.live.reading_settings, extent_);
  std::vector<Rows> runs;
  while (file.read(runs.emplace_back())) {
  }
  runs.pop_back();
  source_.live.take_statement(source_.name, runs, source_.statements.value_or(StatementTerms()));
}

bool FileIntake::gives_up_on_open_quote() {
  constexpr std::chrono::seconds kLongestWait{3};
  const bool is_held_up = file_ && file_->is_held_up();
  if (!is_held_up || std::exchange(held_at_, booked_) != booked_) held_since_ = Clock::now();
  if (Clock::now() - held_since_ < kLongestWait) return false;
  file_->take_lines_held();
  return true;
}

void FileIntake::stop_growing() {
  extent_ = RowReader::Extent::kWhole;
  if (file_) file_->stop_growing();
}

std::string FileIntake::start(std::size_t size) {
  std::string text(size, '\0');
  const std::uint64_t resume_at = std::exchange(bytes_read_, 0);
  try {
    text.resize(open_text(*this, "")->read(text));
  } catch (const InputError&) {
    text.clear();  // Whoever drains it will hear why.
  }
  bytes_read_ = resume_at;
  return text;
}

std::uint64_t FileIntake::content_hash() {
  std::string piece(std::size_t{1} << 18, '\0');
  std::uint64_t hash = 0;
  for (std::size_t count = read(piece); count > 0; count = read(piece))
    hash = hash_text({piece.data(), count}, hash);
  return hash;
}

struct stat FileIntake::status_now() const {
  struct stat status {};
  ::fstat(descriptor_.number(), &status);
  return status;
}

}  // namespace deltamatch
