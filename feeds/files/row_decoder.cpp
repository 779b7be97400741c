#include "feeds/files/row_decoder.hpp"

#include <algorithm>

#include "engine/rows/text.hpp"

namespace deltamatch {

[[gnu::noinline]] const Meaning* RowDecoder::WordCache::look_up(std::string_view word) const {
  const auto found = words_.find(fold_word(word));
  return found == words_.end() ? nullptr : &found->second;
}

inline const Meaning* RowDecoder::WordCache::find(std::string_view word) {
  if (word.size() >= sizeof(std::uint64_t)) return look_up(word);
  const std::uint64_t bytes = load_short(word) | word.size() << 56;
  Seen& seen = seen_[bytes * 0x9E37'79B9'7F4A'7C15 >> 59];
  if (seen.bytes != bytes) seen = {bytes, look_up(word)};
  return seen.meaning;
}

RowDecoder::RowDecoder(const Source& source, const Layout& layout, Block& block)
    : source_(source),
      layout_(layout),
      block_(block),
      clock_(source, source.zone),
      actions_(source.profile.actions),
      sides_(source.profile.sides),
      effects_(source.profile.effects) {
  for (const Layout::Attribute& attribute : layout.attributes) {
    attribute_columns_.push_back(attribute.named ? block.batch.attribute_column(attribute.name)
                                                 : std::nullopt);
  }
}

void RowDecoder::fail(Field field, const char* reason) const {
  throw RowError(layout_.name(field), cell(field), reason);
}

void RowDecoder::decode(std::span<const std::string_view> cells, const Record& record) {
  cells_ = cells.data();
  try {
    TradeView trade;
    if (!layout_.rules.empty() && !passes_rules(trade)) return;
    for (std::size_t i = 0; !block_.valid_utf8 && i < layout_.names.size(); ++i)
      block_.require_utf8(layout_.names[i], cells[i]);
    read_words(trade);
    trade.id = cell(Field::kId);
    trade.ref = cell(Field::kRef);
    trade.account = cell(Field::kAccount);
    trade.symbol = cell(Field::kSymbol);
    trade.currency = cell(Field::kCurrency);
    trade.lot = cell(Field::kLot);
    trade.order = cell(Field::kOrder);
    source_.complete(trade);
    read_when(trade);
    read_figures(trade);
    read_attributes();
    read_fee(trade);
    trade.attributes = attributes_;
    if (auto fault = block_.add(trade, record)) {
      fault->column = layout_.name_for(fault->column);
      block_.reject(record, std::move(*fault));
    }
  } catch (RowError& error) {
    block_.reject(record, std::move(error.fault));
  }
}

bool RowDecoder::passes_rules(TradeView& trade) {
  for (const auto& [at, rule] : layout_.rules) {
    const std::string_view value = cells_[at];
    if (std::ranges::none_of(rule->values,
                             [&](const std::string& one) { return same_ignoring_case(one, value); }))
      continue;
    if (rule->kind == Profile::Rule::Kind::kReject) throw RowError(layout_.names[at], value, rule->reason);
    if (rule->kind == Profile::Rule::Kind::kSkip) {
      block_.skip(rule->reason);
      return false;
    }
    trade.derivative = true;
  }
  return true;
}

[[gnu::always_inline]] inline void RowDecoder::read_words(TradeView& trade) {
  // Brokers' files often give the side in a column called Action, and an expiry in the side's column.
  const auto read = [&](Field field, WordCache& usual, WordCache& other, const char* complaint) {
    const std::string_view word = cell(field);
    if (word.empty()) return;
    const Meaning* meaning = usual.find(word);
    if (meaning == nullptr) meaning = other.find(word);
    if (meaning == nullptr) fail(field, complaint);
    if (meaning->action != Action::kNew) trade.action = meaning->action;
    if (meaning->side == Side::kNone) return;
    if (trade.side != Side::kNone && trade.side != meaning->side) fail(field, "contradicts the row's action");
    trade.side = meaning->side;
    if (meaning->effect != Effect::kNone) trade.effect = meaning->effect;
  };
  read(Field::kAction, actions_, sides_,
       "is not new, amend, cancel, split or expire: a profile can add words, or skip such rows");
  read(Field::kSide, sides_, actions_, "is not buy or sell: a profile can add words for them");
  if (cell(Field::kEffect).empty()) return;
  const Meaning* meaning = effects_.find(cell(Field::kEffect));
  if (meaning == nullptr) fail(Field::kEffect, "is not open or close: a profile can add words for them");
  if (trade.effect != Effect::kNone && trade.effect != meaning->effect)
    fail(Field::kEffect, "contradicts the row's side");
  trade.effect = meaning->effect;
}

[[gnu::always_inline]] inline void RowDecoder::read_when(TradeView& trade) {
  if (cell(Field::kTradeDate) == last_date_text_ && clock_.read_like_last(cell(Field::kTime), trade.time)) {
    trade.trade_date = last_date_;
  } else {
    read_unusual_when(trade);
  }
  clock_.imply_date(trade);
}

[[gnu::noinline]] void RowDecoder::read_unusual_when(TradeView& trade) {
  const auto stamp_in = [&](Field field) {
    return cell(field).empty() ? Stamp() : read_stamp(cell(field), source_.date_order, layout_.name(field));
  };
  Stamp time = stamp_in(Field::kTime);
  const Stamp day = stamp_in(Field::kTradeDate);
  if (day.clock && !day.date) fail(Field::kTradeDate, "is not a date");
  trade.trade_date = day.date;

  if (!layout_.has(Field::kTime)) {
    // The date column is all there is. On an edit a bare date names the trade, and must not move it to
    // midnight.
    if (!day.date || (is_edit(trade.action) && !day.clock)) return;
    trade.time = clock_.to_time(day, cell(Field::kTradeDate), layout_.name(Field::kTradeDate));
    if (day.clock) trade.trade_date.reset();
    return;
  }
  if (!time.date && !time.clock) return;
  if (!time.date && !day.date) fail(Field::kTime, "has no date, and neither has the row");
  if (!time.date) time.date = day.date;
  trade.time = clock_.to_time(time, cell(Field::kTime), layout_.name(Field::kTime));
  clock_.remember(cell(Field::kTime), *trade.time);
  last_date_text_ = cell(Field::kTradeDate);
  last_date_ = day.date;
}

[[gnu::always_inline]] inline void RowDecoder::read_figures(TradeView& trade) {
  const auto read = [&](Field field, std::optional<Decimal> & number) __attribute__((always_inline)) {
    const std::size_t at = layout_.cell(field);
    if (!cells_[at].empty()) read_number(cells_[at], source_.decimal_mark, layout_.names[at], number);
  };
  read(Field::kQuantity, trade.quantity);
  read(Field::kPrice, trade.price);
  read(Field::kMultiplier, trade.multiplier);
  read(Field::kOriginalQuantity, trade.original_quantity);
  if (trade.quantity && (trade.side == Side::kNone || *trade.quantity < 0)) read_sign(trade);
  if (!cell(Field::kRatio).empty()) read_ratio(trade);
}

void RowDecoder::read_sign(TradeView& trade) const {
  const Decimal quantity = trade.quantity.value_or(0);
  const bool has_side = trade.action == Action::kNew || trade.action == Action::kAmend;
  if (has_side && trade.side == Side::kBuy) fail(Field::kQuantity, "is negative on a buy");
  trade.quantity = abs(quantity);
  if (!has_side || trade.side != Side::kNone) return;
  if (quantity < 0) {
    trade.side = Side::kSell;
  } else if (source_.signed_quantity) {
    trade.side = Side::kBuy;
  }
}

[[gnu::noinline]] void RowDecoder::read_ratio(TradeView& trade) const {
  const std::string_view text = cell(Field::kRatio);
  const std::size_t colon = text.find(':');
  const auto new_shares = Decimal::parse(trim(text.substr(0, colon)));
  const auto old_shares =
      colon == std::string_view::npos ? std::nullopt : Decimal::parse(trim(text.substr(colon + 1)));
  if (!new_shares || !old_shares) fail(Field::kRatio, "is not new:old, as 3:1 or 1:10");
  trade.ratio = {*new_shares, *old_shares};
}

[[gnu::always_inline]] inline void RowDecoder::read_fee(TradeView& trade) {
  for (const Layout::FeePart& part : layout_.fee) {
    std::optional<Decimal> amount;
    read_number(cells_[part.amount], source_.decimal_mark, layout_.names[part.amount], amount);
    if (!amount) continue;
    if (*amount >= kFigureLimit || *amount <= -kFigureLimit)
      throw RowError(layout_.names[part.amount], cells_[part.amount], "must be below 10^15");
    if (part.negated) amount = -*amount;
    const std::string_view currency = cells_[part.currency];
    if (currency.empty() || trade.currency.empty() || *amount == 0 ||
        same_ignoring_case(currency, trade.currency)) {
      trade.fee = trade.fee ? *trade.fee + *amount : *amount;
    } else {
      note_foreign_fee(foreign_fee_, *amount, currency);
    }
  }
  if (!foreign_fee_.empty()) block_.add_foreign_fee(attributes_, foreign_fee_);
}

[[gnu::always_inline]] inline void RowDecoder::read_attributes() {
  attributes_.clear();
  foreign_fee_.clear();
  for (std::size_t i = 0; i < attribute_columns_.size(); ++i) {
    const Layout::Attribute& attribute = layout_.attributes[i];
    if (cells_[attribute.cell].empty()) continue;
    std::optional<AttributeColumn>& column = attribute_columns_[i];
    if (!column) column = block_.attribute_column(attribute.name);
    append_attribute(attributes_, *column, cells_[attribute.cell]);
  }
}

}  // namespace deltamatch
