#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>

#include "store/file_system.hpp"

namespace deltamatch::test {

/// A disk that knows what has been synced, and can fail any call or lose power.
class MemoryDisk final : public FileSystem {
 public:
  struct Content {
    std::string seen;
    std::string synced;
  };

  MemoryDisk() = default;
  /// With files of its own, the same as the other's.
  MemoryDisk(const MemoryDisk& other);

  std::unique_ptr<File> open(const Path& path, Mode mode) override;
  std::vector<std::string> list(const Path& folder) override;
  void make_folder(const Path& /*folder*/) override { count_call(); }
  void rename(const Path& from, const Path& to) override;
  void remove(const Path& path) override;
  void sync_folder(const Path& folder) override;
  std::unique_ptr<File> lock(const Path& path) override;
  bool is_locked(const Path& path) override;

  /// Each change that was not synced is kept, lost, cut short or garbled. No file may be open.
  void lose_power(std::mt19937& random);

  std::string& bytes(const Path& path) { return names_.at(path)->seen; }
  [[nodiscard]] bool has(const Path& path) const { return names_.contains(path); }

  /// The call with this number fails, a write after doing half of its work.
  std::size_t failing_call = 0;
  std::size_t calls = 0;
  std::size_t reads = 0;
  std::size_t syncs = 0;
  std::function<void()> during_sync;

 private:
  class OpenFile;
  void count_call();

  std::map<Path, std::shared_ptr<Content>> names_;
  std::map<Path, std::shared_ptr<Content>> synced_names_;
  std::map<Path, std::weak_ptr<Content>> locks_;
};

}  // namespace deltamatch::test
