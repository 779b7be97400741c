#include "feeds/fix/decoder.hpp"

#include <algorithm>

namespace deltamatch {
namespace {

enum Tag : int {
  kAccount = 1,
  kCommission = 12,
  kCommType = 13,
  kCurrency = 15,
  kExecId = 17,
  kExecRefId = 19,
  kExecTransType = 20,
  kLastPx = 31,
  kLastQty = 32,
  kMsgType = 35,
  kOrderId = 37,
  kSendingTime = 52,
  kSide = 54,
  kSymbol = 55,
  kTransactTime = 60,
  kTradeDate = 75,
  kPositionEffect = 77,
  kOrigSendingTime = 122,
  kMiscFeeAmt = 137,
  kMiscFeeCurr = 138,
  kExecType = 150,
  kSecurityType = 167,
  kMaturityMonthYear = 200,
  kPutOrCall = 201,
  kStrikePrice = 202,
  kContractMultiplier = 231,
  kMultiLegReportingType = 442,
  kCommCurrency = 479,
  kTradeReportTransType = 487,
  kMaturityDate = 541,
  kTradeReportId = 571,
  kTradeReportRefId = 572,
  kTradeReportType = 856,
  kMiscFeeBasis = 891
};

/// How a fee is stated, by the codes of tag 891.
constexpr char kAbsolute = '0';
constexpr char kPerUnit = '1';
constexpr char kFraction = '2';

constexpr std::size_t kCmeRefSize = 9;

std::string column_of(int tag) {
  return "tag " + std::to_string(tag);
}

bool is_one_of(std::string_view value, std::string_view codes) {
  return value.size() == 1 && codes.find(value[0]) != std::string_view::npos;
}

bool belongs_to_side(int tag) {
  return tag == kAccount || tag == kOrderId || tag == kSide || tag == kPositionEffect || tag == kCommission ||
         tag == kCommType || tag == kCommCurrency;
}

Decimal number_in(const FixField& field) {
  const auto value = Decimal::parse(field.value);
  if (!value || abs(*value) >= kFigureLimit)
    throw RowError(column_of(field.tag), field.value, "is not a number below 10^15");
  return *value;
}

/// The tag behind a field that the engine names.
std::string tag_for(const std::string& field) {
  constexpr std::array<std::pair<std::string_view, int>, 8> kTags{{{"quantity", kLastQty},
                                                                   {"price", kLastPx},
                                                                   {"side", kSide},
                                                                   {"symbol", kSymbol},
                                                                   {"time", kTransactTime},
                                                                   {"ref", kExecRefId},
                                                                   {"multiplier", kContractMultiplier},
                                                                   {"fee", kCommission}}};
  const auto* found = std::ranges::find(kTags, field, &std::pair<std::string_view, int>::first);
  return found == kTags.end() ? field : field + " (" + column_of(found->second) + ")";
}

}  // namespace

std::string_view FixDecoder::tag(int number) const {
  if (side_.size() == fields_.size()) return message_->value(number);
  const std::string_view own = value_of(side_, number);
  return !own.empty() || belongs_to_side(number) ? own : message_->value(number);
}

std::optional<Decimal> FixDecoder::number(int number) const {
  const std::string_view text = tag(number);
  return text.empty() ? std::nullopt : std::optional(number_in({number, text}));
}

void FixDecoder::decode(const FixMessage& message, const Record& record) {
  message_ = &message;
  side_ = fields_ = message.fields();
  try {
    const std::string_view type = tag(kMsgType);
    if (type != "8" && type != "AE" && (message.complete() || (!type.empty() && type != "n")))
      return block_.skip("not a trade report");
    if (!message.complete()) throw RowError("", "", "the message is cut short: it has no checksum, tag 10");
    if (tag(kMultiLegReportingType) == "3") return block_.skip("summary of a spread's legs");
    const auto action = type == "8" ? execution_action() : capture_action();
    if (!action) return block_.skip("report of no fill");
    if (type == "8") return add(*action, tag(kExecId), tag(kExecRefId), record);
    decode_sides(*action, record);
  } catch (RowError& error) {
    block_.reject(record, std::move(error.fault));
  }
}

std::optional<Action> FixDecoder::execution_action() {
  // Up to 4.2 a bust or a correction still says 150=1 or 2, so tag 20 speaks first.
  const std::string_view transaction = tag(kExecTransType);
  const std::string_view type = tag(kExecType);
  if (transaction == "3") return std::nullopt;
  if (transaction == "1" || type == "H") return Action::kCancel;
  if (transaction == "2" || type == "G") return Action::kAmend;
  if ((type.empty() || is_one_of(type, "F12")) && number(kLastQty).value_or(0) != 0) return Action::kNew;
  if (is_one_of(type, "F12") && tag(kLastQty).empty())
    throw RowError(column_of(kLastQty), "", "is required on a fill");
  return std::nullopt;
}

std::optional<Action> FixDecoder::capture_action() {
  const std::string_view type = tag(kTradeReportType);
  const std::string_view transaction = tag(kTradeReportTransType);
  if (is_one_of(type, "13")) return std::nullopt;
  if (is_one_of(type, "67") || transaction == "1" || tag(kExecType) == "H") return Action::kCancel;
  if (transaction == "2" || tag(kExecType) == "G") return Action::kAmend;
  if (transaction.empty() || transaction == "0") return Action::kNew;
  throw RowError(column_of(kTradeReportTransType), transaction, "is not new (0), cancel (1) or replace (2)");
}

/// A report may give both sides of a trade. Ours are those that name an account, or else the first.
void FixDecoder::decode_sides(Action action, const Record& record) {
  const auto starts_side = [](const FixField& field) { return field.tag == kSide; };
  std::vector<Fields> sides;
  for (auto at = std::ranges::find_if(fields_, starts_side); at != fields_.end();) {
    const auto next = std::find_if(at + 1, fields_.end(), starts_side);
    sides.emplace_back(at, next);
    at = next;
  }
  if (sides.size() < 2) return add(action, tag(kTradeReportId), tag(kTradeReportRefId), record);
  const Fields first = sides.front();
  std::erase_if(sides, [](Fields side) { return value_of(side, kAccount).empty(); });
  if (sides.empty()) sides.push_back(first);
  for (const Fields side : sides) {
    side_ = side;
    add(action, tag(kTradeReportId), tag(kTradeReportRefId), record);
  }
}

void FixDecoder::add(Action action, std::string_view id, std::string_view ref, const Record& record) {
  TradeView trade;
  trade.action = action;
  trade.id = id;
  trade.correction = is_edit(action);
  if (is_edit(action)) trade.ref = ref;
  if (message_->wrapped() && id.size() > kCmeRefSize) trade.alias = id.substr(id.size() - kCmeRefSize);
  trade.account = tag(kAccount);
  trade.currency = tag(kCurrency);
  trade.order = tag(kOrderId);
  read_symbol(trade);
  for (const auto text : {trade.id, trade.ref, trade.account, trade.currency, trade.order, trade.symbol})
    block_.require_utf8("text", text);
  source_.complete(trade);
  read_when(trade);
  attributes_.clear();
  if (action != Action::kCancel) {
    read_side(trade);
    trade.quantity = number(kLastQty);
    trade.price = number(kLastPx);
    trade.multiplier = number(kContractMultiplier);
    read_fee(trade);
  }
  trade.attributes = attributes_;
  if (auto fault = block_.add(trade, record))
    throw RowError(tag_for(fault->column), fault->value, fault->reason);
}

void FixDecoder::read_symbol(TradeView& trade) {
  symbol_.clear();
  const auto append = [&](std::string_view part) {
    if (!part.empty()) symbol_.append(symbol_.empty() ? "" : " ").append(part);
  };
  const std::string_view right = tag(kPutOrCall);
  for (const int chosen : source_.profile.fix_symbol_tags) append(tag(chosen));
  if (source_.profile.fix_symbol_tags.empty() && !tag(kSymbol).empty()) {
    append(tag(kSymbol));
    append(tag(kMaturityDate).empty() ? tag(kMaturityMonthYear) : tag(kMaturityDate));
    append(is_one_of(right, "01") ? std::string_view("PC").substr(static_cast<std::size_t>(right[0] - '0'), 1)
                                  : right);
    if (const auto strike = number(kStrikePrice)) append(strike->to_string());
  }
  trade.symbol = symbol_;
  const std::string_view type = tag(kSecurityType);
  trade.derivative = type == "FUT" || type == "OPT" || type == "FOP" || type == "OOF" || !right.empty();
}

void FixDecoder::read_side(TradeView& trade) const {
  const std::string_view side = tag(kSide);
  if (is_one_of(side, "13")) {
    trade.side = Side::kBuy;
  } else if (is_one_of(side, "2456")) {
    trade.side = Side::kSell;
  } else if (!side.empty()) {
    throw RowError(tag_for("side"), side, "is neither a buy (1, 3) nor a sell (2, 4, 5, 6)");
  }
  const std::string_view effect = source_.profile.fix_ignore_effect ? "" : tag(kPositionEffect);
  if (effect == "O") trade.effect = Effect::kOpen;
  if (effect == "C") trade.effect = Effect::kClose;
}

void FixDecoder::read_when(TradeView& trade) {
  const auto stamp_in = [&](int number) {
    const Stamp stamp = read_stamp(tag(number), DateOrder::kUnknown, column_of(number));
    if (!stamp.date) throw RowError(column_of(number), tag(number), "has no date");
    return stamp;
  };
  for (const int number : {kTransactTime, kOrigSendingTime, kSendingTime}) {
    const std::string_view text = tag(number);
    if (text.empty()) continue;
    if (clock_.read_like_last(text, trade.time)) break;
    trade.time = clock_.to_time(stamp_in(number), text, column_of(number));
    clock_.remember(text, *trade.time);
    break;
  }
  if (!tag(kTradeDate).empty()) trade.trade_date = stamp_in(kTradeDate).date;
  clock_.imply_date(trade);
}

Decimal FixDecoder::fee_by_basis(const TradeView& trade, const FixField& amount, char basis) const {
  const Decimal rate = number_in(amount);
  if (basis == kAbsolute || rate == 0) return rate;
  const auto fail = [&](const char* reason) { return RowError(column_of(amount.tag), amount.value, reason); };
  if (!trade.quantity || !trade.price)
    throw fail("is a rate, and the message has no quantity and price to apply it to");
  std::optional<Decimal> base = trade.quantity;
  if (basis == kFraction) {
    const auto multiplier = trade.multiplier ? trade.multiplier : settings_.multiplier_for(trade.symbol);
    if (!multiplier && trade.derivative)
      throw fail("is a fraction of a value that needs a multiplier: set it under [multipliers] in --config");
    base = try_scale(*trade.quantity, abs(*trade.price), 1);
    if (base) base = try_scale(*base, multiplier.value_or(1), 1);
  }
  const auto fee = base ? try_scale(*base, rate, 1) : std::nullopt;
  if (!fee || abs(*fee) >= kFigureLimit) throw fail("makes a fee of 10^15 or more");
  return *fee;
}

void FixDecoder::read_fee(TradeView& trade) {
  std::string foreign;
  const auto add_part = [&](const FixField& amount, char basis, std::string_view currency) {
    const Decimal fee = fee_by_basis(trade, amount, basis);
    if (fee != 0 && !currency.empty() && !trade.currency.empty() &&
        !same_ignoring_case(currency, trade.currency)) {
      block_.require_utf8("text", currency);
      return note_foreign_fee(foreign, fee, currency);
    }
    trade.fee = trade.fee.value_or(0) + fee;
    if (abs(*trade.fee) >= kFigureLimit)
      throw RowError(column_of(amount.tag), amount.value, "makes a fee of 10^15 or more");
  };
  if (!tag(kCommission).empty()) {
    const std::string_view type = tag(kCommType).empty() ? "3" : tag(kCommType);
    if (!is_one_of(type, "123"))
      throw RowError(column_of(kCommType), type, "is not per unit (1), a fraction (2) or absolute (3)");
    add_part({kCommission, tag(kCommission)}, type == "3" ? kAbsolute : type[0], tag(kCommCurrency));
  }
  const auto starts_fee = [](const FixField& field) { return field.tag == kMiscFeeAmt; };
  for (auto at = std::ranges::find_if(side_, starts_fee); at != side_.end();) {
    const Fields group(at, std::find_if(at + 1, side_.end(), starts_fee));
    const std::string_view basis = value_of(group, kMiscFeeBasis);
    if (!basis.empty() && !is_one_of(basis, std::string{kAbsolute, kPerUnit, kFraction})) {
      throw RowError(column_of(kMiscFeeBasis), basis, "is not absolute (0), per unit (1) or a fraction (2)");
    }
    add_part(*at, basis.empty() ? kAbsolute : basis[0], value_of(group, kMiscFeeCurr));
    at += std::ssize(group);
  }
  if (!foreign.empty()) block_.add_foreign_fee(attributes_, foreign);
}

}  // namespace deltamatch
