#include "deltamatch/store.hpp"

#include "store/writer.hpp"

namespace deltamatch {

Writer& writer_of(Store& store) {
  return *store.writer_;
}

Store::Store(const Path& folder, StoreOptions options)
    : writer_(std::make_unique<Writer>(folder, std::move(options))) {}
Store::Store(Store&& other) noexcept = default;
Store& Store::operator=(Store&& other) noexcept = default;
Store::~Store() = default;

Receipt Store::submit(std::span<const Trade> batch, const std::optional<SourcePosition>& position) {
  return writer_->submit(batch, position);
}

std::optional<std::string> Store::position(const std::string& source) const {
  const auto lock = writer_->hold();
  const auto found = writer_->positions.find(source);
  return found == writer_->positions.end() ? std::nullopt : std::optional(found->second);
}

Seq Store::roll() {
  const auto lock = writer_->hold();
  return writer_->roll();
}

Vacuumed Store::vacuum() {
  const auto lock = writer_->hold();
  return writer_->vacuum();
}

void Store::checkpoint() {
  const auto lock = writer_->hold();
  writer_->checkpoint();
}

void Store::reload(std::string_view account) {
  const auto lock = writer_->hold();
  writer_->or_fail([&] { writer_->core().reload(account); });
}

Engine::Subscription Store::subscribe(Engine::Subscriber subscriber) {
  const auto lock = writer_->hold();
  return writer_->engine().subscribe(std::move(subscriber));
}

void Store::unsubscribe(Engine::Subscription subscription) {
  const auto lock = writer_->hold();
  writer_->engine().unsubscribe(subscription);
}

std::vector<Trade> Store::unmatched(const Filter& filter) const {
  const auto lock = writer_->hold();
  return writer_->engine().unmatched(filter);
}

std::vector<Position> Store::positions(const Filter& filter) const {
  const auto lock = writer_->hold();
  return writer_->engine().positions(filter);
}

std::vector<Trade> Store::pending(const Filter& filter) const {
  const auto lock = writer_->hold();
  return writer_->engine().pending(filter);
}

Seq Store::version() const {
  const auto lock = writer_->hold();
  return writer_->engine().version();
}

const std::vector<std::string>& Store::notices() const {
  return writer_->notices;
}

}  // namespace deltamatch
