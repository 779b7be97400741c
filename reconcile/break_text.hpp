#pragma once

#include <array>

#include "deltamatch/breaks.hpp"

/// A break as the cells of its table, which is also how it is hashed and published.
namespace deltamatch {

constexpr std::array<std::string_view, 15> kBreakColumns{
    "kind",       "fields",     "account",         "symbol",       "currency",
    "side",       "trade_date", "ours_ids",        "theirs_ids",   "ours_quantity",
    "ours_price", "ours_fee",   "theirs_quantity", "theirs_price", "theirs_fee"};
/// A pair has the columns from the account on. The last six are figures.
constexpr std::size_t kFirstCompared = 2, kFirstFigure = 9;
using BreakCells = std::array<std::string, kBreakColumns.size()>;

/// These come last. A released client does not know them, so they are hashed as attributes are. Only a store
/// has the last two.
constexpr std::array<std::string_view, 5> kLaterBreakColumns{"cause", "fix", "action", "note", "assignee"};
using LaterCells = std::array<std::string, kLaterBreakColumns.size()>;
LaterCells later_cells_of(const Break& found);
void take_later_cells(const LaterCells& cells, Break& found);

BreakCells cells_of(const Comparison& compared);
BreakCells cells_of(const Break& found);
/// All that the cells say of it.
Break break_of(const BreakCells& cells);

std::string joined_ids(const std::vector<std::string>& ids);

}  // namespace deltamatch
