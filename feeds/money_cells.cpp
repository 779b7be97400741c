#include <absl/strings/ascii.h>

#include "engine/rows/amount_check.hpp"
#include "engine/rows/instrument_names.hpp"
#include "engine/rows/option_symbol.hpp"
#include "feeds/row_decoder.hpp"

/// A row's fees, and the amount that checks its figures.
namespace deltamatch {
namespace {

Decimal half_of(Decimal step) {
  return Decimal::from_units(step.units() / 2);
}

}  // namespace

std::string_view RowDecoder::coin_after(std::string_view text) const {
  if (text.empty() || is_digit(text.back())) return {};
  if (draft_.asset.size() > 1 && text.size() > draft_.asset.size() && text.ends_with(draft_.asset))
    return draft_.asset;
  return source_.profile.pairs
             ? std::string_view(std::find_if_not(text.rbegin(), text.rend(), absl::ascii_isupper).base(),
                                text.end())
             : "";
}

std::optional<Decimal> RowDecoder::figure_in(std::string_view text, std::string_view column) const {
  std::optional<Decimal> figure;
  const std::size_t coin = currency_in(text).empty() || coin_after(text).size() > currency_in(text).size()
                               ? coin_after(text).size()
                               : 0;
  read_number(trim(text.substr(0, text.size() - coin)), source_.decimal_mark, column, figure);
  return figure;
}

std::string_view RowDecoder::currency_of(Field money, Field own_column) const {
  std::string_view currency = cell(own_column);
  if (currency.empty()) currency = currency_in(cell(money));
  const std::string& in_header = layout_.currencies[layout_.cell(money)];
  if (currency.empty() || (currency == "$" && !in_header.empty())) currency = in_header;
  if (currency != "$") return currency;
  return source_.has_several_currencies ? "USD" : "";
}

void RowDecoder::read_fee(TradeView& trade) {
  std::optional<Decimal> as_read_earlier;
  Decimal as_written;
  const auto read_part = [&](std::string_view text, std::string_view column, std::string_view currency,
                             const Layout::FeePart* part) {
    auto amount = text.empty() ? std::nullopt : figure_in(text, column);
    if (!amount) return;
    if (abs(*amount) >= kFigureLimit) throw RowError(column, text, "must be below 10^15");
    as_written += *amount;
    if (part != nullptr && (part->absolute || part->negated))
      amount = part->absolute ? abs(*amount) : -*amount;
    if (currency.empty() || trade.currency.empty() || draft_.remarks.currency_implied || *amount == 0 ||
        same_ignoring_case(currency, trade.currency))
      as_read_earlier = as_read_earlier.value_or(0) + *amount;
    if (currency.empty())
      currency = coin_after(text).size() > currency_in(text).size() ? coin_after(text) : currency_in(text);
    if (currency == "$") currency = source_.has_several_currencies ? "USD" : "";
    const Decimal before = trade.fee.value_or(0);
    add_fee(trade, *amount, currency);
    draft_.fee_as_charges += abs(trade.fee.value_or(0) - before);
  };
  const std::string_view own_currency = cell(Field::kFeeCurrency);
  if (!cell(Field::kFee).empty()) {
    read_part(cell(Field::kFee), "fee", own_currency, nullptr);
  } else {
    for (const Layout::FeePart& part : layout_.fee) {
      const std::string_view currency =
          part.named_currency.empty() ? cells_[part.currency] : part.named_currency;
      read_part(cells_[part.amount], layout_.names[part.amount],
                own_currency.empty() ? currency : own_currency, &part);
    }
  }
  if (as_written > 0) block_.positive_fees = 1;
  if (as_read_earlier != trade.fee) draft_.remarks.earlier.fee = as_read_earlier;
  if (!foreign_fee_.empty()) block_.add_foreign_fee(attributes_, foreign_fee_);
}

void RowDecoder::add_fee(TradeView& trade, Decimal amount, std::string_view currency) {
  if (const auto pair = source_.profile.pairs && !currency.empty()
                            ? CoinPair::split(keep(std::string(currency) + "/USD"))
                            : std::nullopt)
    currency = pair->base;
  const bool may_be_coin = trade.action == Action::kNew && !trade.whole_row && amount != 0 &&
                           !currency.empty() && !is_money(currency) && !trade.derivative;
  if (may_be_coin && !same_ignoring_case(currency, draft_.quote)) {
    const auto pair = CoinPair::split(trade.symbol);
    if (same_ignoring_case(currency, draft_.asset) || (pair && pair->base == currency))
      return void(draft_.asset_fee += amount);
  }
  if (may_be_coin && draft_.value && same_ignoring_case(currency, draft_.quote))
    return void(draft_.quote_fee += amount);
  std::string_view own = draft_.value ? draft_.value_currency : trade.currency;
  // A fee in a third coin is not in a pair's own currency, though the trade names none.
  if (own.empty() && may_be_coin && !is_stablecoin(currency)) own = draft_.quote;
  const auto units =
      currency.empty() || own.empty() || amount == 0 ? Decimal(1) : units_between(currency, own);
  if (units)
    return void(trade.fee = trade.fee.value_or(0) + (*units == 1 ? amount : scale(amount, *units, 1)));
  note_foreign_fee(foreign_fee_, amount, currency);
  if (same_ignoring_case(currency, currency_of(Field::kAmount, Field::kAmountCurrency)))
    draft_.fees_in_amount += abs(amount);
}

std::optional<StatedAmount> RowDecoder::stated_amount(const TradeView& trade, Field field) const {
  const DecimalMark mark = source_.decimal_mark;
  const auto written = size_if_number(cell(field), mark);
  if (!written || !trade.quantity || !trade.price || trade.side == Side::kNone) return std::nullopt;
  const std::string_view currency = currency_of(field, Field::kAmountCurrency);
  const auto units =
      currency.empty() || draft_.quote.empty() ? Decimal(1) : units_between(currency, draft_.quote);
  const auto rate = units && !currency.empty() && !draft_.quote.empty()
                        ? std::nullopt
                        : size_if_number(cell(Field::kRate), mark);
  const Decimal quantity_step = last_digit_of(draft_.quantity_text, mark);
  StatedAmount stated{
      .price_slack = half_of(last_digit_of(draft_.price_text, mark)),
      // A fund's shares are worked out from the money, and rounded.
      .quantity_slack = abs(draft_.asset_fee) + (quantity_step <= widen<3>(1) ? half_of(quantity_step) : 0),
      .includes_fee = source_.profile.amount_includes_fee == true,
      .excludes_fee = source_.profile.amount_includes_fee == false};
  const Decimal rounding = last_digit_of(cell(field), mark) + draft_.fees_in_amount;
  const auto convert = [&](Decimal times, Decimal over) {
    stated.size = try_scale(*written, times, over);
    stated.slack = try_scale(rounding, times, over);
    if (!stated.size || !stated.slack || *stated.size >= kFigureLimit) return false;
    // A whole rate, as 1, is exact.
    if ((times == rate || over == rate) && last_digit_of(cell(Field::kRate), mark) < 1)
      stated.slack =
          *stated.slack +
          try_scale(*stated.size, last_digit_of(cell(Field::kRate), mark), rate.value_or(1)).value_or(0);
    return AmountCheck(trade, likely_multiplier(trade), stated).fits();
  };
  // A rate may be quoted either way round, and for the pound where the price is in pence.
  const Decimal parts = draft_.quote.empty() ? 1 : units_between("GBP", draft_.quote).value_or(1);
  if (rate &&
      (convert(*rate, 1) || convert(1, *rate) || convert(parts, *rate) || convert(*rate, scale(1, 1, parts))))
    return stated;
  if (!units && !rate) return std::nullopt;
  units ? convert(*units, 1) : convert(rate.value_or(1), 1);
  return stated.size && stated.slack ? std::optional(stated) : std::nullopt;
}

void RowDecoder::check_amount(TradeView& trade, const Record& record) {
  for (const Layout::Unread& column : layout_.unread)
    doubt_unread(column, cells_[column.cell], cell(column.rival()), record);
  const bool is_checked = !trade.original_quantity &&
                          (!draft_.value || layout_.cell(Field::kAmount) != layout_.cell(Field::kValue));
  const auto stated =
      is_checked && !cell(Field::kAmount).empty() ? stated_amount(trade, Field::kAmount) : std::nullopt;
  const Decimal multiplier = stated ? likely_multiplier(trade) : 1;
  if (!source_.profile.own_fee && !source_.profile.is_of_broker) settle_fee_sign(trade, stated, record);
  if (!stated || AmountCheck(trade, multiplier, *stated).fits()) return;
  // An order's amount may be that of all that was ordered.
  if (const auto ordered = try_scale(draft_.ordered_worth.value_or(0), multiplier, 1);
      ordered && abs(*ordered - stated->size.value_or(0)) < stated->slack.value_or(0))
    return;
  // A future's amount is often its fee, or the day's gain.
  const auto future = FutureSymbol::parse(trade.symbol);
  const bool is_notional =
      future && future->multiplier && AmountCheck(trade, *future->multiplier, *stated).fits();
  const bool is_future =
      draft_.is_future || future || (trade.derivative && multiplier != OptionSymbol::kUsualMultiplier);
  if (stated->size == abs(trade.fee.value_or(0)) || (is_future && !is_notional)) return;
  draft_.remarks.amount = *stated;
}

void RowDecoder::settle_fee_sign(TradeView& trade, const std::optional<StatedAmount>& stated,
                                 const Record& record) {
  const Decimal fee = trade.fee.value_or(0);
  if (fee == draft_.fee_as_charges && draft_.asset_fee >= 0) return;
  // The amount shows the sign even where it also shows that a multiplier is missing.
  const auto is_shown = [&](Decimal as) {
    const auto shows = [&](Decimal multiplier) {
      return AmountCheck(trade, multiplier, *stated).shows_fee_as(as);
    };
    return stated &&
           (shows(likely_multiplier(trade)) || shows(OptionSymbol::kUsualMultiplier) || shows(widen<2>(1)));
  };
  if (is_shown(fee)) return;
  if (fee != draft_.fee_as_charges && is_shown(draft_.fee_as_charges)) {
    draft_.remarks.earlier.fee = draft_.remarks.earlier.fee.value_or(fee);
    trade.fee = draft_.fee_as_charges;
  } else if (fee < 0 || draft_.asset_fee < 0) {
    block_.doubted_rebate = block_.doubted_rebate.value_or(record.line);
  }
}

}  // namespace deltamatch
