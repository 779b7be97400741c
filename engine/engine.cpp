#include "deltamatch/engine.hpp"

#include <stdexcept>

#include "engine/core.hpp"
#include "engine/explain.hpp"
#include "engine/queries.hpp"
#include "engine/warnings.hpp"

namespace deltamatch {
namespace {

std::vector<Trade> to_trades(const DailyTable& daily, const std::vector<Slot>& slots) {
  std::vector<Trade> rows;
  rows.reserve(slots.size());
  for (const Slot slot : slots) rows.push_back(to_trade(daily[slot].seq, daily.view(slot), daily.attributes));
  return rows;
}

}  // namespace

void Prepared::Discard::operator()(Core* core) const {
  core->discard();
}

Core& core_of(const Engine& engine) {
  return *engine.core_;
}

Engine::Engine(Settings settings) : core_(std::make_unique<Core>(std::move(settings))) {}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Receipt Engine::submit(std::span<const Trade> batch) {
  Receipt receipt = core_->prepare(batch, false);
  core_->apply();
  core_->match();
  return receipt;
}

Prepared Engine::prepare(std::span<const Trade> batch) {
  return {*core_, core_->prepare(batch, true)};
}

Receipt Engine::apply(Prepared batch) {
  if (batch.core_.get() != core_.get()) throw std::logic_error("the batch was not prepared by this engine");
  batch.core_.release()->apply();
  core_->match();
  return std::move(batch.receipt_);
}

void Engine::reload(std::string_view account) {
  core_->reload(account);
}

Engine::Subscription Engine::subscribe(Subscriber subscriber) {
  return core_->announcer.subscribe(std::move(subscriber));
}

void Engine::unsubscribe(Subscription subscription) {
  core_->announcer.unsubscribe(subscription);
}

std::vector<Trade> Engine::unmatched(const Filter& filter) const {
  const DailyTable& daily = core_->daily();
  std::vector<Trade> rows;
  std::vector<Lot> lots;
  for (const KeyId key : books_in_order(*core_, filter)) core_->delta().book(key)->append_lots(daily, lots);
  rows.reserve(lots.size());
  for (const Lot& lot : lots) rows.push_back(to_trade(lot, daily));
  return rows;
}

std::vector<Match> Engine::matches(const Filter& filter) const {
  const DailyTable& daily = core_->daily();
  std::vector<Match> rows;
  for (const KeyId key : books_in_order(*core_, filter)) {
    const OnMatch keep = [&](const Pairing& pairing) {
      rows.push_back(to_match(daily, daily.keys[key], pairing));
    };
    core_->delta().book(key)->replay(daily, {.on_match = &keep});
  }
  return rows;
}

std::vector<Position> Engine::positions(const Filter& filter) const {
  std::vector<Position> rows;
  for (const KeyId key : books_in_order(*core_, filter)) rows.push_back(position_of(*core_, key));
  return rows;
}

std::vector<Trade> Engine::daily(const Filter& filter) const {
  return to_trades(core_->daily(), daily_rows(*core_, filter));
}

std::vector<Trade> Engine::pending(const Filter& filter) const {
  return to_trades(core_->daily(), pending_rows(*core_, filter));
}

std::vector<Warning> Engine::warnings(const Filter& filter) const {
  return warnings_of(*core_, filter);
}

std::vector<Lineage> Engine::explain(std::string_view id) const {
  return lineages_of(*core_, trim(id));
}

Seq Engine::version() const {
  return core_->version();
}

Work Engine::work() const {
  return core_->delta().work();
}

}  // namespace deltamatch
