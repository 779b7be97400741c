#include "engine/daily/book_keys.hpp"

#include <string>
#include <utility>

namespace deltamatch {
namespace {

std::string packed_text(const BookKey& key) {
  std::string packed(key_bound(key), '\0');
  char* out = packed.data();
  put_key(out, key);
  packed.resize(static_cast<std::size_t>(out - packed.data()));
  return packed;
}

}  // namespace

const KeyId* BookKeys::find(std::string_view packed, std::uint64_t hash) const {
  return index_.find(hash, [&](KeyId key) {
    return records_[key].size == packed.size() && same_bytes(records_[key].packed, packed);
  });
}

std::optional<KeyId> BookKeys::find(const BookKey& key) const {
  const std::string packed = packed_text(key);
  const KeyId* found = find(packed, hash_text(packed));
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

KeyId BookKeys::intern(const BookKey& key) {
  const std::string packed = packed_text(key);
  const std::uint64_t hash = hash_text(packed);
  const KeyId* found = find(packed, hash);
  return found != nullptr ? *found : add(packed, hash);
}

void BookKeys::intern_all(Batch& batch) {
  const auto rows = batch.rows();
  const auto entries = batch.entries();
  constexpr std::size_t kAhead = 16;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + 2 * kAhead < rows.size()) {
      index_.prefetch(entries[i + 2 * kAhead].key_hash);
      const KeyId* likely = index_.find(entries[i + kAhead].key_hash, [](KeyId) { return true; });
      if (likely != nullptr) prefetch(*likely);
    }
    const KeyId* found = find(entries[i].packed_key, entries[i].key_hash);
    rows[i].key = found != nullptr ? *found : add(entries[i].packed_key, entries[i].key_hash);
  }
}

KeyId BookKeys::add(std::string_view packed, std::uint64_t hash) {
  const char* in = packed.data();
  const BookKey parts = take_key(in);
  const bool is_holding = parts.currency.empty();
  const bool is_whole_symbol = is_holding && parts.account.empty();
  const KeyId symbol_scope = is_whole_symbol ? kEnd : intern({"", parts.symbol, ""});
  const KeyId holding_scope = is_holding ? kEnd : intern({parts.account, parts.symbol, ""});

  const auto key = static_cast<KeyId>(records_.size());
  Record& record =
      records_.push_back({nullptr, static_cast<std::uint32_t>(packed.size()), key, key, kEnd, kEnd, {}});
  char* inside = record.short_text.data();
  char*& out = packed.size() <= record.short_text.size() ? inside : long_texts_.room(packed.size());
  record.packed = out;
  put_raw(out, packed);
  if (!is_whole_symbol) {
    record.all_accounts = symbol_scope;
    record.next_in_symbol = std::exchange(records_[symbol_scope].next_in_symbol, key);
  }
  if (!is_holding) {
    record.holding = holding_scope;
    record.next_in_holding = std::exchange(records_[holding_scope].next_in_holding, key);
  }
  index_.insert(hash, key);
  return key;
}

}  // namespace deltamatch
