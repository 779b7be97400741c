#include "feeds/byte_scan.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <bit>
#include <cstring>

namespace deltamatch {
namespace {

constexpr std::size_t kStep = 64;
constexpr int kGroup = 4;
using Wanted = std::array<char, 3>;

/// Writes offsets in whole groups, some perhaps unused, since a loop of the exact length mispredicts.
[[gnu::always_inline]] inline std::uint32_t* emit(std::uint64_t found, std::size_t base, std::uint32_t* out) {
  std::uint32_t* const end = out + std::popcount(found);
  for (; out < end; out += kGroup) {
    for (int i = 0; i < kGroup; ++i, found &= found - 1)
      out[i] = static_cast<std::uint32_t>(base + std::countr_zero(found));
  }
  return end;
}

/// Eight bytes at a time in an ordinary register.
std::uint32_t* scan_portable(const char* text, std::size_t size, Wanted wanted, std::uint32_t* out) {
  constexpr std::uint64_t kEachByte = 0x0101'0101'0101'0101;
  constexpr std::uint64_t kLowBits = kEachByte * 0x7F;
  for (std::size_t base = 0; base < size; base += kStep) {
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < kStep; at += 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, text + base + at, sizeof bytes);
      std::uint64_t high_bits = 0;
      for (const char c : wanted) {
        const std::uint64_t differs = bytes ^ kEachByte * static_cast<unsigned char>(c);
        high_bits |= ~(((differs & kLowBits) + kLowBits) | differs | kLowBits);
      }
      found |= ((high_bits >> 7) * 0x0102'0408'1020'4080 >> 56) << at;
    }
    out = emit(found, base, out);
  }
  return out;
}

#if defined(__x86_64__)
[[gnu::target("avx2,bmi,popcnt")]] std::uint32_t* scan_avx2(const char* text, std::size_t size, Wanted wanted,
                                                            std::uint32_t* out) {
  const __m256i first = _mm256_set1_epi8(wanted[0]);
  const __m256i second = _mm256_set1_epi8(wanted[1]);
  const __m256i third = _mm256_set1_epi8(wanted[2]);
  for (std::size_t base = 0; base < size; base += kStep) {
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < kStep; at += 32) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text + base + at));
      const __m256i either =
          _mm256_or_si256(_mm256_cmpeq_epi8(bytes, first), _mm256_cmpeq_epi8(bytes, second));
      const int bits = _mm256_movemask_epi8(_mm256_or_si256(either, _mm256_cmpeq_epi8(bytes, third)));
      found |= std::uint64_t{static_cast<std::uint32_t>(bits)} << at;
    }
    out = emit(found, base, out);
  }
  return out;
}
#else
constexpr auto scan_avx2 = scan_portable;
#endif

}  // namespace

ByteScan::Kernel ByteScan::best_kernel() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return Kernel::kAvx2;
#endif
  return Kernel::kPortable;
}

std::span<const std::uint32_t> ByteScan::find(std::string_view text, Wanted wanted) {
  if (capacity_ < text.size() + kGroup) {
    capacity_ = 2 * text.size() + kGroup;
    offsets_ = std::make_unique_for_overwrite<std::uint32_t[]>(capacity_);
  }
  const std::size_t whole = text.size() / kStep * kStep;
  std::uint32_t* out =
      (kernel_ == Kernel::kAvx2 ? scan_avx2 : scan_portable)(text.data(), whole, wanted, offsets_.get());
  for (std::size_t at = whole; at < text.size(); ++at) {
    if (text[at] == wanted[0] || text[at] == wanted[1] || text[at] == wanted[2])
      *out++ = static_cast<std::uint32_t>(at);
  }
  return {offsets_.get(), out};
}

}  // namespace deltamatch
