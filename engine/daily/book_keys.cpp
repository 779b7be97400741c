#include "engine/daily/book_keys.hpp"

#include <absl/container/fixed_array.h>
#include <utility>

#include "engine/rows/option_symbol.hpp"

namespace deltamatch {
namespace {

/// A key packed without touching the heap, unless it is long.
class PackedKey {
 public:
  explicit PackedKey(const BookKey& key) : bytes_(key_bound(key)) {
    char* out = bytes_.data();
    put_key(out, key);
    text = {bytes_.data(), out};
  }
  PackedKey(const PackedKey&) = delete;
  PackedKey& operator=(const PackedKey&) = delete;

  std::string_view text;

 private:
  absl::FixedArray<char, 128> bytes_;
};

}  // namespace

const KeyId* BookKeys::find(std::string_view packed, std::uint64_t hash) const {
  return index_.find(hash, [&](KeyId key) { return is_packed_as(key, packed); });
}

std::optional<KeyId> BookKeys::find(const BookKey& key) const {
  const KeyId* found = find(PackedKey(key).text, hash_key(key));
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

KeyId BookKeys::intern(const BookKey& key) {
  const PackedKey packed(key);
  const std::uint64_t hash = hash_key(key);
  const KeyId* found = find(packed.text, hash);
  return found != nullptr ? *found : add(packed.text, hash);
}

[[gnu::flatten]] void BookKeys::intern_all(Batch& batch) {
  const auto rows = batch.rows();
  const auto entries = batch.entries();

  for (std::size_t i = 0; i < rows.size(); ++i) {
    ask_ahead<2>(i, rows.size(), [&](std::size_t later) { prefetch_entry(entries[later].key_hash); });
    ask_ahead(i, rows.size(), [&](std::size_t later) {
      const KeyId* key = likely(entries[later].key_hash);
      rows[later].key = key != nullptr ? *key : kEnd;
      if (key != nullptr) prefetch(*key);
    });
    const std::string_view packed = entries[i].packed_key;
    if (i >= kBurst && rows[i].key != kEnd && is_packed_as(rows[i].key, packed)) [[likely]]
      continue;
    const KeyId* found = find(packed, entries[i].key_hash);
    rows[i].key = found != nullptr ? *found : add_as_booked(packed, entries[i].key_hash);
  }
}

std::string_view BookKeys::spelling_of(std::string_view account, std::string_view symbol) const {
  const auto option = spellings_.empty() ? std::nullopt : OptionSymbol::parse(symbol);
  const auto known = option ? spellings_.find(option->unpadded()) : spellings_.end();
  if (known == spellings_.end()) return symbol;
  // A store of format 1 may have several.
  const auto is_held = [&](std::string_view spelling) {
    const BookKey holding{account, spelling, ""};
    return find(PackedKey(holding).text, hash_key(holding)) != nullptr;
  };
  const auto own = std::ranges::find_if(known->second, is_held);
  return is_held(symbol) ? symbol : own != known->second.end() ? *own : known->second.front();
}

[[gnu::noinline]] KeyId BookKeys::add_as_booked(std::string_view packed, std::uint64_t hash) {
  const char* in = packed.data();
  const BookKey given = take_key(in);
  const std::string_view symbol = spelling_of(given.account, given.symbol);
  return symbol == given.symbol ? add(packed, hash) : intern({given.account, symbol, given.currency});
}

[[gnu::noinline]] KeyId BookKeys::add(std::string_view packed, std::uint64_t hash) {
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
    currencies_.insert((*this)[key].currency);
    record.holding = holding_scope;
    record.next_in_holding = std::exchange(records_[holding_scope].next_in_holding, key);
  }
  index_.insert(hash, key);
  if (is_whole_symbol) symbols_.push_back(key);
  if (const auto option = is_whole_symbol ? OptionSymbol::parse(parts.symbol) : std::nullopt)
    spellings_[option->unpadded()].push_back((*this)[key].symbol);
  return key;
}

}  // namespace deltamatch
