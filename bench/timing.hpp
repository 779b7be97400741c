#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace deltamatch {

template <class Step>
double seconds_of(Step step) {
  const auto began = std::chrono::steady_clock::now();
  step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

/// Reorders `values`.
inline double quantile(std::vector<double>& values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

inline double median(std::vector<double> values) {
  return quantile(values, 0.5);
}

}  // namespace deltamatch
