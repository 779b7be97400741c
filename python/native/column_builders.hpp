#pragma once

#include <span>
#include <utility>
#include <vector>

#include "deltamatch/decimal.hpp"
#include "engine/rows/arena.hpp"
#include "python/native/arrow_table.hpp"
#include "values/packing.hpp"
#include "values/text_buffer.hpp"

/// A chunk's cells are gathered where they stay in cache, and then copied once to memory of just their size.
namespace deltamatch::bindings {

constexpr std::size_t kRowsPerChunk = 4096;

template <class Value>
std::span<Value> allocate(TextArena& memory, std::size_t count) {
  constexpr std::size_t kAlignment = 64;
  const std::size_t size = (count * sizeof(Value) + kAlignment - 1) / kAlignment * kAlignment;
  char*& cursor = memory.room(size + kAlignment);
  return {reinterpret_cast<Value*>(std::exchange(cursor, cursor + size)), count};
}

template <class Value>
const Value* copy_to(TextArena& memory, std::span<const Value> values) {
  Value* const copy = allocate<Value>(memory, values.size()).data();
  std::ranges::copy(values, copy);
  return copy;
}

ArrowTable::Column integer_column(TextArena& memory, std::span<const std::int64_t> values);

/// Empty text is null.
class TextCells {
 public:
  /// Up to `kRowsPerChunk` times before `take`.
  void add(std::string_view text) {
    char* out = bytes_.room(text.size());
    put_raw(out, text);
    bytes_.advance_to(out);
    offsets_[++count_] = static_cast<std::int32_t>(bytes_.size());
  }
  /// Adds it until there are `rows` cells.
  void fill_to(std::size_t rows, std::string_view text);
  /// Each call must have the same `memory`.
  ArrowTable::Column take(TextArena& memory);

 private:
  TextBuffer bytes_;
  std::vector<std::int32_t> offsets_ = std::vector<std::int32_t>(kRowsPerChunk + 1);
  std::size_t count_ = 0;
  /// Those last taken. Ids and accounts are often all of one length, and then chunks share them.
  std::span<const std::int32_t> taken_offsets_;
};

/// These take a `Decimal`'s units. This writes them with `places` decimal places, which it first raises as
/// far as they need.
void write_scaled(std::span<const Int128> values, int& places, std::span<Int128> out);
/// Each is the double nearest to its value.
void write_doubles(std::span<const Int128> values, std::span<double> out);

}  // namespace deltamatch::bindings
