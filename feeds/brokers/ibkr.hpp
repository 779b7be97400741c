#pragma once

#include "feeds/brokers/broker_row.hpp"

/// The parts of `rewrite_ibkr`. Columns are asked for by their names in Flex XML, Flex CSV and the Activity
/// Statement.
namespace deltamatch::ibkr {

void rewrite_options(std::span<BrokerRow> rows);
void rewrite_corporate_actions(std::span<BrokerRow> rows);
void rewrite_transfers(std::span<BrokerRow> rows);
void follow_renames(std::span<BrokerRow> rows);

inline std::string_view category_of(const BrokerRow& row) {
  return row.cell({"assetCategory", "AssetClass", "Asset Category"});
}
inline bool is_option(const BrokerRow& row) {
  return is_any(category_of(row), {"OPT", "FOP", "FSFOP"}) || has_any(category_of(row), {"option"});
}
inline std::string_view account_of(const BrokerRow& row) {
  return row.cell({"accountId", "ClientAccountID", "Statement Account", "Account"});
}
inline Decimal quantity_of(const BrokerRow& row) {
  return row.number(row.cell({"quantity", "Qty"}));
}
/// As written.
inline std::string_view day_of(const BrokerRow& row) {
  const std::string_view when = row.cell({"dateTime", "Date/Time", "date", "reportDate", "Report Date"});
  return when.substr(0, when.find_first_of(";, "));
}
bool has_code(const BrokerRow& row, Spellings codes);

}  // namespace deltamatch::ibkr
