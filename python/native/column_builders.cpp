#include "python/native/column_builders.hpp"

#include <charconv>
#include <stdexcept>

#include "values/digits.hpp"

namespace deltamatch::bindings {
namespace {

/// Divides by a power of ten with one multiplication, which is right only where there is no remainder.
class ExactDivision {
 public:
  explicit ExactDivision(int zeros)
      : zeros_(zeros),
        largest_((~UInt128{0} >> 1) / static_cast<UInt128>(power_of_ten(zeros))),
        inverse_(static_cast<UInt128>(power_of_ten(zeros) >> zeros)) {
    const UInt128 fives = inverse_;
    for (int step = 0; step < 6; ++step) inverse_ *= 2 - fives * inverse_;
  }

  /// False if there is a remainder.
  bool operator()(Int128 value, Int128& quotient) const {
    const UInt128 product = static_cast<UInt128>(value >> (zeros_ & 63)) * inverse_;
    quotient = static_cast<Int128>(product);
    return (static_cast<std::uint64_t>(value) & ((std::uint64_t{1} << zeros_) - 1)) == 0 &&
           product + largest_ <= 2 * largest_;
  }

 private:
  int zeros_;
  UInt128 largest_, inverse_;
};

}  // namespace

ArrowTable::Column integer_column(TextArena& memory, std::span<const std::int64_t> values) {
  return {0, {nullptr, copy_to(memory, values)}};
}

ArrowTable::Column TextCells::take(TextArena& memory) {
  if (bytes_.size() > INT32_MAX) throw std::length_error("a column has over 2 GiB of text in 4,096 rows");
  ArrowTable::Column column{0,
                            {nullptr, copy_to<std::int32_t>(memory, std::span(offsets_).first(count_ + 1)),
                             copy_to<char>(memory, bytes_.view())}};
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

void write_scaled(std::span<const Decimal> values, int& places, std::span<Int128> out) {
  for (;; ++places) {
    const ExactDivision divide(Decimal::kPlaces - places);
    std::size_t at = 0;
    while (at < values.size() && divide(values[at].units(), out[at])) ++at;
    if (at == values.size()) return;
  }
}

void write_doubles(std::span<const Decimal> values, std::span<double> out) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  for (std::size_t at = 0; at < values.size(); ++at) {
    // One division of exact doubles is rightly rounded.
    if (const auto small = narrow<10>(values[at]); small && *small > -kExact && *small < kExact) {
      out[at] = static_cast<double>(*small) / 1e10;
    } else {
      std::array<char, kMaxDigitsText> text{};
      std::from_chars(text.data(), write_decimal(text.data(), values[at]), out[at]);
    }
  }
}

}  // namespace deltamatch::bindings
