#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "engine/rows/amount_check.hpp"
#include "engine/rows/instrument_names.hpp"
#include "engine/rows/option_symbol.hpp"
#include "feeds/row_decoder.hpp"

/// What a row trades, and how much of it, where that takes more than one cell.
namespace deltamatch {
namespace {

/// `3/10` is three filled, of ten.
std::string_view filled_part(std::string_view text) {
  return trim(text.substr(0, text.find('/')));
}

/// `C` or `P`; else 0.
char right_of(std::string_view text) {
  const std::string word = fold(text);
  if (word == "c" || word == "call" || word == "calls" || word == "ce") return 'C';
  return word == "p" || word == "put" || word == "puts" || word == "pe" ? 'P' : '\0';
}

bool is_ticker(std::string_view symbol) {
  const auto is_in_root = [](char c) { return absl::ascii_isalpha(c) || c == '.'; };
  return !symbol.empty() && symbol.size() <= 6 && absl::ascii_isalpha(symbol.front()) &&
         std::ranges::all_of(symbol.substr(0, symbol.size() - 1), is_in_root) &&
         absl::ascii_isalnum(symbol.back()) && !FutureSymbol::parse(symbol);
}

/// As `SX5E`, `NIFTY50` or `7203.T`. A contract's own name has more digits.
bool may_name_underlying(std::string_view symbol) {
  const std::string_view code = symbol.substr(0, symbol.find_first_of(". "));
  return std::ranges::count_if(symbol, is_digit) <= 2 ||
         (code.size() <= 6 && std::ranges::all_of(code, is_digit));
}

}  // namespace

bool RowDecoder::has_traded(const Record& record) {
  if (layout_.is_order_history) {
    const std::string_view filled = filled_part(cell(Field::kFilled));
    if (filled.find_first_of("123456789") != std::string_view::npos) return true;
    if (std::ranges::any_of(filled, absl::ascii_isalpha) && filled.find('0') == std::string_view::npos &&
        fold(filled) != "na")
      fail(Field::kFilled,
           "is not the quantity that was filled: if it is something else, give --column filled=");
    if (fold(cell(Field::kStatus)) == "filled")
      fail(Field::kFilled, "has no quantity, on an order that is filled");
    skip("order with no fill");
    return false;
  }
  if (!is_unfilled(cell(Field::kStatus)) || !has_doubtful_status()) return true;
  block_.warn(record,
              "is skipped for its status, though part of it may have traded: name the quantity that did, as "
              "--column filled=HEADER (" +
                  in_quotes(cell(Field::kStatus)) + ')');
  skip("order with no fill");
  return false;
}

void RowDecoder::read_order_figures(TradeView& trade) {
  draft_.quantity_text = filled_part(cell(Field::kFilled));
  trade.quantity = figure_in(draft_.quantity_text, layout_.name(Field::kFilled));
  const Field priced = layout_.has(Field::kAveragePrice) ? Field::kAveragePrice : Field::kPrice;
  draft_.price_text = cell(priced);
  trade.price = figure_in(cell(priced), layout_.name(priced));
  if (!trade.price) fail(priced, "is required");
  // Older readers took the order's own figures.
  const auto ordered = number_if_any(cell(Field::kQuantity), source_.decimal_mark);
  const auto limit = number_if_any(cell(Field::kPrice), source_.decimal_mark);
  if (ordered && limit) draft_.ordered_worth = try_scale(abs(*ordered), abs(*limit), 1);
  if (!ordered || !limit || layout_.has_rarer_names) return;
  if (*ordered < 0 && trade.quantity > Decimal()) trade.quantity = -trade.quantity.value_or(0);
  if (*ordered != trade.quantity) draft_.remarks.earlier.quantity = abs(*ordered);
  if (*limit != trade.price) draft_.remarks.earlier.price = limit;
}

void RowDecoder::read_instrument(TradeView& trade) {
  if (trade.symbol.empty() && !is_edit(trade.action)) trade.symbol = cell(Field::kUnderlying);
  if (source_.profile.pairs && !trade.symbol.empty()) {
    // A lone coin has its currency beside it, or is an event's.
    const bool may_be_lone = (!trade.currency.empty() || trade.action != Action::kNew) &&
                             trade.symbol.size() < 6 && trade.symbol.find('/') == std::string_view::npos;
    const auto pair =
        CoinPair::split(may_be_lone ? keep(std::string(trade.symbol) + '/' +
                                           std::string(trade.currency.empty() ? "USD" : trade.currency))
                                    : trade.symbol);
    if (!pair) fail(Field::kSymbol, "is not a pair whose second coin is known: write it as ETH/BTC");
    trade.symbol = pair->base;
    if (trade.currency.empty() != may_be_lone) trade.currency = pair->quote;
  }
  const bool is_whole = !is_edit(trade.action) || trade.whole_row;
  if (is_whole && (layout_.has(Field::kExpiry) || !cell(Field::kExpiry).empty())) read_option_terms(trade);
  source_.complete(trade);
  if (trade.action == Action::kNew && trade.currency.empty()) read_currency(trade);
  const auto pair = CoinPair::parse(trade.symbol);
  draft_.asset = pair ? pair->base : trade.symbol;
  draft_.quote = pair ? pair->quote : trade.currency;
  draft_.is_future = source_.profile.futures || is_future_by_rule_;
  if (!draft_.is_future || trade.action != Action::kNew) return;
  trade.derivative = draft_.remarks.is_future = true;
  if (trade.multiplier || (source_.settings != nullptr && source_.settings->multiplier_for(trade.symbol)))
    return;
  const auto future = FutureSymbol::parse(
      trade.symbol.starts_with('/') ? trade.symbol : keep('/' + std::string(trade.symbol)));
  trade.multiplier = future ? future->multiplier : std::nullopt;
}

void RowDecoder::read_option_terms(TradeView& trade) {
  const std::string_view underlying = cell(Field::kUnderlying);
  // A symbol with no digit cannot have a strike in it.
  const bool is_bare = std::ranges::none_of(trade.symbol, is_digit) || is_ticker(trade.symbol) ||
                       trade.symbol == underlying || FutureSymbol::parse(trade.symbol) ||
                       (!source_.profile.is_of_broker && may_name_underlying(trade.symbol));
  const bool has_strike = cell(Field::kStrike).find_first_of("123456789") != std::string_view::npos;
  if (!is_bare || !has_strike) return;
  const std::vector<Layout::Attribute>& others = layout_.attributes;
  char right = right_of(cell(Field::kRight));
  // It may be under any name, such as `Type`, if it is spelt out.
  for (auto other = others.begin(); right == 0 && other != others.end(); ++other)
    right = cells_[other->cell].size() > 2 ? right_of(cells_[other->cell]) : '\0';
  if (right == 0)
    fail(Field::kRight,
         "is neither call nor put, on a row with a strike: name its column, as --column right=HEADER");
  if (cell(Field::kExpiry).empty()) fail(Field::kExpiry, "is required on a row with a strike");
  // Six digits may be a month, or a day with its year first or last.
  if (cell(Field::kExpiry).size() == 6 && std::ranges::all_of(cell(Field::kExpiry), is_digit))
    fail(Field::kExpiry, "is not a whole date, as 2026-03-20");
  const auto expiry = read_stamp(cell(Field::kExpiry), source_.date_order, layout_.name(Field::kExpiry)).date;
  if (!expiry) fail(Field::kExpiry, "is not a date");
  const Decimal strike = figure_in(cell(Field::kStrike), layout_.name(Field::kStrike)).value_or(0);
  std::string day = to_string(*expiry).substr(2);
  std::erase(day, '-');
  const std::string_view root = source_.symbol_for(trade.symbol);
  const auto thousandths = narrow<3>(strike);
  const bool is_listed = is_ticker(root) && thousandths && *thousandths > 0 && *thousandths < 100'000'000;
  if (!cell(Field::kSymbol).empty()) draft_.remarks.earlier.symbol = root;
  trade.symbol = keep(is_listed ? fmt::format("{:<6}{}{}{:08}", absl::AsciiStrToUpper(std::string(root)), day,
                                              right, thousandths.value_or(0))
                                : fmt::format("{} {} {} {}", root, day, right, strike.to_string()));
  trade.derivative = true;
}

void RowDecoder::read_currency(TradeView& trade) {
  const Field priced = layout_.is_order_history && layout_.has(Field::kAveragePrice) ? Field::kAveragePrice
                       : cell(Field::kPrice).empty()                                 ? Field::kTotalCost
                                                                                     : Field::kPrice;
  trade.currency = currency_of(priced, Field::kCurrency);
  if (trade.currency.empty()) return;
  Remarks& remarks = draft_.remarks;
  remarks.currency_implied = remarks.earlier.lacked_currency = true;
  remarks.among_currencies = source_.has_several_currencies;
}

Decimal RowDecoder::likely_multiplier(const TradeView& trade) const {
  if (trade.multiplier) return *trade.multiplier;
  const auto configured =
      source_.settings != nullptr ? source_.settings->multiplier_for(trade.symbol) : std::nullopt;
  return configured.value_or(OptionSymbol::parse(trade.symbol) ? OptionSymbol::kUsualMultiplier : 1);
}

void RowDecoder::read_opening_lot(TradeView& trade) {
  if (trade.id.empty()) trade.id = trade.lot;
  trade.lot = {};
  trade.effect = Effect::kOpen;
  trade.original_quantity = trade.quantity;
  draft_.remarks.is_reported_lot = true;
  const auto total = figure_in(cell(Field::kTotalCost), layout_.name(Field::kTotalCost));
  const Decimal multiplier = likely_multiplier(trade);
  if (!total || trade.quantity.value_or(0) <= 0 || multiplier <= 0) return;
  // A total is exact where a unit's cost is rounded, but only if the two agree on the multiplier.
  const auto stated = trade.price ? stated_amount(trade, Field::kTotalCost) : std::nullopt;
  if (stated && !AmountCheck(trade, multiplier, *stated).fits()) return void(draft_.remarks.amount = *stated);
  if (trade.price && trade.fee.value_or(0) != 0) return;
  const auto each = try_scale(abs(*total), 1, trade.quantity.value_or(1));
  trade.price = each ? try_scale(*each, 1, multiplier) : std::nullopt;
}

void RowDecoder::note_lot_name(TradeView& trade) {
  if (trade.lot.empty() || layout_.has(Field::kId) || !trade.id.empty() || trade.effect == Effect::kClose)
    return;
  if (trade.effect == Effect::kOpen) return void(trade.id = std::exchange(trade.lot, {}));
  draft_.remarks.may_open_lot = true;
}

void RowDecoder::note_earlier_time(const TradeView& trade) {
  const bool had_only_date =
      source_.profile.was_read_as_usual ? !layout_.has(Field::kTime) : layout_.has_time_by_unit;
  const Field field = had_only_date ? Field::kTradeDate : Field::kTime;
  if (layout_.has_rarer_names || cell(field).empty()) return;
  Stamp stamp = read_stamp(cell(field), source_.date_order, layout_.name(field));
  if (!stamp.date) stamp.date = trade.trade_date;
  try {
    const Time earlier =
        SourceClock(source_, source_.profile.was_read_as_usual ? source_.given_zone : source_.zone)
            .to_time(stamp, {}, {});
    if (earlier != trade.time) draft_.remarks.earlier.time = earlier;
  } catch (const RowError&) {
    return;  // They rejected it.
  }
}

void RowDecoder::note_reading_by_usual_names(const TradeView& trade) {
  note_earlier_time(trade);
  EarlierReading& earlier = draft_.remarks.earlier;
  const std::string_view symbol = source_.symbol_for(written_[layout_.cell(Field::kSymbol)]);
  if (symbol != trade.symbol) earlier.symbol = symbol;
  if (const std::string_view price = written_[layout_.cell(Field::kPrice)]; price != cell(Field::kPrice))
    earlier.price = number_if_any(price, source_.decimal_mark);
  if (layout_.has(Field::kAccount) && fold(layout_.name(Field::kAccount)) != "account")
    earlier.account =
        source_.options.account.empty() ? kDefaultAccount : std::string_view(source_.options.account);
  if (trade.currency == source_.given_currency) return;
  earlier.currency = source_.given_currency;
  earlier.lacked_currency = source_.given_currency.empty();
  // Later trades join a book that has no currency.
  draft_.remarks.currency_implied = earlier.lacked_currency;
}

}  // namespace deltamatch
