#include "engine/core.hpp"

#include <exception>
#include <stdexcept>

#include "engine/daily/admission.hpp"

namespace deltamatch {

Core::Core(Settings settings)
    : settings_(std::move(settings)), ledger_(settings_), delta_(settings_, ledger_.daily) {
  for (const auto& [pattern, multiplier] : settings_.multipliers) {
    if (multiplier <= 0 || multiplier >= kFigureLimit) {
      throw std::invalid_argument("the multiplier for " + in_quotes(pattern) +
                                  " must be above zero and below 10^15");
    }
  }
}

void Core::require_idle() const {
  if (prepared_) throw std::logic_error("a prepared batch must be applied or destroyed first");
  if (publishing_) throw std::logic_error("a subscriber cannot write to the engine that is calling it");
}

Batch& Core::scratch_batch() {
  require_idle();
  scratch_.reset("");
  return scratch_;
}

Receipt Core::prepare(Batch& batch, bool revocable) {
  require_idle();
  ledger_.begin(revocable);
  Receipt receipt = admit(batch, ledger_);
  prepared_ = true;
  return receipt;
}

void Core::discard() {
  ledger_.discard();
  prepared_ = false;
}

void Core::apply() {
  const Staged& batch = ledger_.commit();
  prepared_ = false;
  version_ = ledger_.daily.version();
  pending_.insert(batch.edits.begin(), batch.edits.end());
  for (const Binding& binding : batch.bindings) pending_.erase(binding.edit);
  delta_.queue(batch);
  if (!subscribers_.empty()) changes_.note(batch);
}

std::vector<LotEvent>* Core::events_if_heard() {
  return subscribers_.empty() ? nullptr : changes_.lot_events();
}

void Core::settle(const Executor& executor) {
  if (settled_version_ == version_) return;
  delta_.settle(executor, events_if_heard());
  settled_version_ = version_;
  if (!subscribers_.empty()) tell(changes_.take(daily(), version_));
}

void Core::reload(std::string_view account) {
  require_idle();
  delta_.reload(account, events_if_heard());
  // A reload finds a difference only if the engine was at fault, and then consumers must hear of it.
  if (!subscribers_.empty()) {
    if (const ChangeSet changes = changes_.take(daily(), version_); !changes.unmatched.empty()) tell(changes);
  }
}

Engine::Subscription Core::subscribe(Engine::Subscriber subscriber) {
  const Engine::Subscription subscription{++subscriptions_made_};
  subscribers_.emplace(subscription, std::make_shared<Engine::Subscriber>(std::move(subscriber)));
  return subscription;
}

void Core::tell(const ChangeSet& changes) {
  publishing_ = true;
  std::exception_ptr failure;
  // A subscriber may subscribe or unsubscribe while it is called, so each is looked up afresh.
  const Engine::Subscription newest{subscriptions_made_};
  for (auto next = subscribers_.begin(); next != subscribers_.end() && next->first <= newest;) {
    const auto [subscription, subscriber] = *next;
    try {
      (*subscriber)(changes);
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
    next = subscribers_.upper_bound(subscription);
  }
  publishing_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace deltamatch
