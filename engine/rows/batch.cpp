#include "engine/rows/batch.hpp"

#include <algorithm>
#include <array>

#include "engine/rows/event.hpp"
#include "engine/rows/remarks.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Holds the place of a derived id: a letter, so that no spreadsheet takes it for a number, and 64 bits.
constexpr std::string_view kUnnamed = "t0000000000000000";

/// Leaves out the fee and the attributes: a second export may add either, and is still the same fill.
std::uint64_t content_hash(const TradeView& trade, std::string_view packed_key, const NameTable& columns) {
  std::array<char, 4 * sizeof(Decimal) + sizeof(Time) + 3> bytes{};
  char* out = bytes.data();
  put_bytes(out, trade.quantity.value_or(0));
  put_bytes(out, trade.price.value_or(0));
  put_bytes(out, trade.ratio.value_or(Ratio{}));
  put_bytes(out, trade.time.value_or(Time()));
  put_bytes(out, trade.action);
  put_bytes(out, trade.side);
  put_bytes(out, trade.effect);
  std::uint64_t hash = hash_text(
      trade.order, hash_text(trade.lot, hash_text({bytes.data(), bytes.size()}, hash_text(packed_key))));
  if (!is_event(trade.action) || (trade.action == Action::kSplit && trade.ratio)) return hash;
  const auto stated = std::get<EventColumns>(event_columns(trade, columns));
  for (const std::string_view text : {stated.to_account, stated.to_symbol})
    hash = text.empty() ? hash : hash_text(text, hash);
  for (const auto& figure : {stated.to_quantity, stated.amount})
    hash = figure ? hash_text(figure->to_string(), hash) : hash;
  return hash;
}

/// Returns the hash from which that id is made, unless older readers had the same content. `remarks` holds
/// the new text.
std::optional<std::uint64_t> leave_room_for_earlier_id(TradeView& trade, std::string& remarks,
                                                       const NameTable& columns) {
  Remarks own = Remarks::unpack(trade.remarks);
  const bool was_derived = own.earlier.lacked_id || (trade.id == kUnnamed && own.earlier.id.empty());
  if (!was_derived || own.earlier == EarlierReading()) return std::nullopt;
  const TradeView earlier = own.earlier.of(trade);
  const BookKey key{earlier.account, earlier.symbol, earlier.currency};
  std::string packed(key_bound(key), '\0');
  char* out = packed.data();
  put_key(out, key);
  own.earlier.id = kUnnamed;
  trade.remarks = remarks = own.pack();
  return content_hash(earlier, {packed.data(), out}, columns);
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
  renamed_.clear();
  has_remarks = false;
  columns_.truncate(0);
  text_.truncate({});
}

std::optional<AttributeColumn> Batch::attribute_column(std::string_view name) {
  if (columns_.size() == kMaxAttributeColumns && !columns_.contains(name)) return std::nullopt;
  return static_cast<AttributeColumn>(columns_.intern(name));
}

std::optional<Fault> Batch::add(TradeView& trade, std::uint32_t line) {
  fill_defaults(trade);
  trade.states_unit_size =
      trade.action == Action::kNew && trade.multiplier == Decimal(1) && !trade.original_quantity;
  if (auto fault = validate(trade)) return fault;
  if (is_event(trade.action)) {
    auto meant = read_event(trade, columns_);
    if (auto* fault = std::get_if<Fault>(&meant)) return std::move(*fault);
  }
  const bool unnamed = trade.id.empty() && !is_edit(trade.action);
  if (unnamed) trade.id = kUnnamed;
  std::string remarks;
  std::optional<std::uint64_t> earlier_hash;
  if (!trade.remarks.empty()) {
    has_remarks = true;
    earlier_hash = leave_room_for_earlier_id(trade, remarks, columns_);
  }
  const BookKey key{trade.account, trade.symbol, trade.currency};
  const std::size_t bound = tail_bound(trade) + key_bound(key);
  if (bound > 2 * kMaxRowBytes) return Fault{"", "", "the row's text is over 1 MiB"};

  char*& cursor = text_.room(bound);
  char* out = cursor;
  put_key(out, key);
  const std::string_view packed_key(cursor, out);
  Row& row = rows_.append();
  pack(trade, row, out);
  row.line = line;
  cursor = out;

  if (unnamed) unnamed_.push_back(entries_.size());
  if (earlier_hash) renamed_.emplace_back(entries_.size(), *earlier_hash);
  entries_.append() = {packed_key,
                       hash_key(key),
                       unnamed ? content_hash(trade, packed_key, columns_) : hash_text(trade.id),
                       static_cast<std::uint32_t>(out - row.tail),
                       trade.derivative,
                       !trade.alias.empty() || !trade.remarks.empty() || trade.original_quantity};
  return std::nullopt;
}

void Batch::put_plain_extension(std::string_view order, std::string_view attributes, char*& out) {
  TradeView trade;
  trade.order = order;
  trade.attributes = attributes;
  put_extension(trade, out);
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
  const auto fill = [](std::string_view id, std::uint64_t hash, std::uint32_t twins) {
    std::uint64_t bits = hash_text({reinterpret_cast<const char*>(&hash), sizeof hash}, twins);
    for (std::size_t at = id.size() - 1; at > 0; --at, bits >>= 4)
      writable(id)[at] = "0123456789abcdef"[bits & 15];
  };
  for (const std::size_t index : unnamed_) {
    std::uint64_t& hash = entries_[index].id_hash;
    fill(rows_[index].id(), hash, seen[hash]++);
    hash = hash_text(rows_[index].id());
  }
  for (const auto& [index, hash] : renamed_) {
    const EarlierReading earlier = Remarks::unpack(unpack(rows_[index], {}).remarks).earlier;
    // These are counted apart from the ids of today, and so are a row's second parts.
    fill(earlier.id, hash, seen[~hash + static_cast<std::uint64_t>(earlier.lacked_this_part)]++);
  }
  unnamed_.clear();
  renamed_.clear();
}

void Batch::adopt_event_columns(NameTable& table) const {
  for (const Row& row : rows_) {
    if (!is_event(row.action)) continue;
    for_each_attribute(unpack(row, {}).attributes, [&](AttributeColumn own, std::string_view /*value*/) {
      const auto* column =
          std::ranges::find(kEventColumns, std::string_view(columns_[own]), &EventColumn::name);
      if (column != kEventColumns.end() && column->is_of(row.action) && table.size() < kMaxAttributeColumns)
        table.intern(column->name);
    });
  }
}

std::vector<Reject> Batch::adopt_columns(NameTable& table, bool strict) {
  if (strict) adopt_event_columns(table);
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
  rows_.truncate(kept);
  entries_.truncate(kept);
  return rejects;
}

}  // namespace deltamatch
