#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// For suggesting what a mistyped name was meant to be.
namespace deltamatch {

/// How many letters must be added, dropped, changed or swapped with the next, in any case. Texts that are
/// long, or differ in length by more than two, count as far apart.
std::size_t slips_between(std::string_view left, std::string_view right);

/// The first of the names that are nearest to `word`, if it is near enough to be a slip; else empty.
template <class Names>
std::string nearest(std::string_view word, const Names& names) {
  std::string best;
  std::size_t fewest = word.size() < 3 ? 1 : word.size() < 8 ? 2 : 3;
  for (const std::string_view name : names) {
    if (const std::size_t slips = slips_between(word, name); slips < fewest) {
      fewest = slips;
      best = name;
    }
  }
  return best;
}

/// The end of a message, or empty text.
template <class Names>
std::string did_you_mean(std::string_view word, const Names& names) {
  const std::string near = nearest(word, names);
  return near.empty() ? near : ". Did you mean " + near + '?';
}

}  // namespace deltamatch
