#include "feeds/statements/history.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "engine/rows/option_symbol.hpp"
#include "feeds/brokers/figures.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// The field's name is in the account's language, but no other in the summary is a code.
std::string base_currency_in(const std::vector<Section>& sections) {
  for (const Section& section : sections) {
    for (const Section::Line& line : section.lines) {
      if (section.name == "Summary" && line.cells.size() > 1 && line.cells[1].size() == 3 &&
          std::ranges::all_of(line.cells[1], absl::ascii_isupper))
        return line.cells[1];
    }
  }
  return {};
}

class HistoryRow {
 public:
  HistoryRow(const Section& section, const Section::Line& line) : section_(section), line_(line) {}

  [[nodiscard]] std::array<std::string, 5> more_cells(const std::string& base) const {
    const bool is_option = OptionSymbol::parse(cell("Symbol")) ||
                           ((cell("Description").ends_with(" C") || cell("Description").ends_with(" P")) &&
                            std::ranges::any_of(cell("Symbol"), is_digit));
    const auto [fee, currency] = fee_as_charged(base);
    return {base, fee, currency, is_option ? "Options" : "", code()};
  }

 private:
  [[nodiscard]] std::string_view cell(std::string_view column) const { return section_.cell(line_, column); }
  [[nodiscard]] Decimal number(std::string_view column) const {
    const Decimal figure = Decimal::parse(cell(column)).value_or(0);
    return abs(figure) < kFigureLimit ? figure : 0;
  }

  [[nodiscard]] std::string code() const {
    const std::string words = std::string(cell("Transaction Type")).append(cell("Description"));
    if (has_any(words, {"assignment"})) return "A";
    if (has_any(words, {"exercise"})) return "Ex";
    return has_any(words, {"expir"}) ? "Ep" : "";
  }

  /// In the base currency, of one unit of the price's. Zero if the file cannot show it.
  [[nodiscard]] Decimal rate() const {
    if (number("Exchange Rate") != 0) return number("Exchange Rate");
    const std::string_view symbol = cell("Symbol");
    const bool is_stock = std::ranges::none_of(symbol, is_digit) || std::ranges::all_of(symbol, is_digit);
    const Decimal size =
        OptionSymbol::parse(symbol) ? OptionSymbol::kUsualMultiplier : Decimal(is_stock ? 1 : 0);
    const Decimal units = scaled_by(abs(number("Quantity")), size, 1).value_or(0);
    return unit_price(number("Gross Amount"), units, number("Price")).value_or(0);
  }

  /// The broker charged it in the price's currency, and converted it for this file.
  [[nodiscard]] std::pair<std::string, std::string> fee_as_charged(const std::string& base) const {
    // A cell that is no number is left for the decoder to reject.
    for (const char* column : {"Commission", "Transaction Fees"}) {
      if (!cell(column).empty() && !Decimal::parse(cell(column))) return {std::string(cell(column)), base};
    }
    const Decimal fee = -number("Commission") - number("Transaction Fees");
    const std::string_view currency = cell("Price Currency");
    const bool is_in_base = currency.empty() ? cell("Exchange Rate").empty() : currency == base;
    const auto converted = is_in_base ? std::nullopt : scaled_by(fee, 1, rate());
    if (!converted || abs(*converted) >= kFigureLimit) return {fee.to_string(), base};
    return {rounded<6>(*converted).to_string(), std::string(currency)};
  }

  const Section& section_;
  const Section::Line& line_;
};

}  // namespace

void complete_history(std::vector<Section>& sections) {
  const std::string base = base_currency_in(sections);
  for (Section& section : sections) {
    if (section.name != "Transaction History") continue;
    for (Section::Line& line : section.lines) {
      std::ranges::replace(line.cells, "-", "");
      const auto more = HistoryRow(section, line).more_cells(base);
      line.cells.insert(line.cells.end(), more.begin(), more.end());
    }
    section.columns.insert(section.columns.end(),
                           {"Base Currency", "Fee", "Fee Currency", "Asset Category", "Code"});
  }
}

}  // namespace deltamatch
