#pragma once

#include <optional>
#include <span>

#include "feeds/csv/excerpt.hpp"
#include "feeds/csv/sheet.hpp"

namespace deltamatch {

enum class TableKind : std::uint8_t { kTrades, kPositions };

/// The tables that `reading` or a built-in profile chooses, or else those of this kind, with their rows
/// joined. Nothing for a CSV file that is to be read as it stands. Throws an `InputError` if the choice fits
/// no table, or several that differ. docs/workbooks.md has the rules.
std::optional<Excerpt> choose_tables(std::span<const Sheet> sheets, const Reading& reading, TableKind kind);

}  // namespace deltamatch
