#pragma once

#include <boost/json/object.hpp>
#include <chrono>
#include <functional>
#include <list>
#include <mutex>

#include "deltamatch/held_table.hpp"

namespace deltamatch {

/// The tables that people are looking at, so that scrolling one does not make it again. Any thread may call
/// it.
class Views {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{1} << 30;

  struct View {
    HeldTable table;
    Seq version;
    /// What a report says beside its rows.
    boost::json::object notes{};
  };
  struct Chosen {
    std::shared_ptr<const View> view;
    std::shared_ptr<const std::vector<std::uint32_t>> rows;
  };

  /// Calls `make` unless a view with this key is held.
  Chosen find(const std::string& key, const RowChoice& choice, const std::function<View()>& make);
  void release_idle();

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::string key;
    RowChoice choice;
    Chosen chosen;
    Clock::time_point last_used;
  };

  std::mutex mutex_;
  /// The latest first.
  std::list<Entry> entries_;
};

}  // namespace deltamatch
