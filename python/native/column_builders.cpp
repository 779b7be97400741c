#include "python/native/column_builders.hpp"

#include <charconv>
#include <stdexcept>

#include "values/digits.hpp"

namespace deltamatch::bindings {
namespace {

template <int Places>
bool write_with(std::span<const Int128> values, std::span<Int128> out) {
  constexpr std::int64_t kDivisor = power_of_ten(Decimal::kPlaces - Places);
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (const auto small = narrow<Places>(Decimal::from_units(values[at]))) [[likely]] {
      out[at] = *small;
    } else {
      if (values[at] % kDivisor != 0) return false;
      out[at] = values[at] / kDivisor;
    }
  }
  return true;
}

/// By places. Each is false if some value needs more.
constexpr auto kScaledWriters = []<int... Places>(std::integer_sequence<int, Places...>) {
  return std::array{write_with<Places>...};
}
(std::make_integer_sequence<int, Decimal::kPlaces + 1>());

}  // namespace

ArrowTable::Column integer_column(TextArena& memory, std::span<const std::int64_t> values) {
  return {0, {nullptr, copy_to(memory, values)}};
}

void TextCells::fill_to(std::size_t rows, std::string_view text) {
  std::array<char, 16> padded{};
  text.copy(padded.data(), padded.size());
  char* out = bytes_.room((rows - count_) * text.size() + padded.size());
  const char* const start = bytes_.view().data();
  for (std::int32_t& offset : std::span(offsets_).subspan(count_ + 1, rows - count_)) {
    text.size() <= padded.size() ? std::memcpy(out, padded.data(), padded.size())
                                 : std::memcpy(out, text.data(), text.size());
    out += text.size();
    offset = static_cast<std::int32_t>(out - start);
  }
  bytes_.advance_to(out);
  count_ = rows;
}

ArrowTable::Column TextCells::take(TextArena& memory) {
  if (bytes_.size() > INT32_MAX) throw std::length_error("a column has over 2 GiB of text in 4,096 rows");
  const std::span<const std::int32_t> offsets(offsets_.data(), count_ + 1);
  if (offsets.size() != taken_offsets_.size() ||
      std::memcmp(offsets.data(), taken_offsets_.data(), offsets.size_bytes()) != 0)
    taken_offsets_ = {copy_to(memory, offsets), offsets.size()};
  ArrowTable::Column column{0, {nullptr, taken_offsets_.data(), copy_to<char>(memory, bytes_.view())}};
  for (std::size_t row = 0; row < count_; ++row)
    column.nulls += static_cast<int>(offsets_[row] == offsets_[row + 1]);
  if (column.nulls > 0) {
    // The arena's memory starts as zeros.
    const std::span<std::uint8_t> present = allocate<std::uint8_t>(memory, (count_ + 7) / 8);
    for (std::size_t row = 0; row < count_ && bytes_.size() > 0; ++row)
      present[row / 8] |=
          static_cast<std::uint8_t>(static_cast<int>(offsets_[row] != offsets_[row + 1]) << row % 8);
    column.buffers[0] = present.data();
  }
  bytes_.truncate(0);
  count_ = 0;
  return column;
}

void write_scaled(std::span<const Int128> values, int& places, std::span<Int128> out) {
  while (!kScaledWriters.at(static_cast<std::size_t>(places))(values, out)) ++places;
}

void write_doubles(std::span<const Int128> values, std::span<double> out) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Decimal value = Decimal::from_units(values[at]);
    // One division of exact doubles is rightly rounded.
    if (const auto small = narrow<10>(value); small && *small > -kExact && *small < kExact) {
      out[at] = static_cast<double>(*small) / 1e10;
    } else {
      std::array<char, kMaxDigitsText> text{};
      std::from_chars(text.data(), write_decimal(text.data(), value), out[at]);
    }
  }
}

}  // namespace deltamatch::bindings
