#pragma once

#include <string>

#include "feeds/files/block.hpp"

/// Rows that a reader has made sense of, on their way to another process. Text formats would lose what only
/// some sources say, such as an alias or that a date was implied, and where in its file each row was.
namespace deltamatch {

constexpr std::string_view kWireType = "application/vnd.deltamatch.rows";

/// The rows of a finished batch from `first` up to `end`.
std::string to_wire(Batch& batch, std::size_t first, std::size_t end);

/// Trusts nothing in `bytes`, and throws an `InputError` if they are not such rows.
void from_wire(std::string_view bytes, Block& block);

}  // namespace deltamatch
