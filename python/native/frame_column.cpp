#include "python/native/frame_column.hpp"

#include <charconv>

#include "engine/rows/validation.hpp"
#include "python/native/arrow_values.hpp"
#include "python/native/value_text.hpp"
#include "values/text.hpp"

namespace deltamatch::bindings {
namespace {

std::int64_t integer_at(const ColumnType& type, const ArrowArray& array, std::size_t row) {
  return with_integers(type, array, [&](auto values) { return static_cast<std::int64_t>(values[row]); });
}

bool is_present(const ColumnType& type, const ArrowArray& array, std::size_t row) {
  return type.kind != ColumnType::Kind::kNull && Bits::present_in(array)[row];
}

std::string_view written(const ColumnType& type, const ArrowArray& array, std::size_t row, CellRoom& room,
                         bool is_local) {
  if (!is_present(type, array, row)) return {};
  const auto integer = [&] { return integer_at(type, array, row); };
  char* const out = room.data();
  switch (type.kind) {
    case ColumnType::Kind::kNull:
      break;
    case ColumnType::Kind::kText:
    case ColumnType::Kind::kTextView:
      return with_texts(type, array, [&](auto texts) { return trim(texts[row]); });
    case ColumnType::Kind::kBool:
      return Bits{array.buffers[1], array.offset}[row] ? "true" : "false";
    case ColumnType::Kind::kSigned:
      return {out, std::to_chars(out, room.end(), integer()).ptr};
    case ColumnType::Kind::kUnsigned:
      return {out, std::to_chars(out, room.end(), static_cast<std::uint64_t>(integer())).ptr};
    case ColumnType::Kind::kFloat:
      return type.width == 4 ? float_text(Values<float>(array)[row], room)
                             : float_text(Values<double>(array)[row], room);
    case ColumnType::Kind::kDecimal:
      return decimal_text({static_cast<const char*>(array.buffers[1]) +
                               (static_cast<std::size_t>(array.offset) + row) * type.width,
                           type.width},
                          type.places, room);
    case ColumnType::Kind::kDate:
      return date_text(
          type.width == 4
              ? integer()
              : std::chrono::floor<std::chrono::days>(std::chrono::milliseconds(integer())).count(),
          room);
    case ColumnType::Kind::kClock:
      return clock_text(integer(), type.places, room);
    case ColumnType::Kind::kTimestamp:
      return timestamp_text(integer(), type, is_local, room);
  }
  return {};
}

/// `value` × `factor`; negative if it does not fit.
template <class Integer>
std::int64_t product_of(Integer value, std::int64_t factor) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(value, factor, &product) || product < 0 ? -1 : product;
}

}  // namespace

[[gnu::noinline]] std::string_view FrameColumn::cell(std::size_t row, CellRoom& room, bool is_local) const {
  row += first_;
  if (!type_.values) return written(type_, array_, row, room, is_local);
  if (!is_present(type_, array_, row)) return {};
  return written(*type_.values, *array_.dictionary, static_cast<std::size_t>(integer_at(type_, array_, row)),
                 room, is_local);
}

std::string_view FrameColumn::text(std::size_t row, CellRoom& room) const {
  return cell(row, room, false);
}

std::string_view FrameColumn::local_text(std::size_t row, CellRoom& room) const {
  return cell(row, room, true);
}

[[gnu::flatten]] void FrameColumn::texts(std::size_t first, std::span<CellRoom> rooms, bool is_local,
                                         std::string_view* cells, std::size_t stride) const {
  if (!type_.is_text()) {
    for (std::size_t at = 0; at < rooms.size(); ++at)
      cells[at * stride] = cell(first + at, rooms[at], is_local);
    return;
  }
  const auto fill = [=, present = Bits::present_in(array_), from = first_ + first](auto text_at) {
    for (std::size_t at = 0; at < rooms.size(); ++at)
      cells[at * stride] = present[from + at] ? trim(text_at(from + at)) : std::string_view();
  };
  if (!type_.values)
    return with_texts(type_, array_, [&](auto own) { fill([=](std::size_t row) { return own[row]; }); });
  with_texts(*type_.values, *array_.dictionary, [&](auto words) {
    with_integers(type_, array_, [&](auto indexes) {
      fill([=, present = Bits::present_in(*array_.dictionary)](std::size_t row) {
        const auto index =
            static_cast<std::size_t>(static_cast<std::make_unsigned_t<decltype(indexes[row])>>(indexes[row]));
        return present[index] ? words[index] : std::string_view();
      });
    });
  });
}

void FrameColumn::nanos(std::size_t first, std::span<std::int64_t> out) const {
  const auto by_text = [this](std::size_t row) __attribute__((noinline)) {
    CellRoom room;
    const std::string_view shown = text(row - first_, room);
    return shown.empty() ? kAbsent : read_nanos(shown);
  };
  const auto fill = [out, present = Bits::present_in(array_), from = first_ + first](auto nanos_at) {
    for (std::size_t at = 0; at < out.size(); ++at)
      out[at] = present[from + at] ? nanos_at(from + at) : kAbsent;
  };
  if (type_.kind == ColumnType::Kind::kFloat && type_.width == sizeof(double)) {
    fill([by_text, numbers = Values<double>(array_)](std::size_t row) {
      // No two decimals of 15 digits share a double, so one that gives this double is its shortest text.
      const double number = numbers[row];
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): the guess is checked.
      const auto guess = number >= 0 && number < 1e6 ? static_cast<std::int64_t>(number * 1e9 + 0.5) : 0;
      return static_cast<double>(guess) / 1e9 == number ? guess : by_text(row);
    });
  } else if ((type_.kind == ColumnType::Kind::kSigned || type_.kind == ColumnType::Kind::kUnsigned) &&
             !type_.values) {
    with_integers(type_, array_, [&](auto wholes) {
      fill([=](std::size_t row) { return product_of(wholes[row], power_of_ten(9)); });
    });
  } else if (type_.kind == ColumnType::Kind::kDecimal && type_.width == sizeof(Int128) && type_.places >= 0 &&
             type_.places <= 9) {
    fill([units = Values<Int128>(array_), factor = power_of_ten(9 - type_.places)](std::size_t row) {
      return product_of(units[row], factor);
    });
  } else {
    fill(by_text);
  }
}

void FrameColumn::times(std::size_t first, std::span<std::int64_t> out) const {
  const Bits present = Bits::present_in(array_);
  const Values<std::int64_t> ticks(array_);
  const std::int64_t tick = power_of_ten(9 - type_.places);
  for (std::size_t row = first_ + first; std::int64_t & since : out) {
    if (!present[row] || __builtin_mul_overflow(ticks[row], tick, &since) || !is_in_range(time_from(since)))
      since = kAbsent;
    ++row;
  }
}

}  // namespace deltamatch::bindings
