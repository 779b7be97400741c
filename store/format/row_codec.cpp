#include "store/format/row_codec.hpp"

#include "store/format/column_values.hpp"
#include "store/format/row_collector.hpp"

namespace deltamatch {
namespace {

/// A block of format 1 starts with its count, and an empty one goes on with zeros.
constexpr std::string_view kColumnsMark("\0\2", 2);

struct ColumnKind {
  std::string_view name;
  /// Only an `extended` row gives it.
  bool is_rare = false;
  bool walks = false;
};

/// Calls `visit(number, kind, values...)` with each column's value in each of `rows`.
template <class Visit, class... Rows>
[[gnu::always_inline]] inline void for_each_stored(Visit visit, Rows&... rows) {
  std::size_t number = 0;
  for_each_column([&]<class Column>(Column column) __attribute__((always_inline)) {
    constexpr bool kWalks =
        Column::is(column::kWalks) || std::is_same_v<typename Column::Value, std::optional<Time>>;
    if constexpr (!Column::is(column::kPassing))
      visit(number++, ColumnKind{column.name, Column::is(column::kRare), kWalks}, column.in(rows.fields)...);
  });
  visit(number++, ColumnKind{"attributes", true}, rows.fields.attributes...);
  visit(number++, ColumnKind{"source"}, rows.source...);
  visit(number++, ColumnKind{"line"}, rows.line...);
  visit(number++, ColumnKind{"trade"}, rows.trade...);
  visit(number++, ColumnKind{"since"}, rows.since...);
}

template <class Value>
[[gnu::always_inline]] inline bool is_same_value(const Value& left, const Value& right) {
  if constexpr (std::is_same_v<Value, std::string_view>) {
    return left.size() == right.size() && (left.data() == right.data() || same_bytes(left.data(), right));
  } else {
    return left == right;
  }
}

struct ColumnReader {
  Decoder entries;
  /// The row at which its value next changes.
  std::size_t next_row = ~std::size_t{0};
  std::int64_t walked_to = 0;

  void find_next(std::size_t from) { next_row = entries.done() ? ~std::size_t{0} : from + entries.next(); }
};

std::array<ColumnReader, kStoredColumns> open_columns(Decoder& in) {
  std::array<ColumnReader, kStoredColumns> columns;
  const StoredRow types;
  for (std::uint64_t left = in.next(); left > 0; --left) {
    const std::string_view name = in.take(in.next());
    const std::uint64_t type = in.next();
    ColumnReader* known = nullptr;
    for_each_stored(
        [&]<class Value>(std::size_t number, const ColumnKind& kind, const Value& /*value*/) {
          if (kind.name == name && static_cast<std::uint64_t>(stored::type_of<Value>(kind.walks)) == type)
            known = &columns[number];
        },
        types);
    if (known == nullptr)
      throw StoreError("a stored row has the column " + in_quotes(name) +
                       ", which only a later release knows");
    known->entries = Decoder(in.take(in.next()));
    known->find_next(0);
  }
  return columns;
}

[[gnu::flatten]] void decode_columns(Decoder& in, Decoder seqs, RowCollector& rows) {
  auto columns = open_columns(in);
  StoredRow row;
  Seq seq = 0;
  for (std::size_t at = 0; !seqs.done(); ++at) {
    seq += static_cast<Seq>(unzigzag(seqs.next()));
    for_each_stored(
        [&](std::size_t number, const ColumnKind& kind, auto& value) __attribute__((always_inline)) {
          ColumnReader& column = columns[number];
          if (column.next_row != at) return;
          stored::take(column.entries, value, kind.walks ? &column.walked_to : nullptr);
          column.find_next(at + 1);
        },
        row);
    rows.add(seq, row);
  }
}

}  // namespace

[[gnu::noinline]] void RowEncoder::make_room(Column& column, std::size_t size) {
  const auto used = static_cast<std::size_t>(column.end - column.bytes.data());
  column.bytes.resize(2 * (used + size));
  column.end = column.bytes.data() + used;
}

[[gnu::flatten]] void RowEncoder::add(const SavedRow& saved) {
  const auto room = [&](Column& column, std::size_t size) {
    if (static_cast<std::size_t>(column.bytes.data() + column.bytes.size() - column.end) < size) [[unlikely]]
      make_room(column, size);
    return column.end;
  };
  const Seq seq = saved.row.seq;
  room(seqs_, kMaxVarintSize);
  put_varint(seqs_.end, zigzag(static_cast<std::int64_t>(seq - std::exchange(last_seq_, seq))));
  const StoredRow row{unpack(saved.row, saved.key), saved.source,
                      static_cast<std::int32_t>(saved.row.line - static_cast<std::uint32_t>(seq)),
                      static_cast<std::int64_t>(saved.trade), static_cast<std::int64_t>(saved.since)};
  const bool has_rare = std::exchange(was_extended_, saved.row.extended) || saved.row.extended;
  const std::size_t at = count_++;
  for_each_stored(
      [&](std::size_t number, const ColumnKind& kind, const auto& value, auto& last)
          __attribute__((always_inline)) {
            if ((kind.is_rare && !has_rare) || is_same_value(value, last)) return;
            last = value;
            Column& column = columns_[number];
            std::size_t size = kMaxVarintSize + stored::kMostValueBytes;
            if constexpr (requires { value.size(); }) size += value.size();
            char* out = room(column, size);
            put_varint(out, at - std::exchange(column.next_row, at + 1));
            stored::put(out, value, kind.walks ? &column.walked_to : nullptr);
            column.end = out;
          },
      row, last_);
}

void RowEncoder::finish(Encoder& out) {
  const auto write = [&](Column& column) {
    out.text({column.bytes.data(), column.end});
    column.end = column.bytes.data();
    column.next_row = 0;
    column.walked_to = 0;
  };
  out.bytes += kColumnsMark;
  write(seqs_);
  out.number(static_cast<std::size_t>(
      std::ranges::count_if(columns_, [](const Column& column) { return column.next_row != 0; })));
  for_each_stored(
      [&]<class Value>(std::size_t number, const ColumnKind& kind, const Value& /*value*/) {
        if (columns_[number].next_row == 0) return;
        out.text(kind.name);
        out.number(stored::type_of<Value>(kind.walks));
        write(columns_[number]);
      },
      std::as_const(last_));
  count_ = 0;
  last_seq_ = 0;
  last_ = {};
}

void decode_rows(Decoder& in, std::vector<SavedRow>& rows, std::string& tails) {
  const bool has_columns = in.rest().starts_with(kColumnsMark);
  if (has_columns) in.take(kColumnsMark.size());
  const std::size_t size = in.next();
  RowCollector collector(rows, tails, std::min(size, in.rest().size()));
  has_columns ? decode_columns(in, Decoder(in.take(size)), collector)
              : decode_format_1_rows(in, size, collector);
  collector.finish();
}

}  // namespace deltamatch
