#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "deltamatch/decimal.hpp"

/// What can be told from the way that a symbol or a currency is written.
namespace deltamatch {

/// `ESH6`, `/ESH26`, `ESH6:XCME`, `ES 03-26` or `ES MAR26`.
struct FutureSymbol {
  /// Without a slash, only a common contract's root will do, since `SYM1` may be anything.
  static std::optional<FutureSymbol> parse(std::string_view symbol);

  /// Of a common contract, in its currency for a point of the price as the exchange quotes it.
  std::optional<Decimal> multiplier;
};

/// A contract whose P&L is in the coin, and so not linear in its price: `XBTUSD`, `BTCUSD_PERP`,
/// `BTC-PERPETUAL`.
bool is_inverse_contract(std::string_view symbol);

/// A country's currency, by its code, or its pence or cents.
bool is_money(std::string_view code);
bool is_stablecoin(std::string_view code);
/// A coin that others are commonly priced in, and that is not a stablecoin.
bool is_quote_coin(std::string_view code);

/// How many of `to` make one `from`, if they are one currency, as GBP and GBX; else nothing.
std::optional<Decimal> units_between(std::string_view from, std::string_view to);

struct CoinPair {
  /// `ETH-BTC`, `ETH/BTC` or `ETH_BTC`, where the second is money or a coin.
  static std::optional<CoinPair> parse(std::string_view symbol);
  /// For a symbol that is known to be a pair, which may also be `ETHBTC` or Kraken's `XETHXXBT`.
  static std::optional<CoinPair> split(std::string_view symbol);

  std::string_view base, quote;
};

/// The same for symbols that differ only in case, spaces, Unicode form, control characters or a trailing dot.
std::string outline_of(std::string_view symbol);

}  // namespace deltamatch
