#include "tables/trade_rows.hpp"
#include "values/ratio_text.hpp"

#include <absl/container/inlined_vector.h>

namespace deltamatch {
namespace {

template <unsigned Table>
std::vector<std::string> columns_of(const std::vector<std::string>& attributes) {
  std::vector<std::string> columns{"seq"};
  columns.insert(columns.end(), kColumnNames<Table>.begin(), kColumnNames<Table>.end());
  columns.insert(columns.end(), attributes.begin(), attributes.end());
  return columns;
}

template <unsigned Table>
void write_fields(Seq seq, const TradeView& row, RowWriter& out) {
  out.count(seq);
  for_each_column<Table>([&]<class Column>(Column column) {
    using Value = typename Column::Value;
    const Value& value = column.in(row);
    if constexpr (std::is_same_v<Value, std::string_view>) {
      out.text(value);
    } else if constexpr (std::is_enum_v<Value>) {
      out.word(to_string(value));
    } else if constexpr (std::is_same_v<Value, std::optional<Time>>) {
      out.time(value);
    } else if constexpr (std::is_same_v<Value, std::optional<Date>>) {
      out.date(row.stated_date());
    } else if constexpr (std::is_same_v<Value, std::optional<Ratio>>) {
      out.word(ratio_text(value));
    } else {
      out.decimal(value);
    }
  });
}

void end_with_attributes(const TradeView& row, std::size_t attributes, RowWriter& out) {
  absl::InlinedVector<std::string_view, 32> values(attributes);
  for_each_attribute(row.attributes,
                     [&](AttributeColumn column, std::string_view value) { values.at(column) = value; });
  for (const std::string_view value : values) out.text(value);
  out.end_row();
}

}  // namespace

std::vector<std::string> names_in(const NameTable& attributes) {
  std::vector<std::string> names;
  names.reserve(attributes.size());
  for (std::size_t column = 0; column < attributes.size(); ++column) names.push_back(attributes[column]);
  return names;
}

std::vector<std::string> unmatched_columns(const std::vector<std::string>& attributes) {
  return columns_of<column::kUnmatched>(attributes);
}

[[gnu::flatten]] void write_unmatched_row(Seq seq, const TradeView& row, std::size_t attributes,
                                          RowWriter& out) {
  write_fields<column::kUnmatched>(seq, row, out);
  end_with_attributes(row, attributes, out);
}

std::vector<std::string> daily_columns(const std::vector<std::string>& attributes) {
  return columns_of<column::kDaily>(attributes);
}

void write_daily_row(Seq seq, const TradeView& row, std::size_t attributes, RowWriter& out) {
  write_fields<column::kDaily>(seq, row, out);
  end_with_attributes(row, attributes, out);
}

}  // namespace deltamatch
