#pragma once

#include <atomic>
#include <vector>

#include "server/state/relay.hpp"
#include "server/state/sources.hpp"
#include "live/table_hashes.hpp"

namespace deltamatch {

/// How far each listening consumer has been sent. Any thread may call it.
class Consumers {
 public:
  struct TooMany : std::runtime_error {
    TooMany()
        : std::runtime_error(
              "streams have all the connections that they may: the rest are kept for writers") {}
  };
  std::size_t most = ~std::size_t{0};

  class Cursor {
   public:
    Cursor(Consumers& all, Seq start) : version(start), all_(all) {
      const std::lock_guard lock(all_.mutex_);
      if (all_.cursors_.size() >= all_.most) throw TooMany();
      all_.cursors_.push_back(this);
    }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() {
      const std::lock_guard lock(all_.mutex_);
      std::erase(all_.cursors_, this);
    }

    std::atomic<Seq> version;

   private:
    Consumers& all_;
  };

  [[nodiscard]] std::size_t count() const {
    const std::lock_guard lock(mutex_);
    return cursors_.size();
  }

  [[nodiscard]] std::vector<Seq> versions() const {
    const std::lock_guard lock(mutex_);
    std::vector<Seq> found;
    found.reserve(cursors_.size());
    for (const Cursor* cursor : cursors_) found.push_back(cursor->version);
    return found;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<const Cursor*> cursors_;
};

/// All that a server's feeds and routes share.
struct Live {
  Live(const Path& folder, StoreOptions options, Stop& process_stop)
      : stop(process_stop), store(folder, std::move(options), metrics, stop) {}

  /// Books a batch, and counts it to its source. A worker passes it on, and only then moves the position.
  Receipt book(const std::string& source, std::span<Block> blocks, OnReject on_reject,
               const std::optional<SourcePosition>& position = {}) {
    if (relay != nullptr) {
      relay->pass_on(blocks);
      count_relayed(source, blocks);
      return store.book({}, on_reject, position);
    }
    Receipt receipt = store.book(blocks, on_reject, position);
    metrics.count_rows(source, receipt, skipped_in(blocks));
    return receipt;
  }

  /// Returns how many rows there were.
  std::uint64_t count_relayed(const std::string& source, std::span<Block> blocks) {
    Receipt sent;
    for (Block& block : blocks) {
      sent.accepted += block.batch.rows().size();
      sent.rejects.insert(sent.rejects.end(), block.rejects.begin(), block.rejects.end());
    }
    metrics.count_rows(source, sent, skipped_in(blocks));
    return sent.accepted;
  }

  TableHashes& hashes_of(std::string_view table) {
    return table == "breaks" ? break_hashes : unmatched_hashes;
  }

  /// In table order.
  std::vector<Finding> breaks_at(Seq version) {
    auto [open, latest] = store.breaks();
    if (latest != version)
      replicas.read({.version = version}, true,
                    [&found = open](Replicas::Replica& replica) { found = replica.reader().breaks(); });
    return std::move(open);
  }

  static std::uint64_t skipped_in(std::span<const Block> blocks) {
    std::uint64_t skipped = 0;
    for (const Block& block : blocks) {
      for (const auto& [reason, count] : block.skipped) skipped += count;
    }
    return skipped;
  }

  Stop& stop;
  Metrics metrics;
  LiveStore store;
  Replicas replicas{store};
  ChangeFeed changes{store, replicas};
  TableHashes unmatched_hashes{store, changes, false};
  TableHashes break_hashes{store, changes, true};
  Sources sources;
  Consumers consumers;
  /// Null unless this is a cluster's worker.
  Relay* relay = nullptr;
  /// As the server started, for its readers: a FIX fee may need a multiplier.
  Settings reading_settings = store.settings();
};

}  // namespace deltamatch
