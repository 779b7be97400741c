#include "engine/core.hpp"

#include <stdexcept>

#include "engine/daily/admission.hpp"
#include "engine/history/recall.hpp"
#include "engine/queries.hpp"

namespace deltamatch {

Core::Core(Settings settings)
    : settings_(std::move(settings)), ledger_(settings_), delta_(settings_, ledger_) {
  for (const auto& [pattern, multiplier] : settings_.multipliers) {
    if (multiplier <= 0 || multiplier >= kFigureLimit) {
      throw std::invalid_argument("the multiplier for " + in_quotes(pattern) +
                                  " must be above zero and below 10^15");
    }
  }
}

Effects* Core::effects_if_heard() {
  ChangeLog* const log = announcer.log();
  return log != nullptr ? &log->effects : nullptr;
}

void Core::require_idle() const {
  if (prepared_) throw std::logic_error("a prepared batch must be applied or destroyed first");
  if (announcer.is_telling())
    throw std::logic_error("a subscriber cannot write to the engine that is calling it");
}

Receipt Core::prepare(std::span<const Trade> request, bool revocable, std::string_view source) {
  require_idle();
  scratch_.reset(source);
  const std::vector<Reject> malformed = scratch_.add_request(request);
  Receipt receipt = prepare(scratch_, revocable);
  receipt.rejects.insert(receipt.rejects.end(), malformed.begin(), malformed.end());
  std::ranges::sort(receipt.rejects, {}, &Reject::line);
  return receipt;
}

Receipt Core::prepare(std::span<Batch* const> parts, bool revocable) {
  require_idle();
  for (Batch* part : parts) {
    if (Recall* recall = playback.recall()) recall->for_deciding(*part);
  }
  ledger_.begin(revocable);
  Receipt receipt;
  for (Batch* part : parts) admit(*part, ledger_, receipt);
  receipt.version = ledger_.daily.version();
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
  if (Recall* recall = playback.recall()) recall->for_matching(batch);
  delta_.queue(batch);
  if (Recall* recall = playback.recall()) recall->follow_links();
  if (ChangeLog* log = announcer.log()) log->note(batch);
}

void Core::match(const Executor& executor) {
  delta_.match(executor, effects_if_heard());
  announcer.announce(daily(), version_);
}

void Core::reload(std::string_view account) {
  require_idle();
  if (playback.recall() != nullptr) playback.recall_books(books_in_order(*this, {std::string(account), ""}));
  delta_.reload(account);
  match();
}

}  // namespace deltamatch
