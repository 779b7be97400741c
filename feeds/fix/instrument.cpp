#include "feeds/fix/instrument.hpp"

#include <re2/re2.h>

#include <initializer_list>

#include "engine/rows/option_symbol.hpp"
#include "feeds/fix/tags.hpp"
#include "values/digits.hpp"

namespace deltamatch {
namespace {

std::string spaced(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!part.empty()) text.append(text.empty() ? "" : " ").append(part);
  }
  return text;
}

bool names_nothing(std::string_view ticker) {
  return ticker.empty() || ticker == "[N/A]" || ticker == "N/A";
}

/// A root, a month's letter and a year; an option's right and strike may follow.
bool is_contract_code(std::string_view text) {
  static const RE2 kCode(R"([A-Z0-9]+[FGHJKMNQUVXZ]\d\d?( [CP]-?[\d.]+)?)");
  return !text.empty() && is_digit(text.back()) && RE2::FullMatch({text.data(), text.size()}, kCode);
}

/// As BRK.B or BRK B does B.
bool has_suffix(std::string_view ticker, std::string_view suffix) {
  return ticker.size() > suffix.size() && ticker.ends_with(suffix) &&
         fix::is_one_of(ticker.substr(ticker.size() - suffix.size() - 1, 1), " ./-");
}

std::string_view right_in(std::string_view put_or_call) {
  if (put_or_call == "0") return "P";
  return put_or_call == "1" ? "C" : put_or_call;
}

}  // namespace

bool FixInstrument::is_ticker_alone() const {
  return !names_nothing(ticker) && suffix.empty() && description.empty() && month.empty() && date.empty() &&
         put_or_call.empty() && strike.empty();
}

bool FixInstrument::is_stated_derivative() const {
  return type == "FUT" || type == "OPT" || type == "FOP" || type == "OOF" || !put_or_call.empty();
}

bool FixInstrument::is_derivative() const {
  return is_stated_derivative() || cfi.starts_with('F') || cfi.starts_with('O');
}

std::string_view FixInstrument::contract_code() const {
  if (OptionSymbol::parse(ticker)) return ticker;
  const bool is_code = is_contract_code(ticker);
  if (is_contract_code(description) && (!is_code || description.find(' ') != std::string_view::npos))
    return description;
  return is_code ? ticker : "";
}

std::string_view FixInstrument::right() const {
  return put_or_call.empty() && (cfi.starts_with("OC") || cfi.starts_with("OP")) ? cfi.substr(1, 1)
                                                                                 : right_in(put_or_call);
}

std::string FixInstrument::maturity() const {
  if (!date.empty()) return std::string(date);
  // Options expire every week, but the month names a future.
  if (month.size() != 6 || day.empty() || right().empty()) return std::string(month);
  return std::string(month).append(day.size() == 1 ? "0" : "").append(day);
}

std::string FixInstrument::plain_symbol() const {
  return ticker.empty() ? "" : spaced({ticker, date.empty() ? month : date, right_in(put_or_call), strike});
}

std::string FixInstrument::symbol() const {
  if (is_ticker_alone()) return std::string(ticker);
  if (OptionSymbol::parse(ticker)) return plain_symbol();
  const std::string expiry = maturity();
  // CME's tag 55 is a group of products, and the contract is in 107.
  if (!description.empty() && contract_code() == description && description != ticker &&
      (expiry.empty() || (strike.empty() && description.find(' ') != std::string_view::npos)))
    return std::string(description);
  const std::string_view kind = strike.empty() ? right_in(put_or_call) : right();
  if (!names_nothing(ticker))
    return spaced({ticker, has_suffix(ticker, suffix) ? "" : suffix, expiry, kind, strike});
  // A CUSIP, a SEDOL and an ISIN differ in length, and each names one security. Other sources' ids may
  // coincide, or name only a product.
  if (id.empty() || fix::is_one_of(id_source, "124")) return std::string(id);
  return spaced(
      {std::string(id_source).append(id_source.empty() ? "" : ":").append(id), expiry, kind, strike});
}

}  // namespace deltamatch
