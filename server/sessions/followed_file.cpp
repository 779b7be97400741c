#include "server/sessions/followed_file.hpp"

#include <fmt/format.h>

#include <sstream>

#include "net/log.hpp"

namespace deltamatch {
namespace {

using Extent = RowReader::Extent;
using std::chrono::milliseconds;

/// A program may go on writing to its file for a moment after that is renamed.
constexpr std::chrono::seconds kQuietAfterRotation{1};

}  // namespace

FollowedFile::FollowedFile(const FileSource& source, Path path)
    : source_(source),
      path_(std::move(path)),
      key_("followed " + std::filesystem::absolute(path_).lexically_normal().string()) {
  if (std::istringstream(source.live.store.positions()[key_]) >> mark_.offset >> mark_.inode >>
      mark_.start_size >> mark_.start_hash >> mark_.time)
    return;
  // What was rotated away before it was first followed is not wanted, and all that is rotated from now on is.
  for (const RotatedFile& rotated : rotations_of(path_, 0))
    mark_.time = std::max(mark_.time, modified_at(rotated.status));
  source.live.take(source.name, {}, position());
}

SourcePosition FollowedFile::position() const {
  return {key_, fmt::format("{} {} {} {} {}", mark_.offset, mark_.inode, mark_.start_size, mark_.start_hash,
                            mark_.time)};
}

void FollowedFile::run() {
  do {
    try {
      step();
    } catch (const InputError& error) {
      fault_ = error.what();
      if (intake_ && intake_->booked() == 0) intake_.reset();
    } catch (const FileReplaced&) {
      intake_.reset();
    }
    std::error_code missing;
    const char* absence =
        is_directory(path_, missing) ? " is a folder: end its path with /" : " is not there";
    const std::string why_down = status_of(path_) ? fault_ : path_.string() + absence;
    source_.live.sources.set(source_.name, why_down.empty() ? Sources::State::kUp : Sources::State::kDown,
                             why_down);
  } while (source_.live.stop.sleep_for(milliseconds(fault_.empty() ? 25 : 500)));
}

bool FollowedFile::is_marked(FileIntake& intake) const {
  return mark_.offset > 0 && hash_text(intake.start(mark_.start_size)) == mark_.start_hash;
}

void FollowedFile::drain(FileIntake& intake) {
  intake.drain([&](std::uint64_t offset) {
    const std::string start = intake.start(std::min(offset, kStartBytes));
    const struct stat& status = intake.status();
    mark_ = {offset, status.st_ino, start.size(), hash_text(start),
             std::max(mark_.time, modified_at(status))};
    is_finished_ = false;
    return position();
  });
}

void FollowedFile::step() {
  if (!intake_) {
    if (status_of(path_)) intake_.emplace(source_, path_, Extent::kGrowing);
    catch_up();
    if (intake_) book_new_rows();
    return;
  }
  if (intake_->look_again()) {
    // A file with no row starts as every other does, so it may have been filled and emptied unseen.
    if (intake_->booked() == 0 && is_still_named()) catch_up();
    return book_new_rows();
  }
  if (intake_->gives_up_on_open_quote()) drain(*intake_);
  const auto named = status_of(path_);
  // Until the new file has something in it, its writer may not have heard of the rotation.
  if (!named || named->st_ino == intake_->status().st_ino || named->st_size == 0) last_change_ = Clock::now();
  if (Clock::now() - last_change_ < kQuietAfterRotation) return;
  intake_->stop_growing();
  drain_to_end(*intake_, path_);
  intake_.reset();
}

bool FollowedFile::is_still_named() const {
  const auto named = status_of(path_);
  return intake_ && named && named->st_ino == intake_->status().st_ino;
}

void FollowedFile::book_new_rows() {
  last_change_ = Clock::now();
  fault_.clear();
  drain(*intake_);
  if (!intake_->ended_early()) return;
  // It starts as the marked file did but is shorter, so it is another.
  mark_.offset = 0;
  intake_.reset();
}

void FollowedFile::drain_to_end(FileIntake& intake, const Path& path) {
  try {
    drain(intake);
  } catch (const InputError& error) {
    mark_.time = std::max(mark_.time, modified_at(intake.status()));
    source_.reject_file(path, error.what(), position());
  }
  is_finished_ = true;
}

bool FollowedFile::is_copy_of_current(FileIntake& other) const {
  if (!intake_) return false;
  FileIntake current(source_, path_, Extent::kGrowing);
  const std::string start = other.start(kStartBytes);
  return other.status().st_size <= current.status().st_size && !start.empty() &&
         current.start(start.size()) == start;
}

void FollowedFile::finish(const RotatedFile& rotated, std::uint64_t booked) {
  // A writer follows a file that is renamed, and may be in the middle of a line when one is copied.
  const auto intake =
      rotated.open(source_, rotated.status.st_ino == mark_.inode ? Extent::kWhole : Extent::kCopy);
  if (booked == 0 && is_copy_of_current(*intake)) return;
  intake->go_on_from(booked);
  drain_to_end(*intake, rotated.path);
}

const RotatedFile* FollowedFile::marked_among(const std::vector<RotatedFile>& rotations) const {
  const RotatedFile* marked = nullptr;
  for (const RotatedFile& rotated : rotations) {
    if (mark_.offset == 0 || (marked != nullptr && marked->status.st_ino == mark_.inode)) break;
    if (is_marked(*rotated.open(source_))) marked = &rotated;
  }
  return marked;
}

void FollowedFile::catch_up() {
  const std::vector<RotatedFile> rotations = rotations_of(path_, mark_.inode);
  // What the listing shows is older than the open file only if that still has the name.
  if (intake_ && !is_still_named()) throw FileReplaced();
  const RotatedFile* marked = marked_among(rotations);
  if (intake_ && is_marked(*intake_) && (marked == nullptr || marked->status.st_ino != mark_.inode))
    return intake_->go_on_from(mark_.offset);

  const std::int64_t read_up_to = mark_.time;
  if (!is_finished_ && marked != nullptr) finish(*marked, mark_.offset);
  if (!is_finished_ && mark_.offset > 0) {
    log_warning(path_.string() +
                " was replaced, and the old file is gone: any rows at its end that were not yet read must be "
                "sent again");
    is_finished_ = true;
  }
  for (const RotatedFile& rotated : rotations) {
    if (rotated.has_rotated_name && modified_at(rotated.status) > read_up_to && &rotated != marked)
      finish(rotated, 0);
  }
  if (marked != nullptr) mark_.time = std::max(mark_.time, modified_at(marked->status));
}

}  // namespace deltamatch
