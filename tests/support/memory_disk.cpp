#include "tests/support/memory_disk.hpp"

#include <algorithm>

#include "deltamatch/store.hpp"

namespace deltamatch::test {

class MemoryDisk::OpenFile final : public File {
 public:
  OpenFile(MemoryDisk& disk, std::shared_ptr<Content> content) : disk_(disk), content_(std::move(content)) {}

  std::uint64_t size() override {
    disk_.count_call();
    return content_->seen.size();
  }

  std::string read(std::uint64_t offset, std::size_t size) override {
    disk_.count_call();
    ++disk_.reads;
    return content_->seen.substr(std::min(offset, content_->seen.size()), size);
  }

  void write(std::uint64_t offset, std::string_view bytes) override {
    if (disk_.calls + 1 == disk_.failing_call) bytes = bytes.substr(0, bytes.size() / 2);
    content_->seen.resize(std::max(content_->seen.size(), offset + bytes.size()));
    content_->seen.replace(offset, bytes.size(), bytes);
    disk_.count_call();
  }

  void truncate(std::uint64_t size) override {
    disk_.count_call();
    content_->seen.resize(size);
  }

  void sync() override {
    disk_.count_call();
    ++disk_.syncs;
    if (disk_.during_sync) disk_.during_sync();
    content_->synced = content_->seen;
  }

 private:
  MemoryDisk& disk_;
  std::shared_ptr<Content> content_;
};

MemoryDisk::MemoryDisk(const MemoryDisk& other) : FileSystem(other) {
  for (const auto& [path, content] : other.names_) names_[path] = std::make_shared<Content>(*content);
  synced_names_ = names_;
}

void MemoryDisk::count_call() {
  if (++calls == failing_call) throw StoreError("the disk failed");
}

std::unique_ptr<File> MemoryDisk::open(const Path& path, Mode mode) {
  count_call();
  if (!has(path) && mode != Mode::kCreate) return nullptr;
  std::shared_ptr<Content>& content = names_[path];
  if (!content) content = std::make_shared<Content>();
  if (mode == Mode::kCreate) content->seen.clear();
  return std::make_unique<OpenFile>(*this, content);
}

std::vector<std::string> MemoryDisk::list(const Path& folder) {
  count_call();
  std::vector<std::string> found;
  for (const auto& [path, content] : names_) {
    if (path.parent_path() == folder) found.push_back(path.filename());
  }
  return found;
}

void MemoryDisk::rename(const Path& from, const Path& to) {
  count_call();
  names_[to] = names_.at(from);
  names_.erase(from);
}

void MemoryDisk::remove(const Path& path) {
  count_call();
  names_.erase(path);
}

void MemoryDisk::sync_folder(const Path& folder) {
  count_call();
  std::erase_if(synced_names_, [&](const auto& entry) { return entry.first.parent_path() == folder; });
  for (const auto& [path, content] : names_) {
    if (path.parent_path() == folder) synced_names_[path] = content;
  }
}

std::unique_ptr<File> MemoryDisk::lock(const Path& path) {
  if (is_locked(path)) return nullptr;
  const auto token = std::make_shared<Content>();
  locks_[path] = token;
  return std::make_unique<OpenFile>(*this, token);
}

bool MemoryDisk::is_locked(const Path& path) {
  count_call();
  return !locks_[path].expired();
}

void MemoryDisk::lose_power(std::mt19937& random) {
  std::erase_if(synced_names_, [&](const auto& entry) { return !has(entry.first) && random() % 2 == 0; });
  for (const auto& [path, content] : names_) {
    if (random() % 2 == 0) synced_names_[path] = content;
  }
  names_ = synced_names_;
  for (auto& [path, content] : names_) {
    std::string& seen = content->seen;
    const auto safe =
        static_cast<std::size_t>(std::ranges::mismatch(seen, content->synced).in1 - seen.begin());
    const std::size_t somewhere = safe + random() % (seen.size() - safe + 1);
    const auto fate = random() % 4;
    if (fate == 0) seen = content->synced;
    if (fate == 1) seen.resize(somewhere);
    if (fate == 2 && somewhere < seen.size()) seen[somewhere] = static_cast<char>(~seen[somewhere]);
    // A name that was renamed may come back beside its new one, and they are then two files.
    content = std::make_shared<Content>(Content{seen, seen});
  }
  synced_names_ = names_;
}

}  // namespace deltamatch::test
