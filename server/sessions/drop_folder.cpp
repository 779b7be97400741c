#include "server/sessions/drop_folder.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

namespace deltamatch {
namespace {

using std::chrono::seconds;

std::string signature_of(const struct stat& status) {
  return fmt::format("{}:{}", status.st_size, modified_at(status));
}

bool is_being_written(const Path& name) {
  const std::set<Path> extensions{".tmp", ".part", ".partial", ".filepart", ".crdownload"};
  return name.string().starts_with('.') || name.string().starts_with('~') ||
         extensions.contains(name.extension());
}

/// A last line with no end may be half written, and half a price is still a price.
seconds quiet_needed(const Path& path) {
  const bool ends_line = std::ifstream(path, std::ios::binary).seekg(-1, std::ios::end).get() == '\n';
  return seconds(ends_line || path.extension() == ".gz" || path.extension() == ".zst" ? 1 : 10);
}

}  // namespace

DropFolder::DropFolder(const FileSource& source, Path folder)
    : source_(source),
      folder_(std::move(folder)),
      key_start_("dropped " + (std::filesystem::absolute(folder_) / "").lexically_normal().string()) {
  for (const auto& [key, position] : source.live.store.positions()) {
    if (!key.starts_with(key_start_) || key.find('/', key_start_.size()) != std::string::npos) continue;
    Known& known = known_[key.substr(key_start_.size())];
    std::istringstream(position) >> known.signature >> known.booked >> known.done >> known.content;
  }
}

void DropFolder::run() {
  Live& live = source_.live;
  do {
    try {
      step();
      live.sources.set(source_.name, Sources::State::kUp);
    } catch (const std::filesystem::filesystem_error& error) {
      live.sources.set(source_.name, Sources::State::kDown, folder_.string() + ": " + error.code().message());
    } catch (const InputError& error) {
      live.sources.set(source_.name, Sources::State::kDown, error.what());
    }
  } while (live.stop.sleep_for(std::chrono::milliseconds(250)));
}

void DropFolder::step() {
  std::set<std::pair<std::int64_t, std::string>> oldest_first;
  std::set<std::string> present;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const auto status = status_of(entry.path());
    if (!status || is_being_written(entry.path().filename())) continue;
    const std::string& name = *present.insert(entry.path().filename()).first;
    const std::string signature = signature_of(*status);
    if (known_[name].signature != signature) leave_behind(std::exchange(known_[name], {signature}));
    if (!known_[name].done) oldest_first.emplace(modified_at(*status), name);
  }
  std::erase_if(known_, [&](const auto& entry) {
    const auto& [name, known] = entry;
    if (present.contains(name)) return false;
    leave_behind(known);
    if (known.done || known.booked > 0) source_.live.take(source_.name, {}, {{key_start_ + name, ""}});
    return true;
  });
  if (oldest_first.empty()) left_behind_.clear();
  // One file that cannot be opened must not hold up the others, nor be given up on.
  std::exception_ptr fault;
  for (const auto& [time, name] : oldest_first) {
    try {
      // A newer file may correct this one, so it waits too.
      if (Clock::now() - known_[name].first_seen < quiet_needed(folder_ / name)) break;
      load(name, known_[name]);
    } catch (const InputError&) {
      fault = std::current_exception();
    } catch (const FileReplaced&) {
      known_[name].first_seen = Clock::now();
      break;
    }
  }
  if (fault) std::rethrow_exception(fault);
}

void DropFolder::leave_behind(const Known& known) {
  if (known.content != 0) left_behind_.insert(known.content);
}

void DropFolder::load(const std::string& name, Known& known) {
  const auto position = [&](std::uint64_t offset) {
    known.booked = offset;
    return SourcePosition{key_start_ + name,
                          fmt::format("{} {} {:d} {}", known.signature, offset, known.done, known.content)};
  };
  FileIntake intake(source_, folder_ / name, RowReader::Extent::kFile);
  if (signature_of(intake.status()) != known.signature) throw FileReplaced();
  const std::uint64_t content = intake.content_hash();
  intake.go_on_from(known.booked);
  try {
    if (!left_behind_.contains(content))
      source_.statements ? intake.take_as_statement() : intake.drain(position);
    known.done = !source_.live.stop.raised();
    if (known.done) known.content = content;
    source_.live.take(source_.name, {}, position(known.booked));
  } catch (const InputError& error) {
    known.done = true;
    source_.reject_file(folder_ / name, error.what(), position(known.booked));
  }
}

}  // namespace deltamatch
