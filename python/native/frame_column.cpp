#include "python/native/frame_column.hpp"

#include <charconv>

#include "engine/rows/validation.hpp"
#include "python/native/value_text.hpp"
#include "values/packing.hpp"
#include "values/text.hpp"

namespace deltamatch::bindings {

[[gnu::always_inline]] inline std::int64_t FrameColumn::integer(std::size_t row) const {
  const bool is_unsigned = type_.kind == ColumnType::Kind::kUnsigned;
  if (type_.width == 8) return value<std::int64_t>(row);
  if (type_.width == 4)
    return is_unsigned ? std::int64_t{value<std::uint32_t>(row)} : value<std::int32_t>(row);
  if (type_.width == 2)
    return is_unsigned ? std::int64_t{value<std::uint16_t>(row)} : value<std::int16_t>(row);
  return is_unsigned ? std::int64_t{value<std::uint8_t>(row)} : std::int64_t{value<std::int8_t>(row)};
}

[[gnu::always_inline]] inline std::string_view FrameColumn::stored_text(std::size_t row) const {
  const auto data = [&](std::size_t buffer) { return static_cast<const char*>(array_.buffers[2 + buffer]); };
  if (type_.kind == ColumnType::Kind::kText) return {data(0) + integer(row), data(0) + integer(row + 1)};
  // A view holds a short text itself, and says where a longer one is.
  constexpr std::size_t kLongestInside = 12;
  const auto [size, prefix, buffer, offset] = value<std::array<std::uint32_t, 4>>(row);
  return {size <= kLongestInside ? bytes_of(row) + sizeof size : data(buffer) + offset, size};
}

[[gnu::noinline]] std::string_view FrameColumn::written(std::size_t row, CellRoom& room,
                                                        bool is_local) const {
  char* const out = room.data();
  switch (type_.kind) {
    case ColumnType::Kind::kNull:
      return {};
    case ColumnType::Kind::kText:
    case ColumnType::Kind::kTextView:
      return trim(stored_text(row));
    case ColumnType::Kind::kBool:
      return bit(1, row) ? "true" : "false";
    case ColumnType::Kind::kSigned:
      return {out, std::to_chars(out, room.end(), integer(row)).ptr};
    case ColumnType::Kind::kUnsigned:
      return {out, std::to_chars(out, room.end(), static_cast<std::uint64_t>(integer(row))).ptr};
    case ColumnType::Kind::kFloat:
      return type_.width == 4 ? float_text(value<float>(row), room) : float_text(value<double>(row), room);
    case ColumnType::Kind::kDecimal:
      return decimal_text({bytes_of(row), type_.width}, type_.places, room);
    case ColumnType::Kind::kDate:
      return date_text(
          type_.width == 4
              ? integer(row)
              : std::chrono::floor<std::chrono::days>(std::chrono::milliseconds(integer(row))).count(),
          room);
    case ColumnType::Kind::kClock:
      return clock_text(integer(row), type_.places, room);
    case ColumnType::Kind::kTimestamp:
      return timestamp_text(integer(row), type_, is_local, room);
  }
  return {};
}

[[gnu::always_inline]] inline std::string_view FrameColumn::cell(std::size_t row, CellRoom& room,
                                                                 bool is_local) const {
  const auto of = [&](const FrameColumn& column, std::size_t at) __attribute__((always_inline)) {
    if (column.is_null(at)) return std::string_view();
    const bool is_text =
        column.type_.kind == ColumnType::Kind::kText || column.type_.kind == ColumnType::Kind::kTextView;
    return is_text ? trim(column.stored_text(at)) : column.written(at, room, is_local);
  };
  if (!type_.values) return of(*this, row);
  return is_null(row) ? std::string_view()
                      : of({*type_.values, *array_.dictionary, 0}, static_cast<std::size_t>(integer(row)));
}

std::string_view FrameColumn::text(std::size_t row, CellRoom& room) const {
  return cell(row, room, false);
}

std::string_view FrameColumn::local_text(std::size_t row, CellRoom& room) const {
  return cell(row, room, true);
}

void FrameColumn::texts(std::size_t first, std::span<CellRoom> rooms, bool is_local, std::string_view* cells,
                        std::size_t stride) const {
  for (std::size_t at = 0; at < rooms.size(); ++at)
    cells[at * stride] = cell(first + at, rooms[at], is_local);
}

std::int64_t FrameColumn::nanos(std::size_t row) const {
  if (is_null(row)) return kAbsent;
  constexpr std::int64_t kPerOne = power_of_ten(9);
  if (type_.kind == ColumnType::Kind::kFloat && type_.width == 8) {
    // No two decimals of 15 digits share a double, so one that gives this double is its shortest text.
    if (const auto number = value<double>(row); number >= 0 && number < 1e6) {
      const auto guess = static_cast<std::int64_t>(
          number * 1e9 + 0.5);  // NOLINT(bugprone-incorrect-roundings): checked next
      if (static_cast<double>(guess) / 1e9 == number) return guess;
    }
  } else if ((type_.kind == ColumnType::Kind::kSigned || type_.kind == ColumnType::Kind::kUnsigned) &&
             !type_.values) {
    const std::int64_t whole = integer(row);
    return whole >= 0 && whole <= INT64_MAX / kPerOne ? whole * kPerOne : -1;
  } else if (type_.kind == ColumnType::Kind::kDecimal && type_.width == sizeof(Int128) && type_.places >= 0 &&
             type_.places <= 9) {
    const auto units = value<Int128>(row);
    std::int64_t scaled = 0;
    return units < 0 || __builtin_mul_overflow(
                            units, kPowersOfTen[static_cast<std::size_t>(9 - type_.places)], &scaled)
               ? -1
               : scaled;
  }
  CellRoom room;
  const std::string_view shown = text(row, room);
  return shown.empty() ? kAbsent : read_nanos(shown);
}

std::optional<Time> FrameColumn::time(std::size_t row) const {
  std::int64_t since = 0;
  if (is_null(row) ||
      __builtin_mul_overflow(value<std::int64_t>(row),
                             kPowersOfTen[static_cast<std::size_t>(9 - type_.places)], &since) ||
      !is_in_range(time_from(since)))
    return std::nullopt;
  return time_from(since);
}

}  // namespace deltamatch::bindings
