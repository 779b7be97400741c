#include "engine/daily/older_readings.hpp"

#include "engine/rows/event.hpp"
#include "engine/rows/option_symbol.hpp"
#include "engine/rows/remarks.hpp"

namespace deltamatch {
namespace {

/// The fields of an amendment that would make `booked` what is `read` now.
std::string changes_to(const TradeView& booked, const TradeView& read, const Remarks& remarks) {
  std::string changes;
  const auto note = [&](const char* name, bool differs, std::string_view value) {
    if (differs) changes.append(", ").append(name).append("=").append(value);
  };
  const auto note_figure = [&](const char* name, const std::optional<Decimal>& was,
                               const std::optional<Decimal>& is) {
    note(name, is && is != was.value_or(0), is.value_or(0).to_string());
  };
  note("account", read.account != booked.account, read.account);
  note("side", read.side != booked.side, to_string(read.side));
  note("symbol", read.symbol != booked.symbol, read.symbol);
  note("currency", read.currency != booked.currency && !read.currency.empty() && !remarks.currency_implied,
       read.currency);
  note("time", remarks.earlier.time && read.time != booked.time, to_string(read.time.value_or(Time())));
  note_figure("quantity", booked.quantity, read.quantity);
  note_figure("price", booked.price, read.price);
  // What they took for money may be a fee in the coin, or in another currency.
  note_figure("fee", booked.fee,
              remarks.earlier.fee || remarks.earlier.quantity ? read.fee.value_or(0) : read.fee);
  const bool became_option = read.symbol != booked.symbol && OptionSymbol::parse(read.symbol);
  note_figure("multiplier", booked.multiplier,
              became_option && !read.multiplier ? OptionSymbol::kUsualMultiplier : read.multiplier);
  return changes;
}

}  // namespace

bool OlderReadings::holds_as_read_earlier(const Row& row) {
  const TradeView read = unpack(row, ledger_.daily.keys[row.key]);
  const Remarks remarks = Remarks::unpack(read.remarks);
  if (remarks.earlier == EarlierReading() && !remarks.is_of_broker && !remarks.may_open_lot) return false;
  const TradeView earlier = remarks.earlier.of(read);
  std::optional<Slot> held;
  // A row that has an earlier id may have been left with no account of its own.
  const unsigned loosest = remarks.earlier.id.empty() ? kAccount | kTime : kTime;
  for (const unsigned fields : {kAccount | kTime, kAccount | kDate, loosest}) {
    if (held) break;
    ledger_.ids.find(earlier.id, {earlier, kSymbol | fields}, [&](Slot trade) {
      const TradeView first = ledger_.daily.view(trade);
      const bool is_older = first.from_format_1 || (first.symbol != read.symbol &&
                                                    Remarks::unpack(first.remarks).earlier.keeps_spelling);
      const bool fee_fits = remarks.is_of_broker || !first.fee || !earlier.fee || first.fee == earlier.fee;
      if (is_older && fee_fits && first.id == earlier.id && first.action == earlier.action &&
          first.side == earlier.side && first.quantity == earlier.quantity && first.price == earlier.price)
        held = trade;
      return !held;
    });
  }
  if (!held) return false;
  const auto [state, cancelled] = ledger_.lineages.standing(*held);
  if (remarks.may_open_lot) {
    constexpr std::string_view kCause = "is already booked as a close of the lot that it opens";
    // The row that opens this one's lot has had the warning, and this one is rightly a close.
    const auto opens_its_lot = [&](const Warning& warning) {
      if (warning.symbol != read.symbol || warning.cause != kCause) return false;
      bool opens = false;
      ledger_.ids.find(warning.id, {read, kAccount | kSymbol}, [&](Slot trade) {
        const TradeView opener = ledger_.daily.view(trade);
        opens = opener.lot == read.lot && opener.side != read.side;
        return !opens;
      });
      return opens;
    };
    if (!cancelled && !names_trade(read.lot, read) && std::ranges::none_of(warnings_, opens_its_lot))
      warn(row, kCause, "send " + edit_of(*held, "cancel") + "; then load this file again");
    return !cancelled;
  }
  if (cancelled) return true;
  if (remarks.earlier.lacked_this_part) {
    if (names_trade(read.id, read)) return true;
    warn(row, "is a second trade of a row that is already booked as one",
         "send id=" + std::string(read.id) + ", account=" + std::string(read.account) +
             ", symbol=" + std::string(read.symbol) + ", currency=" + std::string(read.currency) + ", time=" +
             to_string(read.time.value_or(Time())) + ", side=" + std::string(to_string(read.side)) +
             ", quantity=" + read.quantity.value_or(0).to_string() +
             ", price=" + read.price.value_or(0).to_string());
  } else if (const std::string changes = changes_to(ledger_.daily.view(state), read, remarks);
             changes.empty()) {
    check_option_terms(row, *held);
  } else if (state == *held) {
    const bool moves = changes.starts_with(", account=");
    warn(row, "is already booked as an older version read it",
         "send " + (moves ? "action=amend, ref=" + std::string(earlier.id) : edit_of(*held, "amend")) +
             changes);
  }
  return true;
}

bool OlderReadings::holds_edit_as_trade(const TradeView& edit, const Row& row) {
  if (edit.action != Action::kAmend || !edit.has_own_id()) return false;
  std::optional<Slot> found;
  ledger_.ids.find(edit.id, {edit, kSymbol | kTime}, [&](Slot trade) {
    const TradeView held = ledger_.daily.view(trade);
    if (held.from_format_1 && held.id == edit.id && held.quantity == edit.quantity &&
        held.price == edit.price)
      found = trade;
    return !found;
  });
  if (found && !ledger_.lineages.standing(*found).cancelled)
    warn(row, "amends a trade, but an older version booked it as another",
         "send action=cancel, ref=" + std::string(edit.ref));
  return found.has_value();
}

bool OlderReadings::names_trade(std::string_view id, const TradeView& holding) {
  bool is_known = false;
  ledger_.ids.find(id, {holding, kAccount | kSymbol}, [&](Slot /*trade*/) { return !(is_known = true); });
  return is_known;
}

std::optional<Slot> OlderReadings::standing_trade(std::string_view id, std::string_view symbol,
                                                  TradeView like) {
  like.symbol = symbol;
  std::optional<Slot> found;
  ledger_.ids.find(id, {like, kAccount | kSymbol | kDate}, [&](Slot trade) {
    if (ledger_.daily[trade].id() == id && !ledger_.lineages.standing(trade).cancelled) found = trade;
    return !found;
  });
  return found;
}

std::string OlderReadings::edit_of(Slot trade, std::string_view action) const {
  const TradeView booked = ledger_.daily.view(trade);
  return "action=" + std::string(action) + ", ref=" + std::string(booked.id) +
         (booked.account.empty() ? "" : ", account=" + std::string(booked.account));
}

void OlderReadings::warn(const Row& row, std::string_view cause, const std::string& edit) {
  const BookKey key = ledger_.daily.keys[row.key];
  warnings_.push_back({Warning::Kind::kAssumed, std::string(row.id()), std::string(key.account),
                       std::string(key.symbol), ledger_.daily.sources[row.source], row.line,
                       std::string(cause) + " (to bring it up to date, " + edit + ")", std::string(cause)});
}

bool OlderReadings::holds_delivery_as_rows(const Row& row) {
  const TradeView event = unpack(row, ledger_.daily.keys[row.key]);
  const auto meant = read_event(event, ledger_.daily.attributes);
  if (!std::holds_alternative<Event>(meant)) return false;
  const auto& exercise = std::get<Exercise>(std::get<Event>(meant));
  std::string cancels;
  const auto cancel_if_at = [&](std::optional<Slot> trade, Decimal price) {
    if (!trade) return;
    const TradeView booked = ledger_.daily.view(*trade);
    if ((booked.action != Action::kNew && booked.action != Action::kExpire) ||
        booked.price.value_or(0) != price)
      return;
    cancels += (cancels.empty() ? "send " : " and ") + edit_of(*trade, "cancel") +
               ", symbol=" + std::string(booked.symbol);
  };
  cancel_if_at(standing_trade(event.id, exercise.underlying, event), exercise.strike);
  if (!event.alias.empty()) {
    // From a file that names no accounts, an expiry is for all of them.
    TradeView in_all = event;
    in_all.account = {};
    const auto own = standing_trade(event.alias, event.symbol, event);
    cancel_if_at(own ? own : standing_trade(event.alias, event.symbol, in_all), 0);
  }
  if (cancels.empty()) return false;
  warn(row, "is already booked as a trade at the strike, with the option's premium realised",
       cancels + "; then load this file again");
  return true;
}

bool OlderReadings::holds_expiry_as(const Row& row, Slot trade) {
  const TradeView expiry = unpack(row, {});
  const TradeView first = ledger_.daily.view(trade);
  const bool was_trade = first.action == Action::kNew;
  const bool lacked_cash = first.action == Action::kExpire && first.price.value_or(0) == 0 &&
                           first.fee.value_or(0) == expiry.fee.value_or(0);
  if (!(was_trade || lacked_cash) || !expiry.price || first.quantity != expiry.quantity) return false;
  const auto [state, cancelled] = ledger_.lineages.standing(trade);
  const TradeView booked = ledger_.daily.view(state);
  std::string changes;
  // A price that was amended is the user's word.
  if (booked.price == first.price && booked.price.value_or(0) != *expiry.price)
    changes += ", price=" + expiry.price->to_string();
  if (was_trade && booked.effect != Effect::kClose) changes += ", effect=close";
  if (!cancelled && !changes.empty()) {
    warn(row, was_trade ? "is already booked as a trade" : "is already booked without its cash",
         "send " + edit_of(trade, "amend") + changes);
  }
  return true;
}

void OlderReadings::check_option_terms(const Row& row, Slot trade) {
  const auto [state, cancelled] = ledger_.lineages.standing(trade);
  const Row booked = ledger_.daily[state];
  const BookKey key = ledger_.daily.keys[booked.key];
  const auto option = OptionSymbol::parse(key.symbol);
  if (!option || cancelled) return;
  const Decimal multiplier =
      row.has_multiplier
          ? row.multiplier()
          : ledger_.terms.configured_multiplier(row.key).value_or(OptionSymbol::kUsualMultiplier);
  const bool lacks_multiplier = booked.action == Action::kNew && booked.multiplier() == 1 && multiplier != 1;
  // No source pads so far, so this finds the spelling that the account had first.
  const std::string overpadded = std::string(option->root).append(8, ' ').append(option->terms);
  const std::string_view spelling = ledger_.daily.keys.spelling_of(key.account, overpadded);
  if (!lacks_multiplier && spelling == key.symbol) return;
  warn(row,
       lacks_multiplier ? "is already booked with a multiplier of 1"
                        : "is already booked, apart from the same option with other padding",
       "send " + edit_of(trade, "amend") +
           (lacks_multiplier ? ", multiplier=" + multiplier.to_string() : "") +
           (spelling != key.symbol ? ", symbol=" + std::string(spelling) : ""));
}

}  // namespace deltamatch
