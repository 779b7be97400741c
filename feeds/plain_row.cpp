#include <cmath>

#include "engine/rows/instrument_names.hpp"
#include "engine/rows/option_symbol.hpp"
#include "feeds/id_text.hpp"
#include "feeds/row_decoder.hpp"

namespace deltamatch {

void RowDecoder::plan_plain_rows() {
  const bool has_point =
      source_.decimal_mark == DecimalMark::kPoint || source_.decimal_mark == DecimalMark::kLikelyPoint;
  const bool has_simple_fee =
      layout_.fee.empty() ||
      (layout_.fee.size() == 1 && layout_.fee[0].named_currency.empty() && !layout_.fee[0].absolute);
  may_be_plain_ =
      has_point && has_simple_fee && layout_.rules.empty() && !source_.has_aliases() && block_.valid_utf8;
  const Profile& profile = source_.profile;
  const std::string& price_currency = layout_.currencies[layout_.cell(Field::kPrice)];
  const bool needs_remarks = profile.is_of_broker || (!price_currency.empty() && price_currency != "$") ||
                             source_.counts_kinds ||
                             (layout_.zone && (*layout_.zone != source_.zone || layout_.has_time_by_unit));
  may_be_plain_ = may_be_plain_ && !needs_remarks && !profile.futures && !profile.pairs &&
                  !layout_.is_order_history && !layout_.has_opening_lots;
  has_checks_ = layout_.has(Field::kAmount) || layout_.has(Field::kStatus) || layout_.has(Field::kValue) ||
                !layout_.rivals.empty() || !layout_.unread.empty() || !layout_.kind_like.empty();
  if (layout_.has(Field::kExpiry) && layout_.has(Field::kStrike))
    empty_if_plain_.push_back(layout_.cell(Field::kStrike));
  constexpr std::array kPlainFields{Field::kAction,   Field::kId,     Field::kTime,     Field::kTradeDate,
                                    Field::kAccount,  Field::kSymbol, Field::kCurrency, Field::kSide,
                                    Field::kQuantity, Field::kPrice,  Field::kEffect,   Field::kOrder,
                                    Field::kSeq};
  for (std::uint8_t number = 0; number < kFirstEventField; ++number) {
    if (const Field field{number}; layout_.has(field) && std::ranges::count(kPlainFields, field) == 0)
      empty_if_plain_.push_back(layout_.cell(field));
  }
  usual_ = source_.options.account + source_.options.currency + std::string(LoadPadded::kReadable, ' ');
  usual_account_ = std::string_view(usual_).substr(0, source_.options.account.size());
  usual_currency_ = std::string_view(usual_).substr(usual_account_.size(), source_.options.currency.size());
  is_fee_negated_ = !layout_.fee.empty() && layout_.fee[0].negated;
  fee_cell_ = layout_.fee.empty() ? layout_.names.size() : layout_.fee[0].amount;
  if (!layout_.fee.empty() && layout_.fee[0].currency != layout_.names.size())
    empty_if_plain_.push_back(layout_.fee[0].currency);
}

template <class Cell>
[[gnu::noinline]] bool RowDecoder::is_plainly_sound(Cell cell_at, const PlainTrade& trade,
                                                    const Record& record) {
  for (const Layout::Rival& rival : layout_.rivals) {
    if (cell_at(rival.cell) != cell_at(rival.other)) return false;
  }
  if (const std::string_view status = cell_at(layout_.cell(Field::kStatus)); status != last_sound_status_) {
    if (is_doubtful_status(status)) return false;
    last_sound_status_ = status;
  }
  for (const std::size_t at : layout_.kind_like) {
    if (!is_harmless_kind(at, cell_at(at))) return false;
  }
  if (!cell_at(layout_.cell(Field::kValue)).empty() &&
      (is_quote_coin(trade.key.currency) || CoinPair::parse(trade.key.symbol)))
    return false;
  for (const Layout::Unread& column : layout_.unread)
    doubt_unread(column, cell_at(column.cell), cell_at(layout_.cell(column.rival())), record);
  std::string_view text = cell_at(layout_.cell(Field::kAmount));
  if (text.empty()) return true;
  if (OptionSymbol::parse(trade.key.symbol) ||
      (source_.settings != nullptr && !source_.settings->multipliers.empty()))
    return false;
  text.remove_prefix(static_cast<std::size_t>(text.front() == '-'));
  const auto amount = static_cast<double>(read_nanos<LoadExactly>(text));
  const double worth = static_cast<double>(trade.quantity) * static_cast<double>(trade.price) * 1e-9;
  const auto fee = static_cast<double>(trade.side == Side::kBuy ? trade.fee : -trade.fee);
  const std::size_t places = text.size() - std::min(text.rfind('.'), text.size() - 1) - 1;
  const auto slack = static_cast<double>(kPowersOfTen[9 - std::min<std::size_t>(places, 9)]);
  const std::optional<bool> has_fee = source_.profile.amount_includes_fee;
  return amount >= 0 && ((has_fee != true && std::abs(worth - amount) < slack) ||
                         (has_fee != false && std::abs(worth + fee - amount) < slack));
}

template <class Load, bool IsTyped, class Cell>
[[gnu::always_inline]] inline bool RowDecoder::decode_plain(Cell cell_at, const Record& record,
                                                            const TypedCells* typed) {
  const auto cell = [&](Field field) __attribute__((always_inline)) {
    return cell_at(at_[static_cast<std::size_t>(field)]);
  };
  for (const std::size_t at : empty_if_plain_) {
    if (!cell_at(at).empty()) [[unlikely]]
      return false;
  }
  if (const std::string_view action = cell(Field::kAction);
      !action.empty() && !actions_.seen<Load>(action).is_plain_action) [[unlikely]]
    return false;
  const std::string_view side_word = cell(Field::kSide);
  if (side_word.empty()) [[unlikely]]
    return false;
  const WordCache::Seen& side = sides_.seen<Load>(side_word);
  if (!side.is_plain_side) [[unlikely]]
    return false;
  Effect effect = side.effect;
  if (const std::string_view word = cell(Field::kEffect); !word.empty()) {
    const Meaning* meaning = effects_.seen<Load>(word).meaning;
    if (meaning == nullptr || effect != Effect::kNone) [[unlikely]]
      return false;
    effect = meaning->effect;
  }

  std::optional<Time> time;
  if constexpr (IsTyped) time = typed->time;
  if (cell(Field::kTradeDate) != last_date_text_ ||
      (!time && !clock_.read_like_last<Load>(cell(Field::kTime), time))) [[unlikely]]
    return false;
  const std::string_view fee_text = cell_at(fee_cell_);
  const std::string_view id = cell(Field::kId);
  const std::int64_t quantity = IsTyped ? typed->quantity : read_nanos<Load>(cell(Field::kQuantity));
  const std::int64_t price = IsTyped ? typed->price : read_nanos<Load>(cell(Field::kPrice));
  const bool has_fee = IsTyped ? typed->has_fee : !fee_text.empty();
  std::int64_t fee = 0;
  if (has_fee) fee = IsTyped ? typed->fee : read_nanos<Load>(fee_text);
  if ((quantity | price | fee) < 0 || !time || is_rounded_number(id)) [[unlikely]]
    return false;
  if (!attributes_.empty()) attributes_.clear();
  for (std::size_t i = 0; i < attribute_columns_.size(); ++i) {
    // The long way says so if it is one column too many.
    const std::string_view value = cell_at(layout_.attributes[i].cell);
    if (!value.empty() && !attribute_columns_[i]) [[unlikely]]
      return false;
    add_attribute(i, value);
  }

  const auto or_else = [](std::string_view own, std::string_view usual) { return own.empty() ? usual : own; };
  const PlainTrade trade{.id = without_placeholder(id),
                         .key = {or_else(cell(Field::kAccount), usual_account_), cell(Field::kSymbol),
                                 or_else(cell(Field::kCurrency), usual_currency_)},
                         .order = without_placeholder(cell(Field::kOrder)),
                         .attributes = attributes_,
                         .time = *time,
                         .date = last_date_ ? *last_date_ : clock_.date_of(*time),
                         .quantity = quantity,
                         .price = price,
                         .fee = is_fee_negated_ ? -fee : fee,
                         .side = side.side,
                         .effect = effect,
                         .date_implied = !last_date_,
                         .has_fee = has_fee};
  // A copy, so that the trade itself can stay in registers.
  if (has_checks_ && !is_plainly_sound(cell_at, PlainTrade(trade), record)) [[unlikely]]
    return false;
  block_.positive_fees |= fee;
  return block_.add<Load>(trade, record);
}

[[gnu::flatten]] bool RowDecoder::decode_plain_cells(const Record& record) {
  return decode_plain<LoadExactly>([&](std::size_t at) { return cells_[at]; }, record);
}

[[gnu::flatten]] bool RowDecoder::decode_typed(const std::string_view* cells, const TypedCells& typed,
                                               const Record& record) {
  return decode_plain<LoadExactly, true>([&](std::size_t at) { return cells[at]; }, record, &typed);
}

[[gnu::flatten, gnu::hot]] void RowDecoder::decode_plain_run(CsvPlace& at) {
  if (!may_be_plain_) return;
  const char* const text = at.text.data();
  const char* const after_mark = text + 1;
  const std::size_t width = layout_.names.size();
  while (*at.stop < at.row) ++at.stop;
  // A cell starts after the mark before it, and the first row has none.
  for (; at.row > 0 && static_cast<std::size_t>(at.marks_end - at.mark) >= width; ++at.line) {
    const std::uint32_t* const before = at.mark - 1;
    std::uint32_t& last = at.mark[width - 1];
    const std::uint32_t line_end = last;
    const std::uint32_t* stop = at.stop;
    if (*stop + 1 == line_end && text[*stop] == '\r' && static_cast<signed char>(text[*stop - 1]) > '\'')
      ++stop;
    if (*stop != line_end || text[line_end] != '\n') return;
    last = *at.stop;
    const bool is_taken = decode_plain<LoadPadded>(
        [&](std::size_t cell) __attribute__((always_inline)) {
          return cell == width
                     ? std::string_view()
                     : std::string_view(after_mark + before[cell], before[cell + 1] - before[cell] - 1);
        },
        {at.line, {text + at.row, line_end + 1 - at.row}});
    last = line_end;
    if (!is_taken) return;
    at.row = line_end + 1;
    at.mark += width;
    at.stop = stop + 1;
  }
}

}  // namespace deltamatch
