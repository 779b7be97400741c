#pragma once

#include "python/native/frame_column.hpp"

/// Arrow's values as text that the readers of files take. One that is out of range is written too, for them
/// to reject.
namespace deltamatch::bindings {

/// The shortest that gives the same float; nothing for a NaN.
std::string_view float_text(float value, CellRoom& room);
std::string_view float_text(double value, CellRoom& room);
/// `bytes` are a signed little-endian integer of up to 256 bits.
std::string_view decimal_text(std::string_view bytes, int places, CellRoom& room);
std::string_view date_text(std::int64_t days, CellRoom& room);
std::string_view clock_text(std::int64_t ticks, int places, CellRoom& room);
std::string_view timestamp_text(std::int64_t ticks, const ColumnType& type, bool is_local, CellRoom& room);

}  // namespace deltamatch::bindings
