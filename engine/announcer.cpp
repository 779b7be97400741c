#include "engine/announcer.hpp"

#include <exception>

namespace deltamatch {

Engine::Subscription Announcer::subscribe(Engine::Subscriber subscriber) {
  const Engine::Subscription subscription{++subscriptions_};
  subscribers_.emplace(subscription, std::make_shared<Engine::Subscriber>(std::move(subscriber)));
  return subscription;
}

void Announcer::take_subscribers(Announcer& other) {
  subscribers_ = std::move(other.subscribers_);
  subscriptions_ = other.subscriptions_;
}

void Announcer::announce(const DailyTable& daily, Seq version) {
  const bool advanced = std::exchange(announced_, version) != version;
  if (keeps_changes_ || subscribers_.empty()) return;
  const ChangeSet changes = changes_.take(daily, version);
  // A reload finds a difference only if the engine was at fault, and then consumers must hear of it.
  if (!advanced && changes.unmatched.empty()) return;
  is_telling_ = true;
  std::exception_ptr failure;
  // A subscriber may subscribe or unsubscribe while it is called, so each is looked up afresh.
  const Engine::Subscription newest{subscriptions_};
  for (auto next = subscribers_.begin(); next != subscribers_.end() && next->first <= newest;) {
    const auto [subscription, subscriber] = *next;
    try {
      (*subscriber)(changes);
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
    next = subscribers_.upper_bound(subscription);
  }
  is_telling_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace deltamatch
