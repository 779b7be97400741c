#include "engine/history/playback.hpp"

#include "engine/core.hpp"
#include "engine/history/recall.hpp"

namespace deltamatch {

Playback::Playback(Core& core) : core_(core) {}
Playback::~Playback() = default;

void Playback::add_column(std::string_view name) {
  core_.ledger_.daily.attributes.intern(name);
}

void Playback::start_after(Seq version, History& history) {
  recall_ = std::make_unique<Recall>(history, core_.ledger_, core_.delta_);
  core_.ledger_.policy.floor = history.floor();
  core_.ledger_.daily.skip_to(version);
  core_.version_ = version;
  core_.announcer.start_after(version);
}

Horizon Playback::sealed_horizon() const {
  return recall_ ? recall_->horizon() : Horizon();
}

void Playback::restore(const SavedBook& saved) {
  const KeyId key = core_.ledger_.daily.keys.intern(saved.key);
  core_.ledger_.terms.restore(key, saved);
  if (saved.is_book) recall_->open_book(key, saved);
}

void Playback::restore_pending(const SavedRow& saved) {
  const Slot edit = core_.ledger_.recall(saved);
  core_.ledger_.waiting.add(edit);
  core_.pending_.insert(edit);
}

void Playback::play(std::span<const SavedRow> rows, Seq version) {
  DailyTable& daily = core_.ledger_.daily;
  std::vector<std::uint64_t> id_hashes;
  std::vector<std::uint64_t> key_hashes;
  id_hashes.reserve(rows.size());
  key_hashes.reserve(rows.size());
  // A sealed day files its rows by book, so in the order of arrival their text is scattered.
  const auto prefetch_text = [&](std::size_t later) {
    prefetch(rows[later].row.tail);
    prefetch(rows[later].key.account.data());
    prefetch(rows[later].key.symbol.data());
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ask_ahead(i, rows.size(), prefetch_text);
    const SavedRow& saved = rows[i];
    id_hashes.push_back(hash_text(saved.row.id()));
    key_hashes.push_back(hash_key(saved.key));
    if (saved.trade != 0 && saved.trade <= core_.version_ && !daily.slot_of(saved.trade))
      recall_->by_name(unpack(saved.row, {}).target());
  }
  core_.ledger_.begin(false);
  core_.ledger_.terms.cover_new_keys();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ask_ahead<2>(i, rows.size(), [&](std::size_t later) { daily.keys.prefetch_entry(key_hashes[later]); });
    ask_ahead(i, rows.size(), [&](std::size_t later) {
      prefetch_text(later);
      core_.ledger_.ids.prefetch(id_hashes[later]);
      const KeyId* key = daily.keys.likely(key_hashes[later]);
      if (key == nullptr) return;
      daily.keys.prefetch(*key);
      core_.ledger_.terms.prefetch(*key);
    });
    core_.ledger_.play(rows[i], id_hashes[i]);
  }
  if (version < daily.version()) throw std::invalid_argument("a recorded batch ends before its rows do");
  daily.skip_to(version);
  core_.apply();
}

void Playback::recall_books(const std::vector<KeyId>& keys, Place from) {
  if (!recall_) return;
  for (const KeyId key : keys) recall_->rewind(key, from);
  recall_->follow_links();
  core_.match();
}

void Playback::recall_rows() {
  if (recall_) recall_->all_rows();
}

void Playback::recall_day(std::size_t day) {
  if (recall_) recall_->rows_of(day);
}

void Playback::recall_scopes(const std::vector<KeyId>& scopes) {
  for (const KeyId scope : scopes) recall_->by_scope(scope);
}

void Playback::recall_name(std::string_view name) {
  if (recall_) recall_->by_name(name);
}

void Playback::cut_at(std::int64_t time, const std::vector<KeyId>& keys) {
  recall_books(keys);
  for (const KeyId key : keys) core_.delta_.cut(key, time);
  until_ = time;
}

}  // namespace deltamatch
