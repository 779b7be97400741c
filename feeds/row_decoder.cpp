#include "feeds/row_decoder.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <numeric>

#include "engine/rows/remarks.hpp"
#include "feeds/id_text.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// A contract trades on the day that it ends, and a fraction is paid for after the event that left it.
bool follows_its_day(Action action) {
  return action == Action::kExpire || is_delivery(action) || action == Action::kCashInLieu;
}

}  // namespace

[[gnu::noinline]] const RowDecoder::WordCache::Seen& RowDecoder::WordCache::look_up(std::string_view word,
                                                                                    std::uint64_t bytes,
                                                                                    Seen& place) const {
  const auto found = words_.find(fold_word(word));
  if (found == words_.end()) return place = {bytes};
  const Meaning& meaning = found->second;
  const bool is_trade = meaning.action == Action::kNew && !meaning.whole_row && !meaning.is_cash;
  return place = {bytes,
                  &meaning,
                  is_trade && meaning.side == Side::kNone,
                  is_trade && meaning.side != Side::kNone,
                  meaning.side,
                  meaning.effect};
}

RowDecoder::RowDecoder(const Source& source, const Layout& layout, Block& block)
    : source_(source),
      layout_(layout),
      block_(block),
      clock_(source, source.zone),
      actions_(source.profile.actions),
      sides_(source.profile.sides),
      effects_(source.profile.effects),
      at_(layout.cells) {
  if (!layout.rules.empty()) std::iota(at_.begin(), at_.end(), layout.names.size() + 1);
  for (const Layout::Attribute& attribute : layout.attributes) {
    attribute_columns_.push_back(attribute.named ? block.batch.attribute_column(attribute.name)
                                                 : std::nullopt);
  }
  plan_plain_rows();
}

void RowDecoder::fail(Field field, const char* reason) const {
  throw RowError(layout_.name(field), cell(field), reason);
}

void RowDecoder::decode(std::span<const std::string_view> cells, const Record& record) {
  cells_ = cells.data();
  try {
    if (!may_be_plain_ || !decode_plain_cells(record)) decode_any(cells, record);
  } catch (RowError& error) {
    block_.reject(record, std::move(error.fault));
  }
}

void RowDecoder::decode(std::span<const std::string_view> cells, const Record& record,
                        const Rewrite& rewrite) {
  if (!rewrite.skip.empty()) return block_.skip(rewrite.skip);
  if (!rewrite.reject.empty()) return block_.reject(record, {"", "", legible(rewrite.reject)});
  if (rewrite.cells.empty()) return decode(cells, record);
  const auto usual_places = at_;
  std::iota(at_.begin(), at_.end(), layout_.names.size() + 1);
  rewrite_ = &rewrite;
  const bool may_be_plain = std::exchange(may_be_plain_, false);
  decode(cells, record);
  may_be_plain_ = may_be_plain;
  rewrite_ = nullptr;
  at_ = usual_places;
  at_end_of_day_ = false;
}

[[gnu::noinline]] void RowDecoder::decode_any(std::span<const std::string_view> cells, const Record& record) {
  TradeView trade;
  if ((!layout_.rules.empty() || rewrite_ != nullptr) && !passes_rules(trade)) return;
  for (std::size_t i = 0; !block_.valid_utf8 && i < layout_.names.size(); ++i)
    block_.require_utf8(layout_.names[i], cells[i]);
  if (!read_words(trade)) return;
  trade.id = read_id(Field::kId);
  if (trade.whole_row && trade.action == Action::kCancel) [[unlikely]] {
    // A database's key is the id alone, and it may send zeros for the rest of a deleted row.
    if (auto fault = block_.add(trade, record)) fail(Field::kId, "is required: a delete must name its row");
    return;
  }
  for_each_field<std::string_view>([&](Field field, auto column) {
    if (field != Field::kId) column.in(trade) = cell(field);
  });
  trade.ref = read_id(Field::kRef);
  trade.lot = read_id(Field::kLot);
  trade.alias = trade.alias == trade.id ? std::string_view() : without_placeholder(trade.alias);
  trade.order = without_placeholder(trade.order);
  source_.complete(trade);
  read_when(trade);
  if (at_end_of_day_ || follows_its_day(trade.action)) [[unlikely]]
    move_to_end_of_day(trade);
  read_figures(trade);
  read_attributes();
  read_fee(trade);
  if (rewrite_ != nullptr && rewrite_->more_fee != 0) trade.fee = trade.fee.value_or(0) + rewrite_->more_fee;
  if (trade.action != Action::kNew) read_event_columns(trade);
  trade.attributes = attributes_;
  std::string remarks;
  if (source_.profile.database_key_is_new && trade.action == Action::kNew)
    trade.remarks = remarks = Remarks{.earlier = {.id = trade.id}}.pack();
  if (auto fault = block_.add(trade, record)) {
    fault->column = layout_.name_for(fault->column);
    block_.reject(record, std::move(*fault));
  }
}

std::string_view RowDecoder::read_id(Field field) const {
  if (is_rounded_number(cell(field))) [[unlikely]]
    fail(field, "was rounded by a spreadsheet, so it may stand for several: use the file as it was exported");
  return without_placeholder(cell(field));
}

bool RowDecoder::fits(const Layout::Rule& rule) {
  for (std::size_t at = 0; at < rule.tested.size(); ++at) {
    tested_ = cells_[rule.tested[at]];
    const auto fits_pattern = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), tested_.c_str(), FNM_CASEFOLD) == 0;
    };
    if (std::ranges::none_of(rule.rule->when[at].patterns, fits_pattern)) return false;
  }
  return true;
}

bool RowDecoder::passes_rules(TradeView& trade) {
  ruled_.assign(cells_, cells_ + layout_.names.size() + 1);
  for (const std::size_t at : layout_.cells) ruled_.push_back(cells_[at]);
  cells_ = ruled_.data();
  at_end_of_day_ = false;
  if (rewrite_ != nullptr) {
    for (const auto& [field, text] : rewrite_->cells) ruled_[at_[static_cast<std::size_t>(field)]] = text;
    at_end_of_day_ = rewrite_->end_of_day;
    if (rewrite_->replaces_rules()) return true;
  }
  for (const Layout::Rule& fitted : layout_.rules) {
    const Profile::Rule& rule = *fitted.rule;
    if (!fits(fitted)) continue;
    if (!rule.reject.empty()) {
      if (fitted.tested.empty())
        fail(layout_.has(Field::kAction) ? Field::kAction : Field::kSide, rule.reject.c_str());
      throw RowError(layout_.names[fitted.tested.front()], cells_[fitted.tested.front()], rule.reject);
    }
    if (!rule.skip.empty()) {
      block_.skip(rule.skip);
      return false;
    }
    for (std::size_t at = 0; at < rule.set.size(); ++at) {
      const auto& [field, text, column] = rule.set[at];
      ruled_[at_[static_cast<std::size_t>(field)]] =
          column.empty() ? std::string_view(text) : cells_[fitted.copied[at]];
    }
    trade.derivative = trade.derivative || rule.derivative;
    at_end_of_day_ = at_end_of_day_ || rule.end_of_day;
    if (rule.stop) break;
  }
  return true;
}

[[gnu::noinline]] bool RowDecoder::skip_cash(Field field) {
  if (read_written_number(cell(Field::kQuantity), source_.decimal_mark, layout_.name(Field::kQuantity))
          .value_or(0) != 0)
    fail(field, "has a quantity, so it may move a position: a profile can say what it is");
  block_.skip("cash");
  return false;
}

/// Only if it has a bare date, or a rule says so.
[[gnu::noinline]] void RowDecoder::move_to_end_of_day(TradeView& trade) {
  const Field field = cell(Field::kTime).empty() ? Field::kTradeDate : Field::kTime;
  if (!trade.time || !trade.trade_date ||
      (!at_end_of_day_ && read_stamp(cell(field), source_.date_order, {}).clock))
    return;
  trade.time = clock_.to_time({*trade.trade_date + std::chrono::days(1), {}, {}}, {}, {}) -
               std::chrono::nanoseconds(1);
}

[[gnu::always_inline]] inline bool RowDecoder::read_words(TradeView& trade) {
  // Brokers' files often give the side in a column called Action, and an expiry in the side's column.
  const auto read = [&](Field field, WordCache& usual, WordCache& other, const char* complaint) {
    const std::string_view word = cell(field);
    if (word.empty()) return true;
    const Meaning* meaning = usual.find(word);
    if (meaning == nullptr) meaning = other.find(word);
    if (meaning == nullptr) fail(field, complaint);
    if (meaning->action != Action::kNew) trade.action = meaning->action;
    if (meaning->is_cash) return skip_cash(field);
    trade.whole_row = trade.whole_row || meaning->whole_row;
    trade.correction = trade.correction || meaning->replaces;
    if (meaning->side == Side::kNone) return true;
    if (trade.side != Side::kNone && trade.side != meaning->side) fail(field, "contradicts the row's action");
    trade.side = meaning->side;
    if (meaning->effect != Effect::kNone) trade.effect = meaning->effect;
    return true;
  };
  if (!read(Field::kAction, actions_, sides_,
            "is not new, amend, cancel or an event: a profile can add words, or skip such rows"))
    return false;
  if (trade.whole_row && trade.action == Action::kCancel) return true;
  if (!read(Field::kSide, sides_, actions_, "is not buy or sell: a profile can add words for them"))
    return false;
  if (cell(Field::kEffect).empty()) return true;
  const Meaning* meaning = effects_.find(cell(Field::kEffect));
  if (meaning == nullptr) fail(Field::kEffect, "is not open or close: a profile can add words for them");
  if (trade.effect != Effect::kNone && trade.effect != meaning->effect)
    fail(Field::kEffect, "contradicts the row's side");
  trade.effect = meaning->effect;
  return true;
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

  if (!layout_.has(Field::kTime) && (rewrite_ == nullptr || cell(Field::kTime).empty())) {
    // The date column is all there is. On an edit a bare date names the trade, and must not move it to
    // midnight.
    if (!layout_.has(Field::kTradeDate) && source_.undated && !is_edit(trade.action))
      trade.time = trade.trade_date = source_.undated;
    if (!day.date || (is_edit(trade.action) && !trade.whole_row && !day.clock)) return;
    trade.time = clock_.to_time(day, cell(Field::kTradeDate), layout_.name(Field::kTradeDate));
    if (day.clock) trade.trade_date.reset();
    return;
  }
  if (!time.date && !time.clock) {
    // Brokers leave the time out on some rows, such as a fund's.
    if (day.date && (!layout_.rules.empty() || rewrite_ != nullptr) && !is_edit(trade.action))
      trade.time = clock_.to_time(day, cell(Field::kTradeDate), layout_.name(Field::kTradeDate));
    return;
  }
  if (!time.date && !day.date) fail(Field::kTime, "has no date, and neither has the row");
  // Spreadsheets and databases give a bare time the date of their day zero.
  constexpr Date kLatestDayZero(std::chrono::year(1900) / 1 / 1);
  if (!time.date || (day.date && *time.date <= kLatestDayZero)) time.date = day.date;
  trade.time = clock_.to_time(time, cell(Field::kTime), layout_.name(Field::kTime));
  clock_.remember(cell(Field::kTime), *trade.time);
  last_date_text_ = cell(Field::kTradeDate);
  last_date_ = day.date;
}

[[gnu::always_inline]] inline void RowDecoder::read_figures(TradeView& trade) {
  for_each_field<std::optional<Decimal>>([&](Field field, auto column) __attribute__((always_inline)) {
    if (!cell(field).empty())
      read_number(cell(field), source_.decimal_mark, layout_.name(field), column.in(trade));
  });
  if (trade.quantity && (trade.side == Side::kNone || *trade.quantity < 0)) read_sign(trade);
  if (!cell(Field::kRatio).empty()) read_ratio(trade);
}

void RowDecoder::read_sign(TradeView& trade) {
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
  if (trade.side == Side::kNone || source_.profile.signed_quantity) return;
  // That the signs give the side was only inferred, from some other row.
  for (const Layout::Attribute& column : layout_.attributes) {
    const std::string_view word = cells_[column.cell];
    const Meaning* meaning = word.empty() ? nullptr : sides_.find(word);
    if (meaning != nullptr && meaning->side != trade.side && source_.profile.spells_out_side(word))
      throw RowError(column.name, word,
                     "contradicts the quantity's sign: if this column is the side, rename it so, or else set "
                     "signed_quantity = true in a --profile");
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
    const std::string_view currency =
        part.named_currency.empty() ? cells_[part.currency] : part.named_currency;
    if (currency.empty() || trade.currency.empty() || *amount == 0 ||
        same_ignoring_case(currency, trade.currency)) {
      trade.fee = trade.fee ? *trade.fee + *amount : *amount;
    } else {
      note_foreign_fee(foreign_fee_, *amount, currency);
    }
  }
  if (!foreign_fee_.empty()) block_.add_foreign_fee(attributes_, foreign_fee_);
}

[[gnu::noinline]] void RowDecoder::read_attributes() {
  attributes_.clear();
  foreign_fee_.clear();
  for (std::size_t i = 0; i < attribute_columns_.size(); ++i)
    add_attribute(i, cells_[layout_.attributes[i].cell]);
}

[[gnu::noinline]] void RowDecoder::add_attribute(std::size_t index, std::string_view value) {
  if (value.empty()) return;
  std::optional<AttributeColumn>& column = attribute_columns_[index];
  if (!column) column = block_.attribute_column(layout_.attributes[index].name);
  append_attribute(attributes_, *column, value);
}

}  // namespace deltamatch
