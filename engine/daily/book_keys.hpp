#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/daily/hash_index.hpp"
#include "engine/rows/arena.hpp"
#include "engine/rows/batch.hpp"
#include "engine/rows/row.hpp"

namespace deltamatch {

/// Numbers each (account, symbol, currency) that a row has given, whole or in part.
///
/// Two partial keys serve as **scopes**: (account, symbol, "") is a *holding*, and covers the symbol in every
/// currency; ("", symbol, "") covers it in every account too.
class BookKeys {
 public:
  KeyId intern(const BookKey& key);
  [[nodiscard]] std::optional<KeyId> find(const BookKey& key) const;
  /// An option's symbol may be padded in several ways. This is how the table has it, if it does.
  [[nodiscard]] std::string_view spelling_of(std::string_view account, std::string_view symbol) const;
  /// Sets the `key` of each of the batch's rows, in that spelling.
  void intern_all(Batch& batch);

  [[nodiscard]] BookKey operator[](KeyId key) const {
    const char* in = records_[key].packed;
    return take_key(in);
  }
  [[nodiscard]] const char* packed(KeyId key) const { return records_[key].packed; }
  [[nodiscard]] std::size_t size() const { return records_.size(); }

  /// The scope of each symbol in all accounts, in the order that they came.
  [[nodiscard]] std::span<const KeyId> symbols() const { return symbols_; }
  [[nodiscard]] const absl::flat_hash_set<std::string_view>& currencies() const { return currencies_; }

  void prefetch(KeyId key) const { deltamatch::prefetch(&records_[key]); }

  /// For asking ahead, by `hash_key`: where the key is filed; and once that has come, which key it probably
  /// is.
  void prefetch_entry(std::uint64_t hash) const { index_.prefetch(hash); }
  [[nodiscard]] const KeyId* likely(std::uint64_t hash) const {
    return index_.find(hash, [](KeyId) { return true; });
  }

  [[nodiscard]] KeyId holding(KeyId key) const { return records_[key].holding; }
  [[nodiscard]] KeyId all_accounts(KeyId key) const { return records_[key].all_accounts; }

  /// Visits `scope` and every key that it covers.
  template <class Visit>
  void for_each_in(KeyId scope, Visit visit) const {
    const bool whole_symbol = all_accounts(scope) == scope;
    for (KeyId key = scope; key != kEnd;
         key = whole_symbol ? records_[key].next_in_symbol : records_[key].next_in_holding) {
      visit(key);
    }
  }

 private:
  static constexpr KeyId kEnd = ~KeyId{0};

  /// A short key's text sits in its record, so that confirming it costs one cache line.
  struct alignas(64) Record {
    const char* packed;
    std::uint32_t size;
    KeyId holding, all_accounts;
    KeyId next_in_holding, next_in_symbol;
    std::array<char, 36> short_text;
  };
  static_assert(sizeof(Record) == 64);

  [[nodiscard]] const KeyId* find(std::string_view packed, std::uint64_t hash) const;
  [[nodiscard]] bool is_packed_as(KeyId key, std::string_view packed) const {
    return records_[key].size == packed.size() && same_bytes(records_[key].packed, packed);
  }
  KeyId add(std::string_view packed, std::uint64_t hash);
  KeyId add_as_booked(std::string_view packed, std::uint64_t hash);

  Chunks<Record> records_;
  TextArena long_texts_;
  HashIndex index_;
  std::vector<KeyId> symbols_;
  absl::flat_hash_set<std::string_view> currencies_;
  /// Of options, by their symbols without padding.
  absl::flat_hash_map<std::string, std::vector<std::string_view>> spellings_;
};

}  // namespace deltamatch
