#pragma once

#include "deltamatch/rows.hpp"

/// Rows on their way to another process. Text formats would lose what only some sources say, such as an alias
/// or that a date was implied, and where in its file each row was.
namespace deltamatch {

constexpr std::string_view kWireType = "application/vnd.deltamatch.rows";
/// Several runs in one body, each after its size in decimal digits and a line end.
constexpr std::string_view kWireRunsType = "application/vnd.deltamatch.runs";

/// A run is this start, and then any of the rows.
std::string wire_start(Rows& rows);
void append_wire_row(Rows& rows, std::size_t row, std::string& run);
/// The run of those from `first` up to `end`.
std::string to_wire(Rows& rows, std::size_t first, std::size_t end);

/// `rows` borrows `bytes`. It trusts nothing in them, and throws an `InputError` if they are not a run.
void from_wire(std::string_view bytes, Rows& rows);

}  // namespace deltamatch
