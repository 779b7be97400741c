#pragma once

#include <mutex>

#include "api/internals.hpp"
#include "live/live_writer.hpp"

namespace deltamatch {

/// Engines that follow the journal, from which queries are answered, so that none holds up the writer. One
/// keeps to the present and one travels, so that time travel does not hold up the present either.
class Replicas {
 public:
  using Clock = std::chrono::steady_clock;

  class Replica {
   public:
    [[nodiscard]] Seq version() const { return reader_->version; }
    /// The last one asked for is kept, for its next page.
    const Table& table(std::string_view name, const Filter& filter);
    /// The reader may load its engine again, which that table would not outlast.
    Reader& reader() {
      table_.reset();
      return *reader_;
    }
    const Core& books(const Filter& filter) { return core_of(reader().engine_for("unmatched", filter)); }

   private:
    friend Replicas;
    std::mutex mutex_;
    std::unique_ptr<Reader> reader_;
    std::uint64_t generation_ = 0;
    Clock::time_point last_used_;

    std::optional<Table> table_;
    std::tuple<std::string, std::string, std::string> table_key_;
  };

  explicit Replicas(LiveWriter& live) : live_(live) {}

  /// Lends `use` a replica at `when`. With `all_history` it will bring in every sealed row.
  void read(When when, bool all_history, absl::FunctionRef<void(Replica&)> use);
  /// Frees those that have not been asked for a while.
  void release_idle();

 private:
  void move(Replica& replica, const When& when);

  LiveWriter& live_;
  Replica present_;
  Replica past_;
};

}  // namespace deltamatch
