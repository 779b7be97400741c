#include "feeds/number_text.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "engine/rows/instrument_names.hpp"
#include "engine/rows/validation.hpp"
#include "feeds/block.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// A longer sign comes before its own end. `¥` and `kr` are each several currencies.
constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>({{"US$", "USD"},
                                                                                      {"CA$", "CAD"},
                                                                                      {"AU$", "AUD"},
                                                                                      {"NZ$", "NZD"},
                                                                                      {"HK$", "HKD"},
                                                                                      {"C$", "CAD"},
                                                                                      {"A$", "AUD"},
                                                                                      {"S$", "SGD"},
                                                                                      {"R$", "BRL"},
                                                                                      {"$", "$"},
                                                                                      {"€", "EUR"},
                                                                                      {"£", "GBP"},
                                                                                      {"₹", "INR"},
                                                                                      {"₩", "KRW"},
                                                                                      {"₪", "ILS"},
                                                                                      {"zł", "PLN"},
                                                                                      {"¥", ""},
                                                                                      {"kr", ""},
                                                                                      {"@", ""}});
constexpr std::array<std::string_view, 5> kGroupSpaces{" ", "\u00A0", "\u202F", "'", "’"};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text = trim(text.substr(0, text.size() - suffix.size()));
  return true;
}

bool is_letter(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

bool has_nothing_to_take_off(std::string_view text) {
  return text.empty() || (is_digit(text.front()) && is_digit(text.back()));
}

/// Takes a currency's code or sign off either end, and returns what it means; nothing if there is none.
std::optional<std::string_view> take_currency(std::string_view& text) {
  if (has_nothing_to_take_off(text)) return std::nullopt;
  const auto is_known = [](std::string_view code) {
    return is_money(code) || is_stablecoin(code) || is_quote_coin(code);
  };
  if (const std::string_view code(text.begin(), std::ranges::find_if_not(text, is_letter));
      is_known(code) && take_prefix(text, code))
    return code;
  if (const std::string_view code(std::find_if_not(text.rbegin(), text.rend(), is_letter).base(), text.end());
      is_known(code) && take_suffix(text, code))
    return code;
  for (const auto& [sign, code] : kSigns) {
    if (take_prefix(text, sign) || take_suffix(text, sign)) return code;
  }
  return std::nullopt;
}

struct Dress {
  /// How many signs meant minus.
  int minuses = 0;
  std::string_view currency;
};

/// Takes off the sign, in any of its forms, and a currency.
Dress undress(std::string_view& text) {
  Dress dress;
  if (has_nothing_to_take_off(text)) return dress;
  const auto take_sign = [&] {
    if (text.starts_with('(') && take_suffix(text, ")"))
      dress.minuses += static_cast<int>(take_prefix(text, "("));
    if (take_prefix(text, "-") || take_prefix(text, "−")) return ++dress.minuses, true;
    return take_prefix(text, "+");
  };
  const bool signed_first = take_sign();
  if (const auto currency = take_currency(text)) {
    dress.currency = *currency;
    // As in `$5.00 CAD`.
    if (const auto second = take_currency(text); dress.currency.empty() || dress.currency == "$")
      dress.currency = second.value_or(dress.currency);
    if (!signed_first) take_sign();
  }
  dress.minuses += static_cast<int>(take_suffix(text, "-"));
  return dress;
}

/// As a program writes a whole number that it holds as a float.
bool is_whole_with_point(std::string_view digits) {
  return digits.ends_with(".0") && std::ranges::all_of(digits.substr(0, digits.size() - 2), is_digit);
}

/// The digits without their group separators, which must stand where groups end; nothing if they do not.
std::optional<std::string> ungrouped(std::string_view whole, char separator) {
  std::string digits;
  std::size_t group = 0;
  bool grouped = false;
  while (!whole.empty()) {
    const auto* space = std::ranges::find_if(kGroupSpaces, [&](auto one) { return whole.starts_with(one); });
    if (whole.front() == separator || space != kGroupSpaces.end()) {
      // Groups of two are India's lakhs and crores.
      if (group < (grouped ? 2 : 1) || group > 3 || digits.starts_with('0')) return std::nullopt;
      whole.remove_prefix(space != kGroupSpaces.end() ? space->size() : 1);
      grouped = true;
      group = 0;
    } else if (is_digit(whole.front())) {
      digits += whole.front();
      whole.remove_prefix(1);
      ++group;
    } else {
      return std::nullopt;
    }
  }
  return grouped && group != 3 ? std::nullopt : std::optional(digits);
}

std::optional<Decimal> read_with(std::string_view digits, char mark) {
  const std::size_t end = std::min(digits.find_first_of(std::string{mark, 'e', 'E'}), digits.size());
  auto plain = ungrouped(digits.substr(0, end), mark == '.' ? ',' : '.');
  if (!plain) return std::nullopt;
  std::string rest(digits.substr(end));
  if (rest.starts_with(mark)) rest.front() = '.';
  return Decimal::parse(*plain + rest);
}

}  // namespace

std::string_view currency_in(std::string_view text) {
  return undress(text).currency;
}

Decimal last_digit_of(std::string_view text, DecimalMark mark) {
  undress(text);
  const std::size_t at = text.find_last_of(mark == DecimalMark::kComma    ? ","
                                           : mark == DecimalMark::kEither ? ".,"
                                                                          : ".");
  const std::size_t end = std::min(text.find_first_of("eE"), text.size());
  const auto places = at < end ? std::ranges::count_if(text.substr(at, end - at), is_digit) : 0;
  const std::string step =
      places == 0 ? "1" : "0." + std::string(static_cast<std::size_t>(places - 1), '0') + '1';
  return Decimal::parse(step + std::string(text.substr(end))).value_or(0);
}

std::string written_with(Decimal figure, DecimalMark mark, std::string_view currency) {
  std::string text = figure.to_string();
  if (const std::size_t point = text.find('.'); point != std::string::npos) {
    if (mark == DecimalMark::kComma) text[point] = ',';
    // Three places could be thousands.
    if (point + 4 == text.size() && (mark == DecimalMark::kUnknown || mark == DecimalMark::kEither))
      text += '0';
  }
  return currency.empty() ? text : text.append(" ").append(currency);
}

std::optional<DecimalMark> mark_shown_by(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return std::nullopt;
  undress(text);
  const bool point = read_with(text, '.').has_value();
  if (point == read_with(text, ',').has_value()) return std::nullopt;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

std::optional<Decimal> number_if_any(std::string_view text, DecimalMark mark) try {
  const auto figure = read_written_number(text, mark, {});
  return figure && abs(*figure) < kFigureLimit ? figure : std::nullopt;
} catch (const RowError&) {
  return std::nullopt;
}

std::optional<Decimal> size_if_number(std::string_view text, DecimalMark mark) {
  const Decimal size = abs(number_if_any(text, mark).value_or(0));
  return size != 0 ? std::optional(size) : std::nullopt;
}

std::optional<Decimal> read_written_number(std::string_view text, DecimalMark mark, std::string_view column) {
  if (text.empty() || text == "--" || text == "-") return std::nullopt;
  std::string_view digits = text;
  const int minuses = undress(digits).minuses;
  // A spreadsheet's accounting format writes zero as `$ -`.
  if (digits.empty() && minuses == 1 && text.find('-') != std::string_view::npos) return Decimal();
  if (std::ranges::count(digits, '\'') == 1 && digits.find_first_of(".,") == std::string_view::npos) {
    throw RowError(column, text, "could be thousands or a price in 32nds: write it as a plain decimal");
  }
  if (mark == DecimalMark::kEither) mark = mark_shown_by(digits).value_or(DecimalMark::kUnknown);
  if (is_whole_with_point(digits)) mark = DecimalMark::kPoint;
  const auto value = read_with(digits, mark == DecimalMark::kComma ? ',' : '.');
  const bool doubtful = mark == DecimalMark::kUnknown ||
                        (mark == DecimalMark::kLikelyPoint && digits.find(',') != std::string_view::npos);
  if (!value || doubtful) {
    const auto other = read_with(digits, mark == DecimalMark::kComma ? '.' : ',');
    if (other && other != value) {
      throw RowError(column, text,
                     value ? "can be read two ways: give --decimal point or --decimal comma"
                           : "does not use the file's decimal mark: check --decimal");
    }
  }
  if (!value || minuses > 1) throw RowError(column, text, "is not a number below 10^15");
  return minuses == 1 ? -*value : *value;
}

}  // namespace deltamatch
