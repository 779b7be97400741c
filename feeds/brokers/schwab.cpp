#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "feeds/brokers/brokers.hpp"
#include "feeds/brokers/deliveries.hpp"
#include "feeds/brokers/figures.hpp"

namespace deltamatch {
namespace {

class SchwabHistory {
 public:
  explicit SchwabHistory(std::span<BrokerRow> rows) : rows_(rows) {}

  void rewrite() {
    for (BrokerRow* row : rows_of({"Cancel Buy", "Cancel Sell"})) cancel(*row);
    end_options();
    for (const Spellings kind :
         {Spellings{"Stock Split", "Stock Split Adj", "Reverse Split", "Stock Div Dist"},
          Spellings{"Stock Merger"}, Spellings{"Name Change"}, Spellings{"Conversion"}}) {
      std::map<std::optional<Date>, std::vector<BrokerRow*>> days;
      for (BrokerRow* row : rows_of(kind)) {
        if (row->quantity() != 0) days[day_of(*row)].push_back(row);
      }
      for (const auto& [day, rows] : days) exchange_all(rows);
    }
    pay_out({"Cash Merger", "Cash Merger Adj"}, false);
    pay_out({"Full Redemption", "Full Redemption Adj", "Partial Redemption", "Partial Redemption Adj"}, true);
    for (BrokerRow* row : rows_of({"Cash In Lieu"})) pay_in_lieu(*row);
    for (BrokerRow* row : rows_of({"Spin-off"})) {
      row->ask_for(
          "is a spin-off, and the file lacks its parent and the share of the cost that the issuer states",
          fmt::format("action=spinoff, symbol=?, to_symbol={}, to_quantity={}, cost_share=?", symbol_of(*row),
                      abs(row->quantity()).to_string()));
    }
  }

 private:
  static std::string_view symbol_of(const BrokerRow& row) { return row.cell(Field::kSymbol); }
  static std::optional<Date> day_of(const BrokerRow& row) { return row.date(row.cell(Field::kTradeDate)); }
  static Decimal amount_of(const BrokerRow& row) { return row.number(row.cell({"Amount"})); }

  [[nodiscard]] std::vector<BrokerRow*> rows_of(Spellings actions) const {
    std::vector<BrokerRow*> found;
    for (BrokerRow& row : rows_) {
      if (row.is_undecided() && is_any(row.cell(Field::kAction), actions)) found.push_back(&row);
    }
    return found;
  }

  /// A security that is gone is given by its CUSIP, which is not what its trades were booked under.
  [[nodiscard]] bool is_known(const BrokerRow& row) const {
    const std::string_view symbol = symbol_of(row);
    return !symbol.empty() && (!is_cusip(symbol) || row.source().symbol_for(symbol) != symbol ||
                               trade_in(rows_, symbol) != nullptr);
  }

  static void ask_for_symbol(BrokerRow& row, std::string_view rest) {
    row.ask_for(fmt::format("names its security only as {}, which is no symbol or --instruments alias",
                            in_quotes(symbol_of(row))),
                fmt::format("symbol=?, {}", rest));
  }

  void cancel(BrokerRow& row) {
    const Side side = is_any(row.cell(Field::kAction), {"Cancel Buy"}) ? Side::kBuy : Side::kSell;
    const auto is_undone = [&](const BrokerRow& other) {
      return other.alone && other.alone->side == side && !cancelled_.contains(&other) &&
             symbol_of(other) == symbol_of(row) && other.alone->quantity == abs(row.quantity()) &&
             other.alone->price == row.number(row.cell(Field::kPrice)) && day_of(other) <= day_of(row);
    };
    // The file runs newest first, and a row above may be the trade as it was booked again.
    auto undone = std::ranges::find_if(rows_.begin() + (&row - rows_.data()), rows_.end(), is_undone);
    if (undone == rows_.end()) undone = std::ranges::find_if(rows_, is_undone);
    if (undone == rows_.end()) {
      row.rewrite.reject =
          "undoes a trade that is not in this file: export from that trade's date on, or in a second file "
          "add "
          "the row action=cancel, ref=its id";
      return;
    }
    cancelled_.insert(&*undone);
    row.become(Action::kCancel);
    row.set(Field::kRef, undone->alone->id);
    row.set(Field::kTradeDate, undone->cell(Field::kTradeDate));
  }

  void end_options() {
    std::vector<EndedOption> options;
    std::vector<PossibleDelivery> trades;
    for (BrokerRow* row : rows_of({"Assigned", "Exchange or Exercise"})) {
      const auto terms = OptionTerms::named(symbol_of(*row));
      const bool is_assigned = is_any(row->cell(Field::kAction), {"Assigned"});
      if (row->alone && terms)
        options.push_back({row, terms, is_assigned ? Action::kAssign : Action::kExercise});
    }
    for (BrokerRow* row : rows_of({"Buy", "Sell", "Sell Short", "Buy to Cover"})) {
      if (row->alone && !cancelled_.contains(row)) trades.push_back({row, false});
    }
    pair_deliveries(options, trades);
    for (const EndedOption& option : options) {
      BrokerRow& row = *option.row;
      if (!row.is_undecided() || row.alone->price.value_or(0) != 0) continue;
      if (amount_of(row) == 0) {
        ask_for_delivery(option);
      } else {
        settle_in_cash(row, amount_of(row) + row.alone->fee.value_or(0), contract_size(row));
      }
    }
  }

  /// "Posted as of effective" takes effect after that day's trades, and counts from the day of posting.
  static void book(BrokerRow& row, Action action) {
    row.become(action);
    const std::string_view dates = row.cell(Field::kTradeDate);
    const std::size_t as_of = dates.find(" as of ");
    const auto day = day_of(row);
    if (as_of == std::string_view::npos || !day) return;
    row.happen_after(*day);
    row.set(Field::kTradeDate, dates.substr(0, as_of));
  }

  /// Of one kind and day. One row takes the old shares away, and another brings the new.
  void exchange_all(const std::vector<BrokerRow*>& rows) {
    const auto company = [](const BrokerRow* row) {
      const std::string_view name = row->cell({"Description"});
      return name.substr(0, name.find(' '));
    };
    for (BrokerRow* from : rows) {
      std::vector<BrokerRow*> partners;
      std::ranges::copy_if(rows, std::back_inserter(partners), [&](const BrokerRow* to) {
        const bool must_be_alike =
            rows.size() > 2 || has_any(from->cell(Field::kAction), {"stock split", "div"});
        return from->quantity() < 0 && to->quantity() > 0 && to->is_undecided() &&
               (!must_be_alike || company(to) == company(from));
      });
      if (partners.size() != 1) continue;
      // Of a short position the signs are the other way round.
      const bool is_short = is_cusip(symbol_of(*partners[0])) && !is_cusip(symbol_of(*from));
      is_short ? exchange(*partners[0], *from) : exchange(*from, *partners[0]);
    }
    for (BrokerRow* row : rows) {
      if (!row->is_undecided()) continue;
      if (is_any(row->cell(Field::kAction), {"Stock Split", "Stock Div Dist"})) {
        book(*row, Action::kSplit);
        row->set_figure(event_field::kToQuantity, abs(row->quantity()));
      } else {
        row->ask_for(
            "is one side of an exchange of shares, and the file does not show which row is the other",
            "action=convert, symbol=?, quantity=?, to_symbol=?, to_quantity=?");
      }
    }
  }

  void exchange(BrokerRow& from, BrokerRow& to) {
    const Decimal given = abs(from.quantity());
    const Decimal received = abs(to.quantity());
    const bool keeps_symbol =
        is_known(from) ? from.source().symbol_for(symbol_of(from)) == to.source().symbol_for(symbol_of(to))
                       : has_any(from.cell(Field::kAction), {"split"});
    to.rewrite.skip = "part of an event";
    if (keeps_symbol && given == received) {
      from.rewrite.skip = "change of CUSIP alone";
    } else if (!keeps_symbol && !is_known(from)) {
      ask_for_symbol(from, fmt::format("action=convert, quantity={}, to_symbol={}, to_quantity={}",
                                       given.to_string(), symbol_of(to), received.to_string()));
    } else {
      book(from, keeps_symbol ? Action::kSplit : Action::kConvert);
      from.set(keeps_symbol ? Field::kSymbol : event_field::kToSymbol, symbol_of(to));
      from.set_figure(Field::kQuantity, given);
      from.set_figure(event_field::kToQuantity, received);
    }
  }

  /// One row has the quantity, and it or another the cash.
  void pay_out(Spellings actions, bool is_redemption) {
    const std::vector<BrokerRow*> rows = rows_of(actions);
    for (BrokerRow* row : rows) {
      if (row->quantity() == 0) continue;
      const auto paid = std::ranges::find_if(rows, [&](const BrokerRow* other) {
        return amount_of(*row) != 0
                   ? other == row
                   : other->is_undecided() && other->quantity() == 0 && amount_of(*other) != 0 &&
                         symbol_of(*other) == symbol_of(*row) && day_of(*other) == day_of(*row);
      });
      const std::string rest = "action=expire, quantity=" + abs(row->quantity()).to_string();
      if (paid == rows.end()) {
        row->ask_for("ends a holding, but the file lacks the cash paid for it",
                     fmt::format("symbol={}, {}, price=?", symbol_of(*row), rest));
        continue;
      }
      const Decimal amount = amount_of(**paid);
      if (*paid != row) (*paid)->rewrite.skip = "part of an event";
      if (is_redemption || is_known(*row)) {
        settle_in_cash(*row, amount, is_redemption ? redeemed_multiplier(rows_, symbol_of(*row)) : 1);
      } else {
        ask_for_symbol(
            *row, rest + ", price=" + unit_price(amount, abs(row->quantity()), 1).value_or(0).to_string());
      }
    }
  }

  void pay_in_lieu(BrokerRow& row) const {
    if (!is_known(row))
      return ask_for_symbol(row, "action=cash_in_lieu, amount=" + abs(amount_of(row)).to_string());
    row.become(Action::kCashInLieu);
    if (row.quantity() != 0) row.set_figure(Field::kQuantity, abs(row.quantity()));
    // It must follow the split that left the fraction, which has the same "as of".
    const std::string_view dates = row.cell(Field::kTradeDate);
    row.set(Field::kTradeDate, dates.substr(0, dates.find(" as of ")));
  }

  std::span<BrokerRow> rows_;
  std::set<const BrokerRow*> cancelled_;
};

}  // namespace

void rewrite_schwab(std::span<BrokerRow> rows) {
  read_each_alone(rows);
  SchwabHistory(rows).rewrite();
}

}  // namespace deltamatch
