#include "feeds/fix/decoder.hpp"

#include <algorithm>

#include "engine/rows/option_symbol.hpp"
#include "feeds/fix/tags.hpp"
#include "values/digits.hpp"

namespace deltamatch {
namespace {

using enum fix::Tag;
using fix::column_of;
using fix::is_one_of;
using fix::number_in;

/// How a fee is stated, by the codes of tag 891.
constexpr char kAbsolute = '0';
constexpr char kPerUnit = '1';
constexpr char kFraction = '2';

constexpr std::size_t kCmeRefSize = 9;

bool belongs_to_side(int tag) {
  return tag == kAccount || tag == kOrderId || tag == kSide || tag == kPositionEffect || tag == kCommission ||
         tag == kCommType || tag == kCommCurrency;
}

/// The tag by which a leg says what `tag` says of a whole report; 0 if the report's holds for its legs.
int leg_tag_for(int tag) {
  constexpr int kNone = -1;
  constexpr std::array<std::pair<int, int>, 18> kTags{{{kSymbol, 600},
                                                       {kSymbolSfx, 601},
                                                       {kSecurityId, 602},
                                                       {kSecurityIdSource, 603},
                                                       {kCfiCode, 608},
                                                       {kSecurityType, 609},
                                                       {kMaturityMonthYear, 610},
                                                       {kMaturityDate, 611},
                                                       {kMaturityDay, kNone},
                                                       {kStrikePrice, 612},
                                                       {kContractMultiplier, 614},
                                                       {kSecurityDesc, 620},
                                                       {kSide, kLegSide},
                                                       {kLastPx, kLegLastPx},
                                                       {kPriceType, 686},
                                                       {kPutOrCall, 1358},
                                                       {kCurrency, 556},
                                                       {kPositionEffect, 564}}};
  const auto* found = std::ranges::find(kTags, tag, &std::pair<int, int>::first);
  return found == kTags.end() ? 0 : found->second;
}

/// The party whose role is the customer's account.
std::string_view account_among(std::span<const FixField> fields, int id_tag, int role_tag) {
  std::string_view party;
  for (const FixField& field : fields) {
    if (field.tag == id_tag) party = field.value;
    if (field.tag == role_tag && field.value == "24") return party;
  }
  return {};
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
  if (const int leg_tag = leg_ == nullptr ? 0 : leg_tag_for(number); leg_tag != 0) {
    const std::string_view own = value_of(leg_->fields, leg_tag);
    if (!own.empty() || (number != kCurrency && number != kPositionEffect)) return own;
  }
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
    const auto action = type == "8" ? execution_action() : capture_action();
    if (!action) return block_.skip("report of no fill");
    if (tag(kMultiLegReportingType) == "2") replace_legs(message, record);
    if (type == "8")
      return add_report(*action, {tag(kExecId), is_edit(*action) ? tag(kExecRefId) : "", {}}, record);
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
  // From 8 on, a trade has defaulted, or is pending or alleged.
  if (is_one_of(type, "1389") || (type.size() == 2 && type >= "10" && type <= "15")) return std::nullopt;
  if (is_one_of(type, "67") || transaction == "1" || tag(kExecType) == "H") return Action::kCancel;
  if (is_one_of(type, "45") || transaction == "2" || tag(kExecType) == "G") return Action::kAmend;
  if (transaction.empty() || transaction == "0") return Action::kNew;
  throw RowError(column_of(kTradeReportTransType), transaction, "is not new (0), cancel (1) or replace (2)");
}

/// Each report of a trade has a 571 of its own. They share its 1003, once the venue has given it one.
FixDecoder::Names FixDecoder::capture_names(Action action) const {
  const std::string_view report = tag(kTradeReportId);
  const std::string_view earlier = tag(kTradeReportRefId);
  const std::string_view trade = tag(kTradeId);
  if (is_edit(action)) {
    const std::string_view original = tag(kOrigTradeId);
    if (!original.empty()) return {report, original, trade == original ? "" : trade};
    return {report, trade.empty() ? earlier : trade, {}};
  }
  const std::string_view accepted = tag(kTradeReportType) == "2" ? earlier : "";
  // Where both are counters, one report's 571 is another trade's 1003.
  const auto is_counter = [](std::string_view id) { return std::ranges::all_of(id, is_digit); };
  if (trade.empty() || trade == report) return {report, accepted, {}};
  return {trade, accepted, is_counter(trade) && is_counter(report) ? "" : report};
}

/// A report may give both sides of a trade. Ours are those that name an account, or else the first.
void FixDecoder::decode_sides(Action action, const Record& record) {
  const std::vector<Fields> sides = entries_of(fields_, kSide);
  if (sides.size() < 2) return add_report(action, capture_names(action), record);
  std::vector<Fields> ours = sides;
  if (message_->value(kAccount).empty()) {
    std::erase_if(ours, [](Fields side) { return account_among(side, kPartyId, kPartyRole).empty(); });
  } else {
    std::erase_if(ours, [](Fields side) { return value_of(side, kAccount).empty(); });
  }
  if (ours.empty()) ours.push_back(sides.front());
  for (const Fields side : ours) {
    side_ = side;
    add_report(action, capture_names(action), record);
  }
}

void FixDecoder::add_report(Action action, const Names& names, const Record& record) {
  if (tag(kMultiLegReportingType) == "3") return add_spread(action, names, record);
  add(action, names, record);
}

TradeView FixDecoder::add(Action action, const Names& names, const Record& record) {
  TradeView trade;
  remarks_ = {};
  trade.action = action;
  trade.id = names.id;
  trade.alias = names.alias;
  // A new trade with a `ref` restates that report, if it is held.
  trade.ref = names.ref;
  trade.correction = is_edit(action) || !trade.ref.empty();
  if (message_->wrapped() && trade.alias.empty() && trade.id.size() > kCmeRefSize)
    trade.alias = trade.id.substr(trade.id.size() - kCmeRefSize);
  trade.account = tag(kAccount);
  if (trade.account.empty()) trade.account = account_among(side_, kPartyId, kPartyRole);
  if (trade.account.empty()) trade.account = account_among(fields_, kRootPartyId, kRootPartyRole);
  trade.currency = tag(kCurrency);
  trade.order = tag(kOrderId);
  read_instrument(trade, record);
  for (const auto text :
       {trade.id, trade.ref, trade.alias, trade.account, trade.currency, trade.order, trade.symbol})
    block_.require_utf8("text", text);
  source_.complete(trade);
  read_when(trade);
  attributes_.clear();
  if (action != Action::kCancel) {
    read_side(trade);
    trade.quantity = leg_ == nullptr ? number(kLastQty) : leg_quantity();
    trade.price = number(kLastPx);
    read_multiplier(trade);
    read_fee(trade);
    // A bond's correction leaves its trade's multiplier alone, which an older store may have as 1.
    if (action == Action::kAmend && tag(kPriceType) == "1") trade.multiplier.reset();
  }
  trade.attributes = attributes_;
  if (leg_ == nullptr) note_earlier_reading(trade);
  trade.remarks = packed_remarks_ = remarks_.pack();
  if (auto fault = block_.add(trade, record))
    throw RowError(tag_for(fault->column), fault->value, fault->reason);
  return trade;
}

void FixDecoder::read_instrument(TradeView& trade, const Record& record) {
  const auto strike = source_.profile.fix_symbol_tags.empty() ? number(kStrikePrice) : std::nullopt;
  instrument_ = {tag(kSymbol),       tag(kSymbolSfx),    tag(kSecurityId), tag(kSecurityIdSource),
                 tag(kSecurityDesc), tag(kSecurityType), tag(kCfiCode),    tag(kMaturityMonthYear),
                 tag(kMaturityDay),  tag(kMaturityDate), tag(kPutOrCall),  strike ? strike->to_string() : ""};
  trade.derivative = instrument_.is_stated_derivative();
  symbol_.clear();
  for (const int chosen : source_.profile.fix_symbol_tags) {
    if (!tag(chosen).empty()) symbol_.append(symbol_.empty() ? "" : " ").append(tag(chosen));
  }
  if (source_.profile.fix_symbol_tags.empty()) symbol_ = instrument_.symbol();
  trade.symbol = symbol_;
  if (!source_.profile.fix_symbol_tags.empty() || trade.action != Action::kNew) return;
  if (symbol_.empty() && !instrument_.ticker.empty()) {
    throw RowError(tag_for("symbol"), instrument_.ticker,
                   "names no instrument, and there is no tag 48: name the tags that do in symbol_tags, under "
                   "[fix] in a --profile");
  }
  if (const std::string doubt =
          memory_.doubt_about(instrument_, source_.has_aliases() ? source_.symbol_for(symbol_) : symbol_);
      !doubt.empty())
    block_.warn(record, doubt);
}

void FixDecoder::read_multiplier(TradeView& trade) {
  if (const auto stated = number(kContractMultiplier)) trade.multiplier = stated;
  const std::string_view price_type = tag(kPriceType);
  const auto is_known = [&] { return trade.multiplier || settings_.multiplier_for(trade.symbol); };
  if (instrument_.is_derivative()) {
    remarks_.is_future =
        trade.action == Action::kNew && (instrument_.type == "FUT" || instrument_.cfi.starts_with('F'));
    if (trade.action == Action::kNew && !trade.derivative && !is_known() &&
        !OptionSymbol::parse(trade.symbol)) {
      remarks_.assumption =
          "tag 461 says that it is a future or an option, and no multiplier is given: set it under "
          "[multipliers] in --config, or in --instruments";
    }
  } else if (price_type == "1") {
    static const Decimal kPerHundred = Decimal::parse("0.01").value_or(1);
    if (!is_known()) {
      trade.multiplier = kPerHundred;
    } else if (!tag(kContractMultiplier).empty() && trade.multiplier != kPerHundred) {
      trade.multiplier = try_scale(trade.multiplier.value_or(1), kPerHundred, 1);
    }
  } else if (is_one_of(price_type, "469")) {
    remarks_.assumption =
        "tag 423 says that the price is a discount, a spread or a yield, and it is booked as a price: amend "
        "it";
  }
}

void FixDecoder::note_earlier_reading(const TradeView& trade) {
  EarlierReading& earlier = remarks_.earlier;
  if (tag(kMsgType) == "AE") {
    // Of an edit, it is the name of its trade that was read another way.
    const bool by_ref = is_edit(trade.action) && !tag(kTradeReportRefId).empty();
    earlier.id = tag(by_ref ? kTradeReportRefId : kTradeReportId);
    if (!trade.correction && earlier.id == trade.id) earlier.id = {};
    earlier.other_side = tag(kAccount).empty() && tag(kSide) != message_->value(kSide);
  }
  // With an earlier id, the trade is looked for in any account.
  if (earlier.id.empty() && tag(kAccount).empty() && !trade.account.empty() &&
      trade.account != source_.options.account)
    earlier.id = is_edit(trade.action) ? trade.target() : trade.id;
  if (source_.profile.fix_symbol_tags.empty() && !instrument_.is_ticker_alone()) {
    earlier_symbol_ = instrument_.plain_symbol();
    if (earlier_symbol_ != symbol_) {
      earlier.symbol = source_.symbol_for(earlier_symbol_);
      earlier.keeps_spelling = instrument_.ticker != "[N/A]";
    }
  }
  if (tag(kPriceType) == "1" && trade.action == Action::kNew) remarks_.is_of_broker = true;
}

void FixDecoder::read_side(TradeView& trade) {
  const std::string_view side = tag(kSide);
  if (is_one_of(side, "13")) {
    trade.side = Side::kBuy;
  } else if (is_one_of(side, "2456")) {
    trade.side = Side::kSell;
  } else if (!side.empty()) {
    throw RowError(tag_for("side"), side, "is neither a buy (1, 3) nor a sell (2, 4, 5, 6)");
  }
  if (leg_ != nullptr && trade.side != Side::kNone) {
    if (leg_->is_reversed) trade.side = trade.side == Side::kBuy ? Side::kSell : Side::kBuy;
    remarks_.assumption = leg_->doubt;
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
    // A spread's fee counts once.
    if (basis == kAbsolute && leg_ != nullptr && !leg_->is_first) return;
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
  for (const Fields group : entries_of(side_, kMiscFeeAmt)) {
    const std::string_view basis = value_of(group, kMiscFeeBasis);
    if (!basis.empty() && !is_one_of(basis, std::string{kAbsolute, kPerUnit, kFraction})) {
      throw RowError(column_of(kMiscFeeBasis), basis, "is not absolute (0), per unit (1) or a fraction (2)");
    }
    add_part(group.front(), basis.empty() ? kAbsolute : basis[0], value_of(group, kMiscFeeCurr));
  }
  if (!foreign.empty()) block_.add_foreign_fee(attributes_, foreign);
}

}  // namespace deltamatch
