#include "engine/rows/batch.hpp"

#include <algorithm>
#include <array>

#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Holds the place of a derived id: a letter, so that no spreadsheet takes it for a number, and 64 bits.
constexpr std::string_view kUnnamed = "t0000000000000000";

/// Leaves out the fee and the attributes: a second export may add either, and is still the same fill.
std::uint64_t content_hash(const TradeView& trade, std::string_view packed_key) {
  std::array<char, 4 * sizeof(Decimal) + sizeof(Time) + 3> bytes{};
  char* out = bytes.data();
  put_bytes(out, trade.quantity.value_or(0));
  put_bytes(out, trade.price.value_or(0));
  put_bytes(out, trade.ratio.value_or(Ratio{}));
  put_bytes(out, trade.time.value_or(Time()));
  put_bytes(out, trade.action);
  put_bytes(out, trade.side);
  put_bytes(out, trade.effect);
  return hash_text(trade.order,
                   hash_text(trade.lot, hash_text({bytes.data(), bytes.size()}, hash_text(packed_key))));
}

/// A plain trade's row with only its marks set. Setting them one by one reads back bytes that were just
/// written, which stalls.
const Row& blank_row(Side side, Effect effect, bool date_implied, bool has_fee, bool extended) {
  static constexpr auto kBlanks = [] {
    std::array<Row, 64> rows{};
    for (unsigned marks = 0; Row & row : rows) {
      row.side = (marks & 1) != 0 ? Side::kBuy : Side::kSell;
      row.date_implied = (marks & 2) != 0;
      row.has_fee = (marks & 4) != 0;
      row.extended = (marks & 8) != 0;
      row.effect = static_cast<Effect>(marks++ >> 4);
      row.has_time = row.has_date = row.has_quantity = row.has_price = true;
    }
    return rows;
  }();
  const auto bit = [](auto value, int place) { return static_cast<std::size_t>(value) << place; };
  return kBlanks[bit(side == Side::kBuy, 0) | bit(date_implied, 1) | bit(has_fee, 2) | bit(extended, 3) |
                 bit(effect, 4)];
}

/// The batch owns these bytes, and only shows them to others as constant.
char* writable(std::string_view own_text) {
  return const_cast<char*>(own_text.data());
}

}  // namespace

Fault too_many_columns(std::string_view name) {
  return {std::string(name), "", "is one column too many: a table holds 1,000 attributes"};
}

void Batch::reset(std::string_view source) {
  source_ = source;
  rows_.clear();
  entries_.clear();
  unnamed_.clear();
  columns_.truncate(0);
  text_.truncate({});
}

std::optional<AttributeColumn> Batch::attribute_column(std::string_view name) {
  if (columns_.size() == kMaxAttributeColumns && !columns_.contains(name)) return std::nullopt;
  return static_cast<AttributeColumn>(columns_.intern(name));
}

std::optional<Fault> Batch::add(TradeView& trade, std::uint32_t line) {
  fill_defaults(trade);
  if (auto fault = validate(trade)) return fault;
  const bool unnamed = trade.id.empty() && !is_edit(trade.action);
  if (unnamed) trade.id = kUnnamed;
  const BookKey key{trade.account, trade.symbol, trade.currency};
  const std::size_t bound = tail_bound(trade) + key_bound(key);
  if (bound > 2 * kMaxRowBytes) return Fault{"", "", "the row's text is over 1 MiB"};

  char*& cursor = text_.room(bound);
  char* out = cursor;
  put_key(out, key);
  const std::string_view packed_key(cursor, out);
  Row& row = rows_.emplace_back();
  pack(trade, row, out);
  row.line = line;
  cursor = out;

  if (unnamed) unnamed_.push_back(entries_.size());
  entries_.push_back({packed_key, hash_key(key),
                      unnamed ? content_hash(trade, packed_key) : hash_text(trade.id),
                      static_cast<std::uint32_t>(out - row.tail), trade.derivative, !trade.alias.empty()});
  return std::nullopt;
}

[[gnu::flatten]] bool Batch::add(const PlainTrade& trade, std::uint32_t line) {
  const std::size_t extension = trade.order.size() + trade.attributes.size();
  const std::size_t bound = key_bound(trade.key) + trade.id.size() + extension + 7 * kMaxVarintSize;
  if (trade.id.empty() || trade.key.account.empty() || trade.key.symbol.empty() || trade.quantity <= 0 ||
      trade.side == Side::kNone || !is_in_range(trade.time) || !is_in_range(trade.date) ||
      bound > kMaxRowBytes) [[unlikely]]
    return false;
  char*& cursor = text_.room(bound);
  char* out = cursor;
  put_key(out, trade.key);
  const std::string_view packed_key(cursor, out);
  const char* const tail = out;
  put_text(out, trade.id);
  if (extension != 0) put_plain_extension(trade.order, trade.attributes, out);
  cursor = out;
  Row& row = rows_.emplace_back(
      blank_row(trade.side, trade.effect, trade.date_implied, trade.has_fee, extension != 0));
  row.time = trade.time.time_since_epoch().count();
  row.date = trade.date.time_since_epoch().count();
  row.quantity = trade.quantity;
  row.price = trade.price;
  row.fee = trade.fee;
  row.tail = tail;
  row.line = line;
  Entry& entry = entries_.emplace_back();
  entry.packed_key = packed_key;
  entry.key_hash = hash_key(trade.key);
  entry.id_hash = hash_text(trade.id);
  entry.tail_size = static_cast<std::uint32_t>(out - tail);
  return true;
}

std::optional<Fault> Batch::pack_attributes(const Trade& trade, std::string& packed) {
  packed.clear();
  for (const auto& [name, value] : trade.attributes) {
    if (name.empty() || is_reserved_column(name)) return Fault{name, value, "cannot be an attribute's name"};
    const auto column = attribute_column(name);
    if (!column) return too_many_columns(name);
    append_attribute(packed, *column, trim(value));
  }
  return std::nullopt;
}

std::vector<Reject> Batch::add_request(std::span<const Trade> trades) {
  std::vector<Reject> rejects;
  std::string attributes;
  std::uint32_t line = 0;
  for (const Trade& trade : trades) {
    ++line;
    auto fault = pack_attributes(trade, attributes);
    if (!fault) {
      TradeView view = borrow(trade);
      view.attributes = attributes;
      fault = add(view, line);
    }
    if (fault) rejects.push_back(to_reject(std::move(*fault), source_, line));
  }
  Occurrences seen;
  derive_ids(seen);
  return rejects;
}

void Batch::derive_ids(Occurrences& seen) {
  for (const std::size_t index : unnamed_) {
    std::uint64_t& hash = entries_[index].id_hash;
    std::uint64_t bits = hash_text({reinterpret_cast<const char*>(&hash), sizeof hash}, seen[hash]++);
    const std::string_view id = rows_[index].id();
    for (std::size_t at = id.size() - 1; at > 0; --at, bits >>= 4)
      writable(id)[at] = "0123456789abcdef"[bits & 15];
    hash = hash_text(id);
  }
  unnamed_.clear();
}

std::vector<Reject> Batch::adopt_columns(NameTable& table, bool strict) {
  std::vector<std::optional<AttributeColumn>> numbers(columns_.size());
  bool unchanged = true;
  for (std::size_t own = 0; own < numbers.size(); ++own) {
    if ((!strict && table.size() < kMaxAttributeColumns) || table.contains(columns_[own])) {
      numbers[own] = static_cast<AttributeColumn>(table.intern(columns_[own]));
    }
    unchanged = unchanged && numbers[own] == own;
  }
  std::vector<Reject> rejects;
  if (unchanged) return rejects;

  std::size_t kept = 0;
  std::string renumbered;
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const std::string_view packed = unpack(rows_[index], {}).attributes;
    std::optional<Fault> fault;
    renumbered.clear();
    for_each_attribute(packed, [&](AttributeColumn own, std::string_view value) {
      if (!numbers[own]) {
        fault = strict ? Fault{columns_[own], std::string(value),
                               "is not a column of this store, which is strict"}
                       : too_many_columns(columns_[own]);
      }
      append_attribute(renumbered, numbers[own].value_or(0), value);
    });
    if (fault) {
      rejects.push_back(to_reject(std::move(*fault), source_, rows_[index].line));
      continue;
    }
    std::copy(renumbered.begin(), renumbered.end(), writable(packed));
    rows_[kept] = rows_[index];
    entries_[kept++] = entries_[index];
  }
  rows_.resize(kept);
  entries_.resize(kept);
  return rejects;
}

}  // namespace deltamatch
