#pragma once

#include <gmpxx.h>

#include <string>

/// The tests' own arithmetic, in GMP's exact fractions.
namespace deltamatch::test {

using Fraction = mpq_class;

inline mpz_class ten_to(std::size_t places) {
  return mpz_class('1' + std::string(places, '0'));
}

/// Empty text is zero.
inline Fraction fraction(std::string text) {
  const std::size_t point = text.find('.');
  const std::size_t places = point == std::string::npos ? 0 : text.erase(point, 1).size() - point;
  return Fraction(mpz_class(text.empty() ? "0" : text, 10)) / ten_to(places);
}

inline Fraction half_even(const Fraction& value, std::size_t places) {
  const Fraction scaled = value * ten_to(places);
  mpz_class below;
  mpz_fdiv_q(below.get_mpz_t(), scaled.get_num_mpz_t(), scaled.get_den_mpz_t());
  const int against_half = cmp(scaled - below, Fraction(1, 2));
  if (against_half > 0 || (against_half == 0 && below % 2 != 0)) ++below;
  return Fraction(below) / ten_to(places);
}

/// `value` has at most 18 places.
inline std::string text_of(const Fraction& value) {
  std::string digits = mpz_class(abs(value) * ten_to(18)).get_str();
  digits.insert(0, digits.size() < 19 ? 19 - digits.size() : 0, '0').insert(digits.size() - 18, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return (value < 0 ? "-" : "") + digits;
}

}  // namespace deltamatch::test
