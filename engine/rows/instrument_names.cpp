#include "engine/rows/instrument_names.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "values/currency_code.hpp"
#include "values/digits.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Grains and livestock are quoted in cents, and have the multiplier that gives dollars.
constexpr auto kContracts = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"ES", "50"},     {"MES", "5"},     {"NQ", "20"},       {"MNQ", "2"},     {"YM", "5"},
     {"MYM", "0.5"},   {"RTY", "50"},    {"M2K", "5"},       {"EMD", "100"},   {"NKD", "5"},
     {"VX", "1000"},   {"VXM", "100"},   {"CL", "1000"},     {"MCL", "100"},   {"QM", "500"},
     {"BZ", "1000"},   {"NG", "10000"},  {"QG", "2500"},     {"MNG", "1000"},  {"RB", "42000"},
     {"HO", "42000"},  {"GC", "100"},    {"MGC", "10"},      {"QO", "50"},     {"SI", "5000"},
     {"SIL", "1000"},  {"HG", "25000"},  {"MHG", "2500"},    {"PL", "50"},     {"PA", "100"},
     {"ZT", "2000"},   {"ZF", "1000"},   {"ZN", "1000"},     {"TN", "1000"},   {"ZB", "1000"},
     {"UB", "1000"},   {"ZQ", "4167"},   {"SR3", "2500"},    {"ZC", "50"},     {"ZS", "50"},
     {"ZW", "50"},     {"KE", "50"},     {"ZO", "50"},       {"ZL", "600"},    {"ZM", "100"},
     {"LE", "400"},    {"HE", "400"},    {"GF", "500"},      {"6E", "125000"}, {"M6E", "12500"},
     {"6B", "62500"},  {"M6B", "6250"},  {"6J", "12500000"}, {"6A", "100000"}, {"M6A", "10000"},
     {"6C", "100000"}, {"6S", "125000"}, {"6N", "100000"},   {"6M", "500000"}, {"DX", "1000"},
     {"BTC", "5"},     {"MBT", "0.1"},   {"ETH", "50"},      {"MET", "0.1"},   {"KC", "375"},
     {"SB", "1120"},   {"CT", "500"},    {"CC", "10"},       {"FDAX", "25"},   {"FDXM", "5"},
     {"FDXS", "1"},    {"FESX", "10"},   {"FGBL", "1000"},   {"FGBM", "1000"}, {"FGBS", "1000"}});

constexpr std::string_view kMoney =
    " USD EUR GBP JPY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF RON BGN TRY RUB UAH ILS AED SAR ZAR NGN INR "
    "CNY CNH HKD SGD TWD KRW THB MYR"
    " IDR PHP VND MXN BRL ARS CLP COP PEN ISK GBX GBp ZAC ZAc ILA ";
constexpr std::string_view kStablecoins = " USDT USDC FDUSD BUSD TUSD USDP PYUSD DAI EURC EURT ";
constexpr std::string_view kQuoteCoins = " BTC XBT ETH BNB SOL XRP TRX DOGE LTC DOT ";

bool is_listed(std::string_view list, std::string_view code) {
  if (code.size() < 3 || code.size() > 5 || code.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = list.find(code); at != std::string_view::npos; at = list.find(code, at + 1)) {
    if (list[at - 1] == ' ' && list[at + code.size()] == ' ') return true;
  }
  return false;
}

bool is_quote(std::string_view code) {
  return is_money(code) || is_stablecoin(code) || is_quote_coin(code);
}

/// What is left of a contract's name without its month; empty if it ends in none.
std::string_view root_of_contract(std::string_view name) {
  const std::size_t digits = name.size() - (name.find_last_not_of("0123456789") + 1);
  if (const std::size_t space = name.find(' '); space != std::string_view::npos) {
    const std::string_view month = name.substr(space + 1);
    constexpr std::string_view kMonthNames = " JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC ";
    const bool is_month =
        digits == 2 && month.size() == 5 && (month[2] == '-' || is_listed(kMonthNames, month.substr(0, 3)));
    return is_month || (digits == month.size() && (digits == 6 || digits == 8)) ? name.substr(0, space) : "";
  }
  if ((digits != 1 && digits != 2 && digits != 4) || name.size() < digits + 2) return {};
  const std::size_t month = name.size() - digits - 1;
  return std::string_view("FGHJKMNQUVXZ").find(name[month]) == std::string_view::npos ? ""
                                                                                      : name.substr(0, month);
}

/// Without what platforms put around it, as in `CME_MINI:ESH2026`, `@ESH26`, `ESH26.CME` or `ESH6 Index`.
std::string_view bare_contract(std::string_view symbol) {
  if (const std::size_t colon = symbol.find(':'); colon != std::string_view::npos) {
    const std::string_view first = symbol.substr(0, colon);
    symbol = root_of_contract(first).empty() ? symbol.substr(colon + 1) : first;
  }
  symbol.remove_prefix(static_cast<std::size_t>(symbol.starts_with('@')));
  for (const std::string_view end : {" Index", " Comdty", " Curncy"}) {
    if (symbol.ends_with(end)) symbol.remove_suffix(end.size());
  }
  const std::size_t mark = symbol.find_last_of(".-");
  const bool has_exchange =
      mark != std::string_view::npos &&
      is_listed(" CME CBT CBOT NYM NYMEX CMX COMEX CFE ICEUS EUREX ", symbol.substr(mark + 1));
  return has_exchange ? symbol.substr(0, mark) : symbol;
}

/// Kraken's older codes have a letter in front, and two coins have names of its own.
std::string_view without_krakens_spelling(std::string_view code) {
  // What is staked or held is the same coin.
  code = code.substr(0, code.find('.', 1));
  if (is_listed(" XXBT XETH XLTC XXRP XXLM XXMR XZEC XETC XREP XMLN XXDG ZUSD ZEUR ZGBP ZCAD ZJPY ZAUD ",
                code))
    code.remove_prefix(1);
  return code == "XBT" ? "BTC" : code == "XDG" ? "DOGE" : code;
}

}  // namespace

std::optional<FutureSymbol> FutureSymbol::parse(std::string_view symbol) {
  const bool is_marked = symbol.starts_with('/');
  symbol.remove_prefix(static_cast<std::size_t>(is_marked));
  symbol = bare_contract(is_marked ? symbol.substr(0, symbol.find(':')) : symbol);
  std::string_view root = root_of_contract(symbol);
  if (root.empty() && !is_marked) return std::nullopt;
  const auto* known = std::ranges::find(kContracts, root.empty() ? symbol : root,
                                        &std::pair<std::string_view, std::string_view>::first);
  if (known != kContracts.end()) return FutureSymbol{Decimal::parse(known->second)};
  return is_marked ? std::optional(FutureSymbol{}) : std::nullopt;
}

bool is_inverse_contract(std::string_view symbol) {
  if (symbol == "XBTUSD" || symbol == "BTC-PERPETUAL" || symbol == "ETH-PERPETUAL") return true;
  const std::size_t dollars = symbol.find("USD");
  if (dollars == std::string_view::npos) return false;
  const std::string_view rest = symbol.substr(dollars + 3);
  const bool is_dated = rest.size() == 7 && rest.front() == '_' && is_digit(rest.back());
  // Kraken's linear contracts have a prefix too.
  if (symbol.find('_') < dollars) return symbol.starts_with("PI_") || symbol.starts_with("FI_");
  // A name such as `BTC/USD:BTC` ends in what the contract settles in.
  const bool settles_in_coin =
      dollars > 1 && rest.starts_with(':') && rest.substr(1).starts_with(symbol.substr(0, dollars - 1));
  return rest == "_PERP" || settles_in_coin || symbol.ends_with("-USD-SWAP") ||
         (is_dated && !is_money(symbol.substr(0, dollars)));
}

bool is_money(std::string_view code) {
  return is_listed(kMoney, code);
}
bool is_stablecoin(std::string_view code) {
  return is_listed(kStablecoins, code);
}
bool is_quote_coin(std::string_view code) {
  return is_listed(kQuoteCoins, code);
}

std::optional<Decimal> units_between(std::string_view from, std::string_view to) {
  if (!same_ignoring_case(whole_unit_of(from), whole_unit_of(to))) return std::nullopt;
  const bool from_part = whole_unit_of(from) != from;
  if (from_part == (whole_unit_of(to) != to)) return 1;
  return from_part ? Decimal::parse("0.01") : 100;
}

std::optional<CoinPair> CoinPair::parse(std::string_view symbol) {
  const std::size_t mark = symbol.find_last_of("-/_");
  if (mark == std::string_view::npos || mark == 0 || !is_quote(symbol.substr(mark + 1))) return std::nullopt;
  return CoinPair{symbol.substr(0, mark), symbol.substr(mark + 1)};
}

std::optional<CoinPair> CoinPair::split(std::string_view symbol) {
  const auto plainly = [](std::string_view first, std::string_view second) {
    return CoinPair{without_krakens_spelling(first), without_krakens_spelling(second)};
  };
  if (const std::size_t mark = symbol.find_last_of("-/_");
      mark != std::string_view::npos && mark > 0 && mark + 1 < symbol.size())
    return plainly(symbol.substr(0, mark), symbol.substr(mark + 1));
  if (symbol.size() == 8 && without_krakens_spelling(symbol.substr(4)) != symbol.substr(4) &&
      (without_krakens_spelling(symbol.substr(0, 4)) != symbol.substr(0, 4) ||
       is_stablecoin(symbol.substr(0, 4))))
    return plainly(symbol.substr(0, 4), symbol.substr(4));
  // `DOTUSD` and `BNBUSD` only seem to end in a stablecoin.
  if (symbol.size() == 6 && is_quote(symbol.substr(3))) return plainly(symbol.substr(0, 3), symbol.substr(3));
  for (const std::size_t size : {5U, 4U, 3U}) {
    if (symbol.size() > size && is_quote(symbol.substr(symbol.size() - size)))
      return plainly(symbol.substr(0, symbol.size() - size), symbol.substr(symbol.size() - size));
  }
  return std::nullopt;
}

std::string outline_of(std::string_view symbol) {
  std::string outline(symbol);
  if (std::ranges::any_of(symbol, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
    std::erase(outline, '\0');
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> folded(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(outline.c_str())), &std::free);
    if (folded) outline = reinterpret_cast<const char*>(folded.get());
  }
  std::erase_if(outline, [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '\x7f'; });
  for (char& c : outline) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  while (outline.ends_with('.')) outline.pop_back();
  return outline;
}

}  // namespace deltamatch
