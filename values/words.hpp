#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "deltamatch/trade.hpp"

/// What files, tables and stores call each action, side and effect.
namespace deltamatch {

constexpr auto words_of(Action /*kind*/) {
  return std::to_array<std::string_view>({"new", "amend", "cancel", "split", "expire", "transfer", "convert",
                                          "spinoff", "exercise", "assign", "cash_in_lieu"});
}
constexpr auto words_of(Side /*kind*/) {
  return std::to_array<std::string_view>({"", "buy", "sell"});
}
constexpr auto words_of(Effect /*kind*/) {
  return std::to_array<std::string_view>({"", "open", "close"});
}

template <class Kind>
inline constexpr auto kWords = words_of(Kind{});

template <class Kind>
constexpr bool has_word(Kind value) {
  return static_cast<std::size_t>(value) < kWords<Kind>.size();
}

template <class Kind>
constexpr std::optional<Kind> named_by(std::string_view word) {
  const auto value = static_cast<Kind>(std::ranges::find(kWords<Kind>, word) - kWords<Kind>.begin());
  return has_word(value) ? std::optional(value) : std::nullopt;
}

}  // namespace deltamatch
