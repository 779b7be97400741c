#include "feeds/follow/followed_file.hpp"

#include <fmt/format.h>

#include <sstream>

#include "feeds/net/log.hpp"

namespace deltamatch {
namespace {

using Extent = TradeFile::Extent;
using std::chrono::milliseconds;

constexpr std::uint64_t kStartBytes = 16 << 10;
/// A program may go on writing to its file for a moment after that is renamed.
constexpr std::chrono::seconds kQuietAfterRotation{1};

struct Relative {
  Path path;
  struct stat status;
};

/// The files beside `path` whose names start with its own, or that have this inode; oldest first.
std::vector<Relative> relatives_of(const Path& path, ino_t inode) {
  std::vector<Relative> found;
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), missing)) {
    const Path name = entry.path().filename();
    const auto status = status_of(entry.path());
    if (status && (name.string().starts_with(path.filename().string()) || status->st_ino == inode))
      found.push_back({Path(path).replace_filename(name), *status});
  }
  std::ranges::sort(found, {}, [](const Relative& relative) { return modified_at(relative.status); });
  return found;
}

}  // namespace

FollowedFile::FollowedFile(const FileSource& source, Path path)
    : source_(source),
      path_(std::move(path)),
      key_("followed " + std::filesystem::absolute(path_).lexically_normal().string()) {
  if (std::istringstream(source.live.store.positions()[key_]) >> mark_.offset >> mark_.inode >>
      mark_.start_size >> mark_.start_hash >> mark_.time)
    return;
  // What was rotated away before it was first followed is not wanted, and all that is rotated from now on is.
  for (const Relative& relative : relatives_of(path_, 0)) {
    if (relative.path != path_) mark_.time = std::max(mark_.time, modified_at(relative.status));
  }
  source.live.book(source.name, {}, OnReject::kKeep, position());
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
    }
    const std::string why_down = status_of(path_) ? fault_ : path_.string() + " is not there";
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
    const struct stat status = intake.status();
    mark_ = {offset, status.st_ino, start.size(), hash_text(start),
             std::max(mark_.time, modified_at(status))};
    is_finished_ = false;
    return position();
  });
}

void FollowedFile::step() {
  if (!intake_) resume();
  if (!intake_) return;
  const struct stat open = intake_->status();
  if (const std::pair seen(open.st_size, modified_at(open)); last_seen_ != seen) {
    last_seen_ = seen;
    last_change_ = Clock::now();
    if (intake_->has_shrunk() || (intake_->booked() > 0 && !is_marked(*intake_))) return intake_.reset();
    fault_.clear();
    drain(*intake_);
    if (!intake_->has_shrunk()) return;
    // It starts as the marked file did but is shorter, so it is another.
    mark_.offset = 0;
    return intake_.reset();
  }
  if (intake_->gives_up_on_open_quote()) drain(*intake_);
  const auto named = status_of(path_);
  // Until the new file has something in it, its writer may not have heard of the rotation.
  if (!named || named->st_ino == open.st_ino || named->st_size == 0) last_change_ = Clock::now();
  if (Clock::now() - last_change_ < kQuietAfterRotation) return;
  try {
    intake_->stop_growing();
    drain(*intake_);
  } catch (const InputError& error) {
    mark_.time = std::max(mark_.time, modified_at(open));
    source_.reject_file(path_, error.what(), position());
  }
  is_finished_ = true;
  intake_.reset();
}

void FollowedFile::finish(const Path& path, const struct stat& status, std::uint64_t booked) {
  try {
    FileIntake intake(source_, path, Extent::kWhole, booked);
    drain(intake);
  } catch (const InputError& error) {
    mark_.time = std::max(mark_.time, modified_at(status));
    source_.reject_file(path, error.what(), position());
  }
  is_finished_ = true;
}

void FollowedFile::resume() {
  last_seen_.reset();
  const std::vector<Relative> relatives = relatives_of(path_, mark_.inode);
  const Relative* marked = nullptr;
  const auto likeness = [&](const Relative& one) {
    return std::pair(one.status.st_ino == mark_.inode, one.path == path_);
  };
  for (const Relative& relative : relatives) {
    if (mark_.offset == 0 || (marked != nullptr && likeness(relative) < likeness(*marked))) continue;
    if (FileIntake intake(source_, relative.path, Extent::kWhole, 0); is_marked(intake)) marked = &relative;
  }
  const bool goes_on = marked != nullptr && marked->path == path_;
  const std::int64_t read_up_to = mark_.time;
  if (!goes_on && !is_finished_ && marked != nullptr) finish(marked->path, marked->status, mark_.offset);
  if (!is_finished_ && marked == nullptr && mark_.offset > 0) {
    log_warning(path_.string() +
                " was replaced, and the old file is gone: any rows at its end that were not yet read must be "
                "sent again");
    is_finished_ = true;
  }
  for (const Relative& relative : relatives) {
    if (!goes_on && modified_at(relative.status) > read_up_to && relative.path != path_ &&
        &relative != marked)
      finish(relative.path, relative.status, 0);
  }
  if (status_of(path_)) intake_.emplace(source_, path_, Extent::kGrowing, goes_on ? mark_.offset : 0);
}

}  // namespace deltamatch
