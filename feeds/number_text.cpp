#include "feeds/number_text.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "feeds/block.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::array<std::string_view, 6> kSymbols{"$", "€", "£", "¥", "₹", "@"};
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

/// Takes off the sign, in any of its forms, and a currency symbol. Returns how many signs meant minus.
int undress(std::string_view& text) {
  int minuses = 0;
  if (text.starts_with('(') && take_suffix(text, ")")) minuses += static_cast<int>(take_prefix(text, "("));
  const auto take_sign = [&] {
    if (take_prefix(text, "-") || take_prefix(text, "−")) return ++minuses, true;
    return take_prefix(text, "+");
  };
  const bool signed_first = take_sign();
  if (std::ranges::any_of(
          kSymbols, [&](auto symbol) { return take_prefix(text, symbol) || take_suffix(text, symbol); }) &&
      !signed_first) {
    take_sign();
  }
  return minuses + static_cast<int>(take_suffix(text, "-"));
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

std::optional<DecimalMark> mark_shown_by(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return std::nullopt;
  undress(text);
  const bool point = read_with(text, '.').has_value();
  if (point == read_with(text, ',').has_value()) return std::nullopt;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

std::optional<Decimal> read_written_number(std::string_view text, DecimalMark mark, std::string_view column) {
  if (text.empty() || text == "--" || text == "-") return std::nullopt;
  std::string_view digits = text;
  const int minuses = undress(digits);
  // A spreadsheet's accounting format writes zero as `$ -`.
  if (digits.empty() && minuses == 1 && text.find('-') != std::string_view::npos) return Decimal();
  if (std::ranges::count(digits, '\'') == 1 && digits.find_first_of(".,") == std::string_view::npos) {
    throw RowError(column, text, "could be thousands or a price in 32nds: write it as a plain decimal");
  }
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
