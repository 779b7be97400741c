#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "feeds/brokers/figures.hpp"
#include "feeds/brokers/ibkr.hpp"
#include "values/text.hpp"

namespace deltamatch::ibkr {
namespace {

/// A description reads `OLD(its ISIN) what happened (this row's symbol, name, ISIN)`.
struct Headline {
  explicit Headline(std::string_view text) {
    std::size_t start = text.size();
    for (int depth = 0; text.ends_with(')') && start > 0;) {
      const char c = text[--start];
      depth += static_cast<int>(c == ')') - static_cast<int>(c == '(');
      if (depth == 0) break;
    }
    if (const std::string_view last = text.substr(start); start > 0 && std::ranges::count(last, ',') >= 2) {
      symbol = trim(last.substr(1, last.find(',') - 1));
      name = trim(last.substr(last.find(',') + 1, last.rfind(',') - last.find(',') - 1));
      isin = trim(last.substr(last.rfind(',') + 1, last.size() - last.rfind(',') - 2));
      text = text.substr(0, start);
    }
    const std::size_t open = text.find('(');
    const std::size_t close = text.find(')', open);
    what = trim(close == std::string_view::npos ? text : text.substr(close + 1));
    if (close == std::string_view::npos) return;
    subject = trim(text.substr(0, open));
    subject_isin = text.substr(open + 1, close - open - 1);
  }

  /// As in `Split 4 for 1`.
  [[nodiscard]] std::optional<Ratio> ratio() const {
    const std::vector<std::string> words = absl::StrSplit(std::string(what), ' ', absl::SkipEmpty());
    for (std::size_t at = 1; at + 1 < words.size(); ++at) {
      const auto after = Decimal::parse(words[at - 1]);
      const auto before = Decimal::parse(words[at + 1]);
      if (is_any(words[at], {"for"}) && after && before) return Ratio{*after, *before};
    }
    return std::nullopt;
  }

  std::string_view subject, subject_isin, what, symbol, name, isin;
};

/// What an action adds to one holding, or takes from it.
struct Leg {
  BrokerRow* row;
  Headline headline;
  std::string_view symbol;
  Decimal quantity;

  [[nodiscard]] bool is_subject() const {
    // An American ISIN holds the CUSIP, which may stand in its place.
    const std::string_view own = row->cell({"isin"}).empty() ? headline.isin : row->cell({"isin"});
    return !own.empty() && headline.subject_isin.find(own) != std::string_view::npos;
  }
  [[nodiscard]] bool is(Spellings types, Spellings words) const {
    return is_any(row->cell({"type"}), types) || has_any(headline.what, words);
  }
};

/// A retired listing is renamed, with a suffix or with the time in front, while its trades keep their symbol.
std::string_view without_retirement(std::string_view symbol) {
  constexpr std::size_t kStampDigits = 14;
  if (symbol.size() > kStampDigits && std::ranges::all_of(symbol.substr(0, kStampDigits), is_digit))
    symbol.remove_prefix(kStampDigits);
  return symbol.substr(0, symbol.rfind(".OLD"));
}

/// The rows of one action in one account.
class CorporateAction {
 public:
  CorporateAction(std::span<const BrokerRow> file, std::vector<BrokerRow*> rows)
      : file_(file), rows_(std::move(rows)) {
    for (BrokerRow* row : rows_) add(*row);
  }

  void rewrite() {
    if (legs_.empty()) return pay_cash_only();
    const bool is_one_currency = std::ranges::all_of(rows_, [&](const BrokerRow* row) {
      return row->cell(Field::kCurrency) == rows_.front()->cell(Field::kCurrency);
    });
    if (!is_one_currency) return refuse("is in two currencies");
    if (legs_.size() == 1) return change_one_holding(legs_.front());
    if (legs_.size() > 2 || (legs_[0].quantity < 0) == (legs_[1].quantity < 0))
      return refuse("gives several securities, and the file lacks each one's share of the cost");
    // Of a short position the signs are the other way round.
    const bool is_reversed =
        legs_[0].is_subject() != legs_[1].is_subject() ? legs_[1].is_subject() : legs_[1].quantity < 0;
    exchange(legs_[is_reversed ? 1 : 0], legs_[is_reversed ? 0 : 1]);
  }

 private:
  std::string_view symbol_as_traded(const BrokerRow& row, const Headline& headline) const {
    const std::string_view contract = row.cell({"conid"});
    // The lots have the symbol of the last trade before it, since a rename is booked with the next.
    const auto day = row.date(day_of(row));
    const BrokerRow* last = nullptr;
    for (const BrokerRow& trade : contract.empty() ? std::span<const BrokerRow>() : file_) {
      if (!trade.alone || trade.cell({"conid"}) != contract) continue;
      const bool is_before = trade.alone->trade_date <= day;
      if (last == nullptr ||
          (trade.alone->time < last->alone->time ? last->alone->trade_date > day : is_before))
        last = &trade;
    }
    if (last != nullptr) return last->cell(Field::kSymbol);
    std::string_view symbol = row.cell({"symbol"});
    // In an Activity Statement an option trades under its description.
    if (symbol.empty()) symbol = is_option(row) ? headline.name : headline.symbol;
    if (symbol.empty()) symbol = headline.subject;
    return trade_in(file_, symbol) != nullptr ? symbol : without_retirement(symbol);
  }

  void add(BrokerRow& row) {
    cash_ += row.number(row.cell({"proceeds"}));
    const Headline headline(row.cell({"actionDescription", "description"}));
    const Leg leg{&row, headline, symbol_as_traded(row, headline), quantity_of(row)};
    if (leg.quantity == 0) return;
    const auto same = std::ranges::find_if(legs_, [&](const Leg& other) {
      return other.symbol == leg.symbol && (other.quantity < 0) == (leg.quantity < 0);
    });
    same == legs_.end() ? legs_.push_back(leg) : void(same->quantity += leg.quantity);
  }

  BrokerRow& book(const Leg& leg, Action action) {
    for (BrokerRow* other : rows_) other->rewrite.skip = other == leg.row ? "" : "part of an event";
    BrokerRow& row = *leg.row;
    row.become(action);
    row.set(Field::kSymbol, leg.symbol);
    // It is made on the evening before the day that it counts from, by which a vendor would date it.
    row.set(Field::kTradeDate, row.cell({"reportDate", "Report Date"}));
    if (action == Action::kSplit || action == Action::kConvert) precede_fraction(row);
    return row;
  }

  /// The fraction that an action leaves is sold by a trade with the action's own time, and earlier in the
  /// file.
  void precede_fraction(BrokerRow& row) const {
    const std::string_view when = row.cell(Field::kTime);
    for (const BrokerRow& trade : when.empty() ? std::span<const BrokerRow>() : file_) {
      if (trade.alone && trade.alone->time && trade.cell(Field::kTime) == when &&
          std::ranges::count(legs_, trade.cell(Field::kSymbol), &Leg::symbol) > 0)
        row.set(Field::kTime, to_string(*trade.alone->time - std::chrono::nanoseconds(1)));
    }
  }

  void refuse(std::string_view why) {
    const Leg& leg = *std::ranges::min_element(legs_, {}, &Leg::quantity);
    for (BrokerRow* row : rows_) {
      row->ask_for(why,
                   fmt::format("action=? (convert, spinoff or expire: see events.md), symbol={}, quantity={}",
                               leg.symbol, abs(leg.quantity).to_string()));
    }
  }

  void pay_cash_only() {
    BrokerRow& row = *rows_.front();
    const Headline headline(row.cell({"actionDescription", "description"}));
    if (cash_ != 0 && has_any(headline.what, {"lieu"})) {
      book({&row, headline, symbol_as_traded(row, headline), 0}, Action::kCashInLieu)
          .set_figure(event_field::kAmount, abs(cash_));
      return;
    }
    for (BrokerRow* each : rows_) {
      if (each->cell({"quantity"}).find_first_not_of("0.-") == std::string_view::npos &&
          !each->cell({"quantity"}).empty()) {
        each->rewrite.skip = "cash";
      } else {
        each->rewrite.reject = "is a corporate action with no quantity: add Quantity to the query";
      }
    }
  }

  void change_one_holding(const Leg& leg) {
    const std::string_view parent = without_retirement(leg.headline.subject);
    const bool is_dividend = leg.is({"SD"}, {"stock dividend"});
    const bool is_other_security = !parent.empty() && parent != leg.symbol && !leg.is_subject();
    const bool is_end = leg.is({"DW", "ED"}, {"delisted", "expire", "worthless"});
    if (!is_end && cash_ == 0 &&
        (leg.is({"SO", "CO", "RI", "DI"}, {"spinoff", "spin-off", "rights issue"}) ||
         (is_dividend && is_other_security))) {
      for (BrokerRow* row : rows_) {
        row->ask_for("is a spin-off, and the file lacks the share of the cost that the issuer states",
                     fmt::format("action=spinoff, symbol={}, to_symbol={}, to_quantity={}, cost_share=?",
                                 parent.empty() ? "?" : parent, leg.symbol, abs(leg.quantity).to_string()));
      }
    } else if (cash_ == 0 && (is_dividend || leg.is({"FS", "RS", "CS"}, {"split"}))) {
      split_in_place(leg);
    } else if (is_end || (cash_ != 0 && (cash_ < 0) != (leg.quantity < 0) &&
                          (leg.quantity < 0 || leg.is({"TC"}, {"merge", "lieu"})))) {
      close_for_cash(leg);
    } else {
      refuse("changes one holding, and the file does not say what for");
    }
  }

  /// The row has only the difference.
  void split_in_place(const Leg& leg) {
    const auto ratio = leg.is({"SD"}, {"dividend"}) ? std::nullopt : leg.headline.ratio();
    const bool shrinks = ratio ? ratio->new_shares < ratio->old_shares : leg.is({"RS"}, {"reverse"});
    const std::string_view listed =
        leg.row->cell({"symbol"}).empty() ? leg.headline.symbol : leg.row->cell({"symbol"});
    if (without_retirement(listed) != listed || (shrinks && leg.quantity > 0 && !leg.is_subject()))
      return refuse("is one side of a split, and the file lacks the other");
    BrokerRow& row = book(leg, Action::kSplit);
    // A whole ratio leaves nothing to round, and is right even if the books lack the oldest lots.
    if (ratio && ratio->old_shares == 1 && ratio->new_shares.to_string().find('.') == std::string::npos)
      return row.set(Field::kRatio, ratio->new_shares.to_string() + ":1");
    if (shrinks) row.set_figure(Field::kQuantity, abs(leg.quantity));
    row.set_figure(event_field::kToQuantity, shrinks ? 0 : abs(leg.quantity));
  }

  void close_for_cash(const Leg& leg) {
    const auto price = price_of(leg);
    if (!price) return refuse("has proceeds and a quantity that give no price");
    const bool is_fraction = cash_ != 0 && leg.is({}, {"lieu", "fraction"});
    BrokerRow& row = book(leg, is_fraction ? Action::kCashInLieu : Action::kExpire);
    row.set_figure(Field::kQuantity, abs(leg.quantity));
    row.set_figure(is_fraction ? event_field::kAmount : Field::kPrice, is_fraction ? abs(cash_) : *price);
  }

  [[nodiscard]] std::optional<Decimal> price_of(const Leg& leg) const {
    // A bond trades at a price for 100 of its face value.
    if (has_any(category_of(*leg.row), {"bond", "bill"}))
      return scaled_by(abs(cash_), 100, abs(leg.quantity));
    const Trade* trade = trade_in(file_, leg.symbol);
    const Decimal stated = leg.row->number(leg.row->cell({"multiplier"}));
    const Decimal usual = trade != nullptr && trade->multiplier ? *trade->multiplier
                          : is_option(*leg.row)                 ? 100
                                                                : 1;
    return unit_price(cash_, abs(leg.quantity), stated != 0 ? stated : usual);
  }

  void exchange(const Leg& from, const Leg& to) {
    const bool is_split = from.symbol == to.symbol;
    const auto price = price_of(from);
    if (!price || (cash_ != 0 && (cash_ < 0) == (from.quantity < 0)))
      return refuse("is paid for, so the new lots cost more than the old");
    if (is_split && cash_ != 0) return refuse("pays cash and keeps the symbol");
    if (is_split && from.quantity == -to.quantity) {
      for (BrokerRow* row : rows_) row->rewrite.skip = "change of ISIN alone";
      return;
    }
    BrokerRow& row = book(from, is_split ? Action::kSplit : Action::kConvert);
    row.set_figure(Field::kQuantity, abs(from.quantity));
    row.set_figure(event_field::kToQuantity, abs(to.quantity));
    if (!is_split) row.set(event_field::kToSymbol, to.symbol);
    if (cash_ != 0) row.set_figure(Field::kPrice, *price);
  }

  std::span<const BrokerRow> file_;
  std::vector<BrokerRow*> rows_;
  std::vector<Leg> legs_;
  Decimal cash_;
};

/// Without an id, an action's rows share its wording, and the symbol or the ISIN that it is about.
bool are_of_one_action(const BrokerRow& one, const BrokerRow& other) {
  if (account_of(one) != account_of(other) || day_of(one) != day_of(other)) return false;
  if (!one.cell({"actionID"}).empty()) return one.cell({"actionID"}) == other.cell({"actionID"});
  const Headline first(one.cell({"actionDescription", "description"}));
  const Headline second(other.cell({"actionDescription", "description"}));
  if (fold(first.what) != fold(second.what)) return false;
  if (first.subject_isin.empty())
    return without_retirement(one.cell({"symbol"})) == without_retirement(other.cell({"symbol"}));
  return first.subject_isin == second.subject_isin ||
         (!first.subject.empty() && without_retirement(first.subject) == without_retirement(second.subject));
}

}  // namespace

void rewrite_corporate_actions(std::span<BrokerRow> rows) {
  std::vector<std::vector<BrokerRow*>> actions;
  for (BrokerRow& row : rows) {
    if (row.table() != BrokerRow::Table::kCorporateActions || !row.is_undecided()) continue;
    const auto own = std::ranges::find_if(
        actions, [&](const auto& action) { return are_of_one_action(*action.front(), row); });
    (own == actions.end() ? actions.emplace_back() : *own).push_back(&row);
  }
  for (auto& action : actions) CorporateAction(rows, std::move(action)).rewrite();
}

}  // namespace deltamatch::ibkr
