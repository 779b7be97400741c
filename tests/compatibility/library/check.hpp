// Counting checks, and the rows that they share.
#pragma once

#include <chrono>
#include <deltamatch/trade.hpp>
#include <iostream>
#include <string>
#include <vector>

#define CHECK(...) compatibility::record(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace compatibility {

// As a user's program may, so a new public name must not make a released one ambiguous. This namespace's own
// names hide the library's.
using namespace deltamatch;

inline int checks = 0;
inline int failures = 0;

inline void record(bool holds, const char* text, const char* file, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  std::cerr << file << ':' << line << ": failed: " << text << '\n';
}

template <typename Exception, typename Call>
bool throws(const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const Exception&) {
    return true;
  }
  return false;
}

constexpr Date kMonday = std::chrono::year(2026) / 3 / 2;

constexpr Time at_hour(int hour) {
  return kMonday + std::chrono::hours(hour);
}

inline Trade fill_of(const char* id, int hour, Side side, Decimal quantity, Decimal price,
                     const char* account = "DESK") {
  return {.id = id,
          .time = at_hour(hour),
          .account = account,
          .symbol = "ACME",
          .side = side,
          .quantity = quantity,
          .price = price};
}

inline std::string ids_of(const std::vector<Trade>& rows) {
  std::string ids;
  for (const Trade& row : rows) ids.append(ids.empty() ? "" : " ").append(row.id);
  return ids;
}

}  // namespace compatibility
