#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "python/native/arrow_abi.hpp"

namespace deltamatch::bindings {

/// Columns in Arrow's layout, ready to be handed over.
struct ArrowTable {
  struct Field {
    std::string name, format;
  };
  struct Column {
    std::int64_t nulls = 0;
    /// Which cells are not null, the values or a text's offsets, and a text's bytes.
    std::array<const void*, 3> buffers{};
  };
  struct Chunk {
    std::size_t rows = 0;
    std::vector<Column> columns{};
    /// What the buffers lie in.
    std::shared_ptr<const void> memory{};
  };

  std::vector<Field> fields;
  std::vector<Chunk> chunks{};
};

/// Fills `stream`. Each array that it gives keeps its own memory alive.
void export_stream(ArrowTable table, ArrowArrayStream& stream);

}  // namespace deltamatch::bindings
