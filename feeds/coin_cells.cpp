#include <absl/strings/ascii.h>

#include "engine/rows/instrument_names.hpp"
#include "feeds/row_decoder.hpp"

/// Fees that are paid in a coin, and trades of one coin for another.
namespace deltamatch {

void RowDecoder::read_value(const TradeView& trade) {
  if (cell(Field::kValue).empty() || !is_quote_coin(draft_.quote) || trade.derivative) return;
  std::string_view currency = currency_of(Field::kValue, Field::kValueCurrency);
  // As in `usd_value`.
  const std::string name = absl::AsciiStrToUpper(fold(layout_.name(Field::kValue)));
  if (const std::string code = name.starts_with("VALUE") ? name.substr(5) : name.substr(0, 3);
      currency.empty() && is_money(code))
    currency = keep(code);
  if (currency.empty())
    currency = is_money(trade.currency) ? trade.currency : std::string_view(source_.options.currency);
  if (!is_money(currency) && !is_stablecoin(currency)) return;
  const auto value = figure_in(cell(Field::kValue), layout_.name(Field::kValue));
  if (value.value_or(0) == 0) return;
  // A bare `Value` may be in the coin.
  const auto in_coin = try_scale(trade.quantity.value_or(0), abs(trade.price.value_or(0)), 1);
  if (in_coin &&
      abs(*in_coin - abs(value.value_or(0))) <= last_digit_of(cell(Field::kValue), source_.decimal_mark))
    return;
  draft_.value = abs(value.value_or(0));
  draft_.value_currency = currency;
}

void RowDecoder::add_coin_trades(TradeView& trade, const Record& record) {
  const TradeView written = trade;
  if (!draft_.value || trade.quantity.value_or(0) <= 0 || trade.price.value_or(0) <= 0)
    return void(add_coin_leg(trade, draft_.asset_fee, written, true, record));
  const Decimal quantity = trade.quantity.value_or(0);
  trade.symbol = draft_.asset;
  trade.currency = draft_.value_currency;
  trade.price = try_scale(*draft_.value, 1, quantity);
  TradeView quote = trade;
  quote.symbol = draft_.quote;
  quote.side = trade.side == Side::kBuy ? Side::kSell : Side::kBuy;
  quote.quantity = try_scale(quantity, written.price.value_or(0), 1);
  quote.price =
      quote.quantity.value_or(0) > 0 ? try_scale(*draft_.value, 1, quote.quantity.value_or(1)) : std::nullopt;
  quote.fee.reset();
  quote.lot = {};
  if (!quote.id.empty()) quote.id = keep(std::string(quote.id) + "/2");
  if (!trade.price || quote.price.value_or(kFigureLimit) >= kFigureLimit)
    fail(Field::kValue, "makes a price of 10^15 or more");
  if (add_coin_leg(trade, draft_.asset_fee, written, true, record))
    add_coin_leg(quote, draft_.quote_fee, written, false, record);
}

/// `written` is the row's one trade as it stands in the file, which is how older readers booked it.
bool RowDecoder::add_coin_leg(TradeView& leg, Decimal coin_fee, const TradeView& written, bool is_first,
                              const Record& record) {
  const auto add_part = [&](TradeView& part, bool is_whole_row) {
    Remarks remarks = is_whole_row ? draft_.remarks : Remarks();
    remarks.currency_implied = draft_.remarks.currency_implied && !draft_.value;
    if (draft_.value) remarks.amount = {};
    EarlierReading& earlier = remarks.earlier = draft_.remarks.earlier;
    earlier.id = written.id;
    earlier.symbol = written.symbol;
    earlier.quantity = written.quantity;
    earlier.price = written.price;
    earlier.lacked_currency = earlier.lacked_currency || written.currency.empty();
    if (!earlier.lacked_currency) earlier.currency = written.currency;
    earlier.lacked_this_part = !is_whole_row;
    earlier.other_side = part.side != written.side;
    // They may have counted these coins as money.
    if (!is_whole_row && !earlier.fee) earlier.fee = written.fee;
    return add(part, remarks, record);
  };
  if (coin_fee == 0 || !leg.quantity || !leg.price) return add_part(leg, is_first);
  std::string attributes(leg.attributes);
  append_attribute(attributes, block_.attribute_column("coin_fee"), coin_fee.to_string());
  TradeView fee = leg;
  leg.attributes = keep(merge_attributes(attributes, {}));
  if (leg.side == Side::kBuy) {
    const Decimal received = *leg.quantity - coin_fee;
    if (received <= 0)
      throw RowError(layout_.name_for("fee"), coin_fee.to_string(),
                     "is in the coin, and leaves none of what was bought");
    leg.price = try_scale(*leg.price, *leg.quantity, received);
    leg.quantity = received;
    return add_part(leg, is_first);
  }
  if (!fee.id.empty()) fee.id = keep(std::string(fee.id) + "/fee");
  fee.side = coin_fee > 0 ? Side::kSell : Side::kBuy;
  fee.quantity = abs(coin_fee);
  fee.price = 0;
  fee.fee.reset();
  return add_part(leg, is_first) && add_part(fee, false);
}

}  // namespace deltamatch
