#pragma once

#include "deltamatch/reading.hpp"
#include "deltamatch/table.hpp"
#include "python/native/arrow_table.hpp"
#include "python/native/interruption.hpp"

/// The engine's answers, as Arrow.
namespace deltamatch::bindings {

class Frame;

/// Any table, with every column as text.
ArrowTable text_columns(const Table& table, const Interruption& interruption);

/// The `matches` table, which is the largest, straight from the books. Its figures are doubles if
/// `as_floats`, and else decimals with as few places as each column needs.
ArrowTable match_columns(const Engine& engine, const Filter& filter, bool as_floats, unsigned threads,
                         const Interruption& interruption);

/// For each row of a frame, what ties it to others. Symbols and ids are hashed, and 0 is none.
///   symbol, id                 those of its trade
///   target                     the id that it edits or refers to
///   is_loose                   1 if that may be in another symbol
///   more_symbols, more_ids     any others that it reaches or has, parted by spaces
ArrowTable link_columns(const Frame& frame, const Reading& reading, const Settings& settings);

}  // namespace deltamatch::bindings
