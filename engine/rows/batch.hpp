#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deltamatch/tables.hpp"
#include "engine/rows/arena.hpp"
#include "engine/rows/plain_trade.hpp"
#include "engine/rows/row.hpp"
#include "engine/rows/validation.hpp"

namespace deltamatch {

/// Rows on their way in: checked, packed and hashed. None of that needs the engine, so batches can be
/// filled on many threads while one prepares.
class Batch {
 public:
  /// What preparing needs to know of a row besides the row.
  struct Entry {
    std::string_view packed_key;
    std::uint64_t key_hash;
    /// Of the id; until one is derived, of the content.
    std::uint64_t id_hash;
    std::uint32_t tail_size;
    bool derivative;
    bool has_alias;
  };

  /// How often each row without an id has occurred in one file or request.
  using Occurrences = absl::flat_hash_map<std::uint64_t, std::uint32_t>;

  /// Empties the batch and keeps its memory. `source` names the file in rejects and lineage.
  void reset(std::string_view source);

  /// The number under which to pack an attribute; nothing past the limit on columns.
  std::optional<AttributeColumn> attribute_column(std::string_view name);

  /// Fills `trade`'s defaults and adds it, or says why not.
  std::optional<Fault> add(TradeView& trade, std::uint32_t line);

  /// The same row by a shorter way. False if it needs the longer, for a default or for its fault.
  bool add(const PlainTrade& trade, std::uint32_t line);

  /// Adds a whole request, and returns the rows that it refused.
  std::vector<Reject> add_request(std::span<const Trade> trades);

  /// Must be called on a source's batches in order, before they are prepared.
  void derive_ids(Occurrences& seen);
  /// After that.
  void reverse() {
    std::ranges::reverse(rows_);
    std::ranges::reverse(entries_);
  }

  /// Renumbers the rows' attributes as `table` has them, adding the columns that it lacks unless `strict`.
  /// Rows with a value in a column that is not added are taken out and returned.
  std::vector<Reject> adopt_columns(NameTable& table, bool strict);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const NameTable& columns() const { return columns_; }
  [[nodiscard]] std::span<Row> rows() { return rows_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] BookKey key_of(std::size_t row) const {
    const char* packed = entries_[row].packed_key.data();
    return take_key(packed);
  }

 private:
  std::optional<Fault> pack_attributes(const Trade& trade, std::string& packed);

  std::string source_;
  std::vector<Row> rows_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> unnamed_;
  NameTable columns_;
  TextArena text_;
};

inline Reject to_reject(Fault fault, std::string_view file, std::uint64_t line) {
  return {std::string(file), line, std::move(fault.column), std::move(fault.value), std::move(fault.reason)};
}

/// For a row whose attribute would be one column too many.
Fault too_many_columns(std::string_view name);

}  // namespace deltamatch
