#include "feeds/row_decoder.hpp"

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
      clock_(source, layout.zone.value_or(source.zone)),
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
  written_ = cells_ = cells.data();
  try {
    if (!may_be_plain_ || !decode_plain_cells(record)) decode_any(cells, record);
  } catch (RowError& error) {
    reject(record, std::move(error.fault));
  }
}

void RowDecoder::decode(std::span<const std::string_view> cells, const Record& record,
                        const Rewrite& rewrite) {
  for (const Rewrite& other : rewrite.before) decode(cells, record, other);
  written_ = cells.data();
  if (!rewrite.skip.empty()) return skip(rewrite.skip);
  if (!rewrite.reject.empty()) return reject(record, {"", "", legible(rewrite.reject)});
  if (!rewrite.changes_row()) return decode(cells, record);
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

void RowDecoder::skip(std::string_view reason) {
  block_.skip(reason);
  if (source_.counts_kinds) count_kind("skipped: " + std::string(reason));
}

void RowDecoder::reject(const Record& record, Fault fault) {
  if (source_.counts_kinds)
    count_kind("rejected: " + fault.column + (fault.column.empty() ? "" : " ") + fault.reason);
  block_.reject(record, std::move(fault));
}

void RowDecoder::count_kind(std::string_view outcome) {
  std::string kind;
  for (const std::size_t at : layout_.kind_cells()) {
    if (!written_[at].empty())
      kind += (kind.empty() ? "" : "; ") + layout_.names[at] + '=' + legible(written_[at]);
  }
  ++block_.kinds[{kind, legible(outcome)}];
}

[[gnu::noinline]] void RowDecoder::decode_any(std::span<const std::string_view> cells, const Record& record) {
  TradeView trade;
  if (!made_.empty()) made_.clear();
  if ((!layout_.rules.empty() || rewrite_ != nullptr) && !passes_rules(trade, record)) return;
  for (std::size_t i = 0; !block_.valid_utf8 && i < layout_.names.size(); ++i)
    block_.require_utf8(layout_.names[i], cells[i]);
  for (const Layout::Rival& rival : layout_.rivals) {
    if (cells[rival.cell] != cells[rival.other]) throw RowError("", "", layout_.describe(rival));
  }
  const std::size_t added = block_.added.size();
  decode_trade(trade, record);
  if (second_trade_ != nullptr && block_.added.size() > added) decode_second_trade(trade, record);
}

void RowDecoder::decode_trade(TradeView& trade, const Record& record) {
  if (!read_words(trade)) return;
  trade.id = read_id(Field::kId);
  if (trade.whole_row && trade.action == Action::kCancel) [[unlikely]] {
    // A database's key is the id alone, and it may send zeros for the rest of a deleted row.
    if (auto fault = block_.add(trade, record)) fail(Field::kId, "is required: a delete must name its row");
    return;
  }
  const bool is_new = trade.action == Action::kNew && !trade.whole_row;
  if (is_new && !has_traded(record)) return;
  draft_ = {};
  draft_.remarks.assumption = assumption_;
  for_each_field<std::string_view>([&](Field field, auto column) {
    if (field != Field::kId) column.in(trade) = cell(field);
  });
  trade.ref = read_id(Field::kRef);
  trade.lot = read_id(Field::kLot);
  trade.alias = trade.alias == trade.id ? std::string_view() : without_placeholder(trade.alias);
  trade.order = without_placeholder(trade.order);
  read_instrument(trade);
  read_when(trade);
  if (at_end_of_day_ || follows_its_day(trade.action)) [[unlikely]]
    move_to_end_of_day(trade);
  if (source_.profile.was_read_as_usual && is_new) {
    note_reading_by_usual_names(trade);
  } else if (layout_.zone && is_new) {
    note_earlier_time(trade);
  }
  read_figures(trade);
  read_attributes();
  if (is_new) read_value(trade);
  read_fee(trade);
  if (rewrite_ != nullptr && rewrite_->more_fee != 0) trade.fee = trade.fee.value_or(0) + rewrite_->more_fee;
  if (trade.action != Action::kNew) read_event_columns(trade);
  trade.attributes = attributes_;
  if (is_new) doubt_kind(trade);
  if (is_new && layout_.has_opening_lots) {
    read_opening_lot(trade);
  } else if (trade.action == Action::kNew) {
    note_lot_name(trade);
    check_amount(trade, record);
  }
  draft_.remarks.earlier.lacked_id = source_.profile.database_key_is_new && trade.action == Action::kNew;
  if (rewrite_ != nullptr && !rewrite_->earlier.empty())
    draft_.remarks.earlier = Remarks::unpack(rewrite_->earlier).earlier;
  draft_.remarks.is_of_broker = source_.profile.is_of_broker && is_new && (trade.fee || trade.multiplier);
  if (draft_.value || draft_.asset_fee != 0) return add_coin_trades(trade, record);
  add(trade, draft_.remarks, record);
}

bool RowDecoder::add(TradeView& trade, const Remarks& remarks, const Record& record) {
  const std::string packed = is_edit(trade.action) ? "" : remarks.pack();
  trade.remarks = packed;
  auto fault = block_.add(trade, record);
  trade.remarks = {};
  if (fault) {
    fault->column = layout_.name_for(fault->column);
    reject(record, std::move(*fault));
    return false;
  }
  if (source_.counts_kinds)
    count_kind(trade.action == Action::kNew ? to_string(trade.side) : to_string(trade.action));
  // The `warnings` table has only what was assumed of trades.
  if (trade.action != Action::kNew && !remarks.assumption.empty()) block_.warn(record, remarks.assumption);
  return true;
}

std::string_view RowDecoder::read_id(Field field) const {
  if (is_rounded_number(cell(field))) [[unlikely]]
    fail(field, "was rounded by a spreadsheet, so it may stand for several: use the file as it was exported");
  return without_placeholder(cell(field));
}

[[gnu::noinline]] bool RowDecoder::skip_cash(Field field) {
  if (read_written_number(cell(Field::kQuantity), source_.decimal_mark, layout_.name(Field::kQuantity))
          .value_or(0) != 0)
    fail(field, "has a quantity, so it may move a position: a profile can say what it is");
  skip("cash");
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
    if (meaning == nullptr && layout_.has_opening_lots && fold(word) == "long") return true;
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
            "is not new, amend, cancel or an event: a profile can add words, or skip such rows, as "
            "`deltamatch inspect` shows"))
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

  if (!layout_.has(Field::kTime) && cell(Field::kTime).empty()) {
    // The date column is all there is. On an edit a bare date names the trade, and must not move it to
    // midnight.
    if (!layout_.has(Field::kTradeDate) && !day.date && source_.undated && !is_edit(trade.action))
      trade.time = trade.trade_date = source_.undated;
    if (!day.date || (is_edit(trade.action) && !trade.whole_row && !day.clock)) return;
    trade.time = clock_.to_time(day, cell(Field::kTradeDate), layout_.name(Field::kTradeDate));
    if (day.clock) trade.trade_date.reset();
    return;
  }
  if (!time.date && !time.clock) {
    // Brokers leave the time out on some rows, such as a fund's.
    if (day.date && (!layout_.rules.empty() || rewrite_ != nullptr || layout_.has_rarer_names) &&
        !is_edit(trade.action))
      trade.time = clock_.to_time(day, cell(Field::kTradeDate), layout_.name(Field::kTradeDate));
    return;
  }
  if (time.date && !time.clock && day.date && day.date != time.date && is_serial_date(cell(Field::kTime)))
    fail(Field::kTime, "is not a time of day, as 14:30:00");
  if (!time.date && !day.date)
    fail(Field::kTime,
         "has no date, and neither has the row: name its column, as --column trade_date=HEADER");
  // Spreadsheets and databases give a bare time the date of their day zero.
  constexpr Date kLatestDayZero(std::chrono::year(1900) / 1 / 1);
  if (!time.date || (day.date && *time.date <= kLatestDayZero)) time.date = day.date;
  trade.time = clock_.to_time(time, cell(Field::kTime), layout_.name(Field::kTime));
  if (last_date_text_ != cell(Field::kTradeDate)) clock_.forget_minutes();
  clock_.remember(cell(Field::kTime), *trade.time);
  last_date_text_ = cell(Field::kTradeDate);
  last_date_ = day.date;
}

[[gnu::always_inline]] inline void RowDecoder::read_figures(TradeView& trade) {
  for_each_field<std::optional<Decimal>>([&](Field field, auto column) __attribute__((always_inline)) {
    const bool is_replaced = layout_.is_order_history && trade.action == Action::kNew &&
                             (field == Field::kQuantity || field == Field::kPrice);
    if (!cell(field).empty() && !is_replaced) column.in(trade) = figure_in(cell(field), layout_.name(field));
  });
  draft_.quantity_text = cell(Field::kQuantity);
  draft_.price_text = cell(Field::kPrice);
  if (layout_.is_order_history && trade.action == Action::kNew) read_order_figures(trade);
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
  } else if (source_.signed_quantity || layout_.has_opening_lots) {
    trade.side = Side::kBuy;
  }
  if (trade.side == Side::kNone && trade.action == Action::kNew && !layout_.has_side()) {
    for (const std::size_t at : layout_.kind_like) {
      if (trade.side == Side::kNone) trade.side = side_in_kind(at);
    }
  }
  if (trade.side == Side::kNone || source_.profile.signed_quantity || layout_.has_opening_lots) return;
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
