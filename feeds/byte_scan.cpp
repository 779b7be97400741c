#include "feeds/byte_scan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

// Highway compiles this file again for each kind of processor.
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feeds/byte_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace deltamatch::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kStep = 64;

/// A bit for each of a step's bytes.
struct StepBits {
  std::uint64_t delimiters = 0, line_feeds = 0, quotes = 0, low = 0;
};

HWY_INLINE StepBits bits_of(const char* step, char delimiter) {
  const hn::CappedTag<std::int8_t, kStep> lanes;
  StepBits bits;
  for (std::size_t at = 0; at < kStep; at += hn::Lanes(lanes)) {
    const auto bytes = hn::LoadU(lanes, reinterpret_cast<const std::int8_t*>(step + at));
    const auto bits_where = [&](auto mask) HWY_ATTR {
      std::array<std::uint8_t, 8> stored;
      std::uint64_t found = 0;
      // No more is read back than was written, which would stall.
      std::memcpy(&found, stored.data(), hn::StoreMaskBits(lanes, mask, stored.data()));
      return found << at;
    };
    bits.delimiters |= bits_where(hn::Eq(bytes, hn::Set(lanes, static_cast<std::int8_t>(delimiter))));
    bits.line_feeds |= bits_where(hn::Eq(bytes, hn::Set(lanes, '\n')));
    bits.quotes |= bits_where(hn::Eq(bytes, hn::Set(lanes, '"')));
    bits.low |= bits_where(hn::Lt(bytes, hn::Set(lanes, '\'' + 1)));
  }
  return bits;
}

/// Writes offsets in whole groups, some perhaps unused, since a loop of the exact length mispredicts.
template <int Group>
HWY_INLINE std::uint32_t* emit(std::uint64_t found, std::uint32_t base, std::uint32_t* out) {
  std::uint32_t* const end = out + hwy::PopCount(found);
  do {
    for (int i = 0; i < Group; ++i, found &= found - 1)
      out[i] = base + static_cast<std::uint32_t>(std::countr_zero(found));
    out += Group;
  } while (out < end);
  return end;
}

void scan(std::string_view text, char delimiter, std::uint32_t*& all_marks, std::uint32_t*& all_stops) {
  std::uint32_t* marks = all_marks;
  std::uint32_t* stops = all_stops;
  std::uint64_t edge_before = 1;
  std::array<char, kStep + 1> last{};
  for (std::uint32_t base = 0; base < text.size(); base += kStep) {
    const char* step = text.data() + base;
    std::uint64_t in_text = ~std::uint64_t{0};
    if (const std::size_t left = text.size() - base; left <= kStep) [[unlikely]] {
      last.fill('\n');
      step = static_cast<const char*>(std::memcpy(last.data(), step, left));
      in_text >>= kStep - left;
    }
    const StepBits bits = bits_of(step, delimiter);
    const std::uint64_t edges = bits.delimiters | bits.line_feeds;
    const std::uint64_t edge_after =
        std::uint64_t{step[kStep] == delimiter} | std::uint64_t{step[kStep] == '\n'};
    const std::uint64_t at_edges = edges << 1 | edge_before | edges >> 1 | edge_after << (kStep - 1);
    edge_before = edges >> (kStep - 1);
    marks = emit<10>((edges | bits.quotes) & in_text, base, marks);
    stops = emit<2>((bits.line_feeds | bits.quotes | (bits.low & ~edges & at_edges)) & in_text, base, stops);
  }
  all_marks = marks;
  all_stops = stops;
}

}  // namespace deltamatch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace deltamatch {

// Highway's own dispatch is in its shared library, which times the processor for 4 ms whenever it is loaded.
const std::vector<ByteScan::Kernel>& ByteScan::kernels() {
  static const std::vector<Kernel> kKernels = [] {
    std::vector<Kernel> usable;
#if HWY_ARCH_X86
    const bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
    if (has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
      usable.push_back(HWY_CHOOSE_AVX3(scan));
    if (has_avx2) usable.push_back(HWY_CHOOSE_AVX2(scan));
    if (__builtin_cpu_supports("ssse3")) usable.push_back(HWY_CHOOSE_SSSE3(scan));
#endif
    usable.push_back(&HWY_STATIC_DISPATCH(scan));
    std::erase(usable, nullptr);
    return usable;
  }();
  return kKernels;
}

ByteScan::Found ByteScan::find(std::string_view text, char delimiter) {
  constexpr std::size_t kSpare = 16;
  if (capacity_ < text.size() + kSpare) {
    capacity_ = 2 * text.size() + kSpare;
    offsets_ = std::make_unique_for_overwrite<std::uint32_t[]>(2 * capacity_);
  }
  std::uint32_t* marks = offsets_.get();
  std::uint32_t* stops = offsets_.get() + capacity_;
  kernel_(text, delimiter, marks, stops);
  *stops = ~std::uint32_t{0};
  return {{offsets_.get(), marks}, {offsets_.get() + capacity_, stops}};
}

}  // namespace deltamatch
#endif
