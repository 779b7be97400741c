#pragma once

#include <string>
#include <vector>

#include "engine/rows/trade_view.hpp"
#include "tables/row_writer.hpp"

/// The two tables whose rows are trades. `attributes` are the store's columns of them, or their number.
namespace deltamatch {

std::vector<std::string> names_in(const NameTable& attributes);

std::vector<std::string> unmatched_columns(const std::vector<std::string>& attributes);
void write_unmatched_row(Seq seq, const TradeView& row, std::size_t attributes, RowWriter& out);

std::vector<std::string> daily_columns(const std::vector<std::string>& attributes);
void write_daily_row(Seq seq, const TradeView& row, std::size_t attributes, RowWriter& out);

}  // namespace deltamatch
