#include "tables/trade_rows.hpp"

#include <absl/container/inlined_vector.h>

namespace deltamatch {
namespace {

std::vector<std::string> followed_by(std::vector<std::string> columns, const std::vector<std::string>& more) {
  columns.insert(columns.end(), more.begin(), more.end());
  return columns;
}

/// The columns from `time` to `order`.
void write_fields(const TradeView& row, RowWriter& out) {
  out.time(row.time);
  out.date(row.stated_date());
  for (const std::string_view part : {row.account, row.symbol, row.currency}) out.text(part);
  out.word(to_string(row.side));
  for (const auto* figure : {&row.quantity, &row.price, &row.fee, &row.multiplier}) out.decimal(*figure);
  out.word(to_string(row.effect));
  out.text(row.lot);
  out.text(row.order);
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
  for (std::size_t column = 0; column < attributes.size(); ++column) names.push_back(attributes[column]);
  return names;
}

std::vector<std::string> unmatched_columns(const std::vector<std::string>& attributes) {
  return followed_by({"seq", "id", "time", "trade_date", "account", "symbol", "currency", "side", "quantity",
                      "price", "fee", "multiplier", "effect", "lot", "order", "original_quantity"},
                     attributes);
}

void write_unmatched_row(Seq seq, const TradeView& row, std::size_t attributes, RowWriter& out) {
  out.count(seq);
  out.text(row.id);
  write_fields(row, out);
  out.decimal(row.original_quantity);
  end_with_attributes(row, attributes, out);
}

std::vector<std::string> daily_columns(const std::vector<std::string>& attributes) {
  return followed_by({"seq", "action", "id", "ref", "time", "trade_date", "account", "symbol", "currency",
                      "side", "quantity", "price", "fee", "multiplier", "effect", "lot", "order", "ratio"},
                     attributes);
}

void write_daily_row(Seq seq, const TradeView& row, std::size_t attributes, RowWriter& out) {
  out.count(seq);
  out.word(to_string(row.action));
  out.text(row.id);
  out.text(row.ref);
  write_fields(row, out);
  out.word(row.ratio ? row.ratio->new_shares.to_string() + ':' + row.ratio->old_shares.to_string() : "");
  end_with_attributes(row, attributes, out);
}

}  // namespace deltamatch
