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
    /// Of the id, or 0 if that was put off; until an id is derived, of the content.
    std::uint64_t id_hash;
    std::uint32_t tail_size;
    bool derivative;
    /// It has an alias or remarks, or is carried, so admission cannot take it the short way.
    bool is_unusual;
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
  template <class Load = LoadExactly>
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

  /// Ids that rise need no hash, so whoever admits the batch says whether its next rows are likely to.
  bool hashes_ids = true;
  /// Whether any row has remarks.
  bool has_remarks = false;

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const NameTable& columns() const { return columns_; }
  [[nodiscard]] std::span<Row> rows() { return rows_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] BookKey key_of(std::size_t row) const {
    const char* packed = entries_[row].packed_key.data();
    return take_key(packed);
  }

 private:
  static void put_plain_extension(std::string_view order, std::string_view attributes, char*& out);
  /// What an event needs to say is never a column too many for a strict table.
  void adopt_event_columns(NameTable& table) const;
  std::optional<Fault> pack_attributes(const Trade& trade, std::string& packed);

  std::string source_;
  Scratch<Row> rows_;
  Scratch<Entry> entries_;
  std::vector<std::size_t> unnamed_;
  /// Those of them that older readers would have given another id, and the hash of their content then.
  std::vector<std::pair<std::size_t, std::uint64_t>> renamed_;
  NameTable columns_;
  TextArena text_;
};

/// `put_text`, in one move where the text allows it. It may write `LoadPadded::kReadable` bytes too many.
template <class Load>
[[gnu::always_inline]] inline void put_short_text(char*& out, std::string_view text) {
  if (!std::is_same_v<Load, LoadPadded> || text.size() > LoadPadded::kReadable) return put_text(out, text);
  *out = static_cast<char>(text.size());
  std::memcpy(out + 1, text.data(), LoadPadded::kReadable);
  out += 1 + text.size();
}

template <class Load>
bool Batch::add(const PlainTrade& trade, std::uint32_t line) {
  // Setting a row's marks one by one reads back bytes that were just written, which stalls.
  static constexpr auto kMarks = [] {
    std::array<Marks, 64> all{};
    for (unsigned bits = 0; Marks & marks : all) {
      marks.side = (bits & 1) != 0 ? Side::kBuy : Side::kSell;
      marks.date_implied = (bits & 2) != 0;
      marks.has_fee = (bits & 4) != 0;
      marks.extended = (bits & 8) != 0;
      marks.effect = static_cast<Effect>(bits++ >> 4);
      marks.has_time = marks.has_date = marks.has_quantity = marks.has_price = true;
    }
    return all;
  }();
  const std::size_t extension = trade.order.size() + trade.attributes.size();
  const std::size_t bound =
      key_bound(trade.key) + trade.id.size() + extension + 7 * kMaxVarintSize + LoadPadded::kReadable;
  if (trade.id.empty() || trade.key.account.empty() || trade.key.symbol.empty() || trade.quantity <= 0 ||
      trade.side == Side::kNone || !is_in_range(trade.time) || !is_in_range(trade.date) ||
      bound > kMaxRowBytes) [[unlikely]]
    return false;
  const std::uint64_t key_hash = hash_key<Load>(trade.key);
  char*& cursor = text_.room(bound);
  char* out = cursor;
  put_short_text<Load>(out, trade.key.account);
  put_short_text<Load>(out, trade.key.symbol);
  put_short_text<Load>(out, trade.key.currency);
  const std::string_view packed_key(cursor, out);
  const char* const tail = out;
  put_short_text<Load>(out, trade.id);
  cursor = out;
  if (extension != 0) put_plain_extension(trade.order, trade.attributes, cursor);
  const auto bit = [](auto value, int place) { return static_cast<std::size_t>(value) << place; };
  const Marks& marks = kMarks[bit(trade.side == Side::kBuy, 0) | bit(trade.date_implied, 1) |
                              bit(trade.has_fee, 2) | bit(extension != 0, 3) | bit(trade.effect, 4)];
  const auto tail_size = static_cast<std::uint32_t>(cursor - tail);
  Row& row = rows_.append();
  std::memcpy(static_cast<Marks*>(&row), &marks, sizeof marks);
  row.time = trade.time.time_since_epoch().count();
  row.quantity = trade.quantity;
  row.price = trade.price;
  row.fee = trade.fee;
  row.tail = tail;
  row.line = line;
  row.date = static_cast<std::int32_t>(day_number(trade.date));
  Entry& entry = entries_.append();
  entry.packed_key = packed_key;
  entry.key_hash = key_hash;
  entry.id_hash = hashes_ids ? hash_text(trade.id) : 0;
  entry.tail_size = tail_size;
  entry.derivative = entry.is_unusual = false;
  return true;
}

inline Reject to_reject(Fault fault, std::string_view file, std::uint64_t line) {
  return {std::string(file), line, std::move(fault.column), std::move(fault.value), std::move(fault.reason)};
}

/// For a row whose attribute would be one column too many.
Fault too_many_columns(std::string_view name);

}  // namespace deltamatch
