// The parts of `Core` that start it from saved state and play recorded batches.
#include "engine/core.hpp"
#include "engine/history/recall.hpp"

namespace deltamatch {

void Core::start_after(Seq version, History& history) {
  recall_ = std::make_unique<Recall>(history, ledger_, delta_);
  ledger_.floor = history.floor();
  ledger_.daily.skip_to(version);
  version_ = published_version_ = version;
}

Horizon Core::sealed_horizon() const {
  return recall_ ? recall_->horizon() : Horizon();
}

void Core::restore(const SavedBook& saved) {
  const KeyId key = ledger_.daily.keys.intern(saved.key);
  ledger_.terms.restore(key, saved);
  if (saved.is_book) recall_->open_book(key, saved);
}

void Core::restore_pending(const SavedRow& saved) {
  const Slot edit = ledger_.recall(saved);
  ledger_.waiting.add(edit);
  pending_.insert(edit);
}

void Core::play(std::span<const SavedRow> rows, Seq version) {
  DailyTable& daily = ledger_.daily;
  std::vector<std::uint64_t> id_hashes;
  id_hashes.reserve(rows.size());
  for (const SavedRow& saved : rows) {
    id_hashes.push_back(hash_text(saved.row.id()));
    if (saved.trade != 0 && saved.trade <= version_ && !daily.slot_of(saved.trade))
      recall_->by_name(unpack(saved.row, {}).target());
  }
  ledger_.begin(false);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ask_ahead(i, rows.size(), [&](std::size_t later) { ledger_.ids.prefetch(id_hashes[later]); });
    ledger_.play(rows[i], id_hashes[i]);
  }
  if (version < daily.version()) throw std::invalid_argument("a recorded batch ends before its rows do");
  daily.skip_to(version);
  apply();
}

void Core::recall_books(const std::vector<KeyId>& keys, Place from) {
  if (!recall_) return;
  for (const KeyId key : keys) recall_->rewind(key, from);
  match();
}

void Core::recall_rows() {
  if (recall_) recall_->all_rows();
}

void Core::recall_name(std::string_view name) {
  if (recall_) recall_->by_name(name);
}

void Core::cut_at(std::int64_t time, const std::vector<KeyId>& keys) {
  recall_books(keys);
  for (const KeyId key : keys) delta_.cut(key, time);
  until_ = time;
}

}  // namespace deltamatch
