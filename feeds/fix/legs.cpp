#include <fmt/format.h>

#include <algorithm>

#include "feeds/fix/decoder.hpp"
#include "feeds/fix/tags.hpp"

namespace deltamatch {
namespace {

std::string order_of(const FixMessage& message) {
  return fmt::format("{}|{}", message.value(fix::kSenderCompId), message.value(fix::kOrderId));
}

std::string leg_id(std::string_view report, std::size_t index) {
  return report.empty() ? "" : fmt::format("{}/{}", report, index + 1);
}

}  // namespace

/// Venues send a spread's own report before its legs' or after them, so those of this block are noted first.
void FixDecoder::look_ahead_for_leg_reports(const Record& record) {
  if (std::exchange(has_looked_ahead_, true)) return;
  const std::string_view text = block_.text.view();
  FixMessage later;
  for (std::size_t at = find_fix_message(text, static_cast<std::size_t>(record.text.data() - text.data()));
       at != std::string_view::npos;) {
    const std::size_t size = later.read(text.substr(at));
    if (later.value(fix::kMultiLegReportingType) == "2" && !later.value(fix::kLastPx).empty())
      replace_legs(later, record);
    at = find_fix_message(text, at + std::max<std::size_t>(size, 1));
  }
}

/// The legs' own reports always prevail, so that a session and its log book the same trades.
void FixDecoder::replace_legs(const FixMessage& leg_report, const Record& record) {
  for (const FixMemory::Leg& leg : memory_.note_leg_report(order_of(leg_report))) cancel_leg(leg, record);
}

void FixDecoder::cancel_leg(const FixMemory::Leg& leg, const Record& record) {
  TradeView cancel;
  cancel.action = Action::kCancel;
  cancel.ref = leg.id;
  cancel.account = leg.account;
  cancel.symbol = leg.symbol;
  if (auto fault = block_.add(cancel, record)) block_.reject(record, std::move(*fault));
}

void FixDecoder::add_spread(Action action, const Names& names, const Record& record) {
  look_ahead_for_leg_reports(record);
  const std::string order = order_of(*message_);
  if (memory_.has_leg_reports(order)) return block_.skip("summary of a spread's legs");
  const auto count = std::ranges::find(fields_, int{fix::kNoLegs}, &FixField::tag);
  const Fields group = fields_.end() - count < 2 ? Fields() : Fields(count + 1, fields_.end());
  const std::vector<Fields> legs =
      group.empty() ? std::vector<Fields>() : entries_of(group, group.front().tag);
  if (action == Action::kCancel && legs.empty()) {
    const auto booked = memory_.legs_of(order, std::string(names.ref) + '/');
    for (const FixMemory::Leg& leg : booked) cancel_leg(leg, record);
    if (!booked.empty()) return;
  }
  if (legs.empty() || (action != Action::kCancel && value_of(group, fix::kLegLastPx).empty())) {
    if (!memory_.has_any_leg_reports()) {
      block_.warn(record,
                  "a spread's report (442=3) has no prices for its legs (637), and no leg has had a report "
                  "of its own (442=2): if none follows, ask the venue to send either");
    }
    return block_.skip("summary of a spread's legs");
  }
  if (count->value != std::to_string(legs.size()))
    throw RowError(fix::column_of(fix::kNoLegs), count->value, "is not the number of legs that follow");
  add_legs(action, names, legs, record);
}

void FixDecoder::add_legs(Action action, const Names& names, std::span<const Fields> legs,
                          const Record& record) {
  Leg leg;
  if (action != Action::kCancel) orient(legs, leg);
  std::vector<FixMemory::Leg> booked;
  for (std::size_t at = 0; at < legs.size(); ++at) {
    const std::string id = leg_id(names.id, at);
    const std::string ref = leg_id(names.ref, at);
    const std::string alias = leg_id(names.alias, at);
    leg.fields = legs[at];
    leg.is_first = at == 0;
    leg_ = &leg;
    try {
      const TradeView trade = add(action, {id, ref, alias}, record);
      if (action == Action::kNew && !id.empty())
        booked.push_back({id, std::string(trade.account), std::string(trade.symbol)});
    } catch (RowError& error) {
      error.fault.column += fmt::format(" of leg {}", at + 1);
      block_.reject(record, std::move(error.fault));
    }
    leg_ = nullptr;
  }
  // Another thread may have met the legs' own reports meanwhile.
  if (memory_.take_legs(order_of(*message_), booked)) return;
  for (const FixMemory::Leg& late : booked) cancel_leg(late, record);
}

/// Of a spread that was sold, some venues give the sides that the legs traded on, and some those of the
/// spread when it is bought. The prices show which.
void FixDecoder::orient(std::span<const Fields> legs, Leg& leg) const {
  const std::string_view side = message_->value(fix::kSide);
  leg.is_reversed = side == "C";
  if (side == "2") {
    Decimal paid;
    for (const Fields each : legs) {
      const auto figure = [&](int tag) { return Decimal::parse(value_of(each, tag)); };
      const Decimal price =
          try_scale(figure(fix::kLegLastPx).value_or(0), figure(fix::kLegRatioQty).value_or(1), 1)
              .value_or(0);
      if (abs(price) < kFigureLimit && abs(paid) < kFigureLimit)
        paid = paid + (value_of(each, fix::kLegSide) == "1" ? price : -price);
    }
    const auto price = number(fix::kLastPx);
    leg.is_reversed = paid != 0 && price == paid;
    if (leg.is_reversed) {
      leg.doubt =
          "the spread was sold, and its price is that of the legs as bought: their sides (624) are reversed";
    } else if (paid == 0 || price != -paid) {
      leg.doubt =
          "the spread was sold, and its price does not show whether the legs' sides (624) are as traded: "
          "they are taken to be";
    }
  }
  if (tag(fix::kSide) != side) leg.is_reversed = !leg.is_reversed;
}

std::optional<Decimal> FixDecoder::leg_quantity() {
  const auto figure = [&](int tag) {
    const std::string_view text = value_of(leg_->fields, tag);
    return text.empty() ? std::nullopt : std::optional(fix::number_in({tag, text}));
  };
  if (const auto traded = figure(fix::kLegLastQty)) return traded;
  const auto spreads = number(fix::kLastQty);
  if (const auto ratio = figure(fix::kLegRatioQty); ratio && spreads) return try_scale(*spreads, *ratio, 1);
  const auto stated = figure(fix::kLegQty);
  if (stated && number(fix::kOrderQty).value_or(spreads.value_or(0)) != spreads)
    remarks_.assumption =
        "the order is part filled, and the leg's tag 687 is taken to be this fill's quantity";
  return stated ? stated : spreads;
}

}  // namespace deltamatch
