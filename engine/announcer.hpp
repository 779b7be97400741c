#pragma once

#include <map>
#include <memory>

#include "deltamatch/engine.hpp"
#include "engine/changes.hpp"

namespace deltamatch {

/// Tells whoever listens to an engine what its batches changed. While nobody does, it costs nothing.
class Announcer {
 public:
  Engine::Subscription subscribe(Engine::Subscriber subscriber);
  void unsubscribe(Engine::Subscription subscription) { subscribers_.erase(subscription); }
  /// For an engine that takes the place of another.
  void take_subscribers(Announcer& other);
  [[nodiscard]] bool is_telling() const { return is_telling_; }

  /// From now on the changes are left here, for the caller to take, and no subscriber is told.
  ChangeLog& keep_changes() {
    keeps_changes_ = true;
    return changes_;
  }
  void stop_keeping_changes() { keeps_changes_ = false; }

  /// Where changes are to be noted; null if nobody listens.
  [[nodiscard]] ChangeLog* log() { return keeps_changes_ || !subscribers_.empty() ? &changes_ : nullptr; }
  void start_after(Seq version) { announced_ = version; }
  /// Tells all, and then rethrows the first exception, if any.
  void announce(const DailyTable& daily, Seq version);

 private:
  std::map<Engine::Subscription, std::shared_ptr<Engine::Subscriber>> subscribers_;
  std::uint64_t subscriptions_ = 0;
  ChangeLog changes_;
  Seq announced_ = 0;
  bool keeps_changes_ = false;
  bool is_telling_ = false;
};

}  // namespace deltamatch
