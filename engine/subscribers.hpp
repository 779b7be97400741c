#pragma once

#include <exception>
#include <map>
#include <memory>

#include "deltamatch/engine.hpp"

namespace deltamatch {

class Subscribers {
 public:
  Engine::Subscription add(Engine::Subscriber subscriber) {
    const Engine::Subscription subscription{++made_};
    subscribers_.emplace(subscription, std::make_shared<Engine::Subscriber>(std::move(subscriber)));
    return subscription;
  }
  void remove(Engine::Subscription subscription) { subscribers_.erase(subscription); }

  [[nodiscard]] bool empty() const { return subscribers_.empty(); }
  [[nodiscard]] bool being_told() const { return being_told_; }

  /// Tells all, and then rethrows the first exception, if any.
  void tell(const ChangeSet& changes) {
    being_told_ = true;
    std::exception_ptr failure;
    // A subscriber may subscribe or unsubscribe while it is called, so each is looked up afresh.
    const Engine::Subscription newest{made_};
    for (auto next = subscribers_.begin(); next != subscribers_.end() && next->first <= newest;) {
      const auto [subscription, subscriber] = *next;
      try {
        (*subscriber)(changes);
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
      next = subscribers_.upper_bound(subscription);
    }
    being_told_ = false;
    if (failure) std::rethrow_exception(failure);
  }

 private:
  std::map<Engine::Subscription, std::shared_ptr<Engine::Subscriber>> subscribers_;
  std::uint64_t made_ = 0;
  bool being_told_ = false;
};

}  // namespace deltamatch
