#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "feeds/row_decoder.hpp"

/// What the cells that are not read say against the trade that the others make.
namespace deltamatch {
namespace {

enum class Kind : std::uint8_t { kOther, kFill, kOption, kFuture, kNoTrade };

Kind kind_of(std::string_view cell) {
  const std::string word = fold(cell);
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  if (is({"fill", "fills", "partialfill", "execution"})) return Kind::kFill;
  if (is({"opt", "call", "put"}) || word.ends_with("option") || word.ends_with("options"))
    return Kind::kOption;
  if (is({"fut", "future", "futures"})) return Kind::kFuture;
  const bool is_no_trade = has_any_part(word, {"dividend", "split", "transfer", "funding", "interest"}) &&
                           !has_any_part(word, {"reinvest", "fixed", "etf", "stocks"});
  return is_no_trade ? Kind::kNoTrade : Kind::kOther;
}

}  // namespace

bool RowDecoder::is_doubtful_status(std::string_view status) const {
  if (status.empty() || layout_.lists_fills || same_ignoring_case(status, "filled")) return false;
  const std::string word = fold(status);
  return is_unfilled(status) || word == "new" || word == "open" ||
         has_any_part(word, {"cancel", "reject", "partial", "pending", "expired", "submitted", "replaced",
                             "queued", "inactive"});
}

bool RowDecoder::has_doubtful_status() const {
  return !source_.profile.is_of_broker && is_doubtful_status(cell(Field::kStatus)) &&
         std::ranges::none_of(layout_.kind_like,
                              [&](std::size_t at) { return kind_of(cells_[at]) == Kind::kFill; });
}

bool RowDecoder::is_harmless_kind(std::size_t at, std::string_view word) {
  if (word.empty()) return true;
  if (at == layout_.cell(Field::kRight)) return false;
  if (harmless_kinds_.contains(word)) return true;
  const Kind kind = kind_of(word);
  if ((kind != Kind::kOther && kind != Kind::kFill) || source_.profile.spells_out_side(word)) return false;
  harmless_kinds_.emplace(word);
  return true;
}

Side RowDecoder::side_in_kind(std::size_t at) {
  const Meaning* meaning = source_.profile.spells_out_side(cells_[at]) ? sides_.find(cells_[at]) : nullptr;
  return meaning != nullptr ? meaning->side : Side::kNone;
}

void RowDecoder::assume(std::string_view doubt, std::size_t at) {
  if (draft_.remarks.assumption.empty())
    draft_.remarks.assumption =
        keep(fmt::format("{} ({} {})", doubt, layout_.names[at], in_quotes(cells_[at])));
}

void RowDecoder::doubt_kind(const TradeView& trade) {
  if (!layout_.is_order_history && has_doubtful_status() && layout_.has(Field::kStatus)) {
    assume(
        "is booked in full, though by its status it may not have traded: name the quantity that did, as "
        "--column filled=HEADER, or give --column status= if these are all trades",
        layout_.cell(Field::kStatus));
  }
  // `Short` may be the position that a buy closes, and a report's rows are taken to be bought.
  const bool is_side_weak =
      fold(cell(Field::kSide)) == "short" ||
      (layout_.has_opening_lots && !layout_.has(Field::kSide) && trade.side == Side::kBuy);
  for (const std::size_t at : layout_.kind_like) {
    const std::string_view word = cells_[at];
    if (is_harmless_kind(at, word)) continue;
    if (const Side side = side_in_kind(at); is_side_weak && side != Side::kNone && side != trade.side) {
      throw RowError(
          layout_.names[at], word,
          fmt::format("contradicts the side that the row was read with: if the rows are trades, and "
                      "this is their side, give --column 'side={}'",
                      layout_.names[at]));
    }
    const bool is_right = at == layout_.cell(Field::kRight) && (word == "C" || word == "P");
    const Kind kind = is_right ? Kind::kOption : kind_of(word);
    if (kind == Kind::kNoTrade && !layout_.has_opening_lots)
      assume(
          "is booked as a trade, though its kind is another: a profile can skip such rows, or say what they "
          "are",
          at);
    // A symbol with digits names its own contract, and is doubted by those.
    if ((kind == Kind::kOption || kind == Kind::kFuture) && !trade.multiplier && !trade.derivative &&
        std::ranges::none_of(trade.symbol, absl::ascii_isdigit) && likely_multiplier(trade) == 1) {
      assume(
          kind == Kind::kOption
              ? "is an option, but is booked as its stock: name its terms, as --column expiry=HEADER, and "
                "likewise strike and right"
              : "is a future, but has no month in its symbol and a multiplier of 1: set both in a --profile",
          at);
    }
  }
}

void RowDecoder::doubt_unread(const Layout::Unread& column, std::string_view text, std::string_view read,
                              const Record& record) {
  if (text.empty()) return;
  auto& [first, is_doubted] = unread_seen_[column.cell];
  if (is_doubted) return;
  if (first.empty()) first = text;
  std::string_view advice;
  if (column.field == Field::kFee) {
    is_doubted = size_if_number(text, source_.decimal_mark).has_value();
    advice =
        "looks like a fee, and is kept only as an attribute: to count it, list each fee, as --column "
        "fee=HEADER";
  } else if (column.field == Field::kTotalCost) {
    is_doubted = true;
    advice =
        "suggests lots that are held, but the rows are read as trades: if so, set opening_lots = true in a "
        "--profile";
  } else if (column.field == Field::kTime) {
    is_doubted = text.find(':') != std::string_view::npos && read.find(':') == std::string_view::npos;
  } else if (column.field == Field::kMultiplier) {
    is_doubted = size_if_number(text, source_.decimal_mark).value_or(1) != 1;
  } else if (column.field == Field::kPrice || column.field == Field::kQuantity) {
    const auto size = size_if_number(text, source_.decimal_mark);
    is_doubted = size && size != size_if_number(read, source_.decimal_mark);
  } else {
    // One account or currency throughout mixes nothing up.
    is_doubted = text != first;
  }
  if (!is_doubted) return;
  const std::string& header = layout_.names[column.cell];
  block_.warn_once(record, advice.empty()
                               ? fmt::format("the column {0} looks like the {1}, and is kept only as an "
                                             "attribute: to read it, give --column '{1}={2}'",
                                             in_quotes(header),
                                             kFieldNames[static_cast<std::size_t>(column.field)], header)
                               : fmt::format("the column {} {}", in_quotes(header), advice));
}

}  // namespace deltamatch
