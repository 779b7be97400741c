#include "feeds/id_text.hpp"
#include "feeds/row_decoder.hpp"

namespace deltamatch {
namespace {

bool is_plain_trade(const Meaning& meaning) {
  return meaning.action == Action::kNew && !meaning.whole_row && !meaning.is_cash;
}

}  // namespace

void RowDecoder::plan_plain_rows() {
  const bool has_point =
      source_.decimal_mark == DecimalMark::kPoint || source_.decimal_mark == DecimalMark::kLikelyPoint;
  const bool has_simple_fee =
      layout_.fee.empty() || (layout_.fee.size() == 1 && layout_.fee[0].named_currency.empty());
  may_be_plain_ =
      has_point && has_simple_fee && layout_.rules.empty() && !source_.has_aliases() && block_.valid_utf8;
  for (const Field field : {Field::kRef, Field::kAlias, Field::kLot, Field::kMultiplier,
                            Field::kOriginalQuantity, Field::kRatio}) {
    if (layout_.has(field)) empty_if_plain_.push_back(layout_.cell(field));
  }
  fee_cell_ = layout_.fee.empty() ? layout_.names.size() : layout_.fee[0].amount;
  if (!layout_.fee.empty() && layout_.fee[0].currency != layout_.names.size())
    empty_if_plain_.push_back(layout_.fee[0].currency);
}

[[gnu::flatten]] bool RowDecoder::decode_plain(const Record& record) {
  for (const std::size_t at : empty_if_plain_) {
    if (!cells_[at].empty()) [[unlikely]]
      return false;
  }
  if (const std::string_view action = cell(Field::kAction); !action.empty()) {
    const Meaning* meaning = actions_.find(action);
    if (meaning == nullptr || !is_plain_trade(*meaning) || meaning->side != Side::kNone) [[unlikely]]
      return false;
  }
  const Meaning* side = cell(Field::kSide).empty() ? nullptr : sides_.find(cell(Field::kSide));
  if (side == nullptr || !is_plain_trade(*side)) [[unlikely]]
    return false;
  Effect effect = side->effect;
  if (!cell(Field::kEffect).empty()) {
    const Meaning* meaning = effects_.find(cell(Field::kEffect));
    if (meaning == nullptr || effect != Effect::kNone) [[unlikely]]
      return false;
    effect = meaning->effect;
  }

  std::optional<Time> time;
  if (cell(Field::kTradeDate) != last_date_text_ || !clock_.read_like_last(cell(Field::kTime), time))
      [[unlikely]]
    return false;
  const bool has_fee = !cells_[fee_cell_].empty();
  const std::int64_t quantity = read_nanos(cell(Field::kQuantity));
  const std::int64_t price = read_nanos(cell(Field::kPrice));
  const std::int64_t fee = has_fee ? read_nanos(cells_[fee_cell_]) : 0;
  if ((quantity | price | fee) < 0 || !time || is_rounded_number(cell(Field::kId))) [[unlikely]]
    return false;
  attribute_columns_.empty() ? attributes_.clear() : read_attributes();

  const auto or_else = [](std::string_view own, std::string_view usual) { return own.empty() ? usual : own; };
  const PlainTrade trade{
      .id = without_placeholder(cell(Field::kId)),
      .key = {or_else(cell(Field::kAccount), source_.options.account), cell(Field::kSymbol),
              or_else(cell(Field::kCurrency), source_.options.currency)},
      .order = without_placeholder(cell(Field::kOrder)),
      .attributes = attributes_,
      .time = *time,
      .date = last_date_ ? *last_date_ : clock_.date_of(*time),
      .quantity = quantity,
      .price = price,
      .fee = has_fee && layout_.fee[0].negated ? -fee : fee,
      .side = side->side,
      .effect = effect,
      .date_implied = !last_date_,
      .has_fee = has_fee};
  return block_.add(trade, record);
}

}  // namespace deltamatch
