#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "feeds/brokers/deliveries.hpp"
#include "feeds/brokers/figures.hpp"
#include "feeds/brokers/ibkr.hpp"

namespace deltamatch::ibkr {
namespace {

/// The rows of the section on exercises, assignments and expirations, by symbol.
using Notices = std::map<std::string_view, std::vector<BrokerRow*>>;

/// A statement's cash has settlements too, as `Exercise ( SPX 20MAR26 5000 C )`.
std::string_view option_paid_for(const BrokerRow& row) {
  static const RE2 kPayment(R"((?:Exercise|Assignment) \( *(.+?) *\)$)");
  const std::string_view text = row.cell({"activityDescription", "description"});
  re2::StringPiece name;
  return row.table() == BrokerRow::Table::kOther && RE2::PartialMatch(text, kPayment, &name)
             ? std::string_view(name.data(), name.size())
             : "";
}

std::string_view type_of(const BrokerRow& row) {
  return option_paid_for(row).empty() ? row.cell({"transactionType", "Transaction Type"}) : "Cash Settlement";
}

std::string_view cash_of(const BrokerRow& notice) {
  return notice.cell({"proceeds", "amount"});
}

/// The same cash may be in several sections, and again in the base currency.
std::vector<BrokerRow*> with_cash_once(const BrokerRow& option, std::vector<BrokerRow*> notices) {
  const auto is_cash = [](const BrokerRow* notice) { return is_any(type_of(*notice), {"Cash Settlement"}); };
  const auto best = std::ranges::find_if(notices, [&](const BrokerRow* notice) {
    return is_cash(notice) && !cash_of(*notice).empty() &&
           (option_paid_for(*notice).empty() ||
            notice->cell(Field::kCurrency) == option.cell(Field::kCurrency));
  });
  const auto kind = [](const BrokerRow* notice) {
    return std::tuple(option_paid_for(*notice).empty(), notice->cell({"levelOfDetail"}),
                      notice->cell(Field::kCurrency));
  };
  std::erase_if(notices, [&, kept = best == notices.end() ? nullptr : *best](const BrokerRow* notice) {
    return is_cash(notice) &&
           (kept == nullptr ? !option_paid_for(*notice).empty() : kind(notice) != kind(kept));
  });
  return notices;
}

/// A query with no column for codes shows only that no exchange was involved.
bool is_by_the_broker(const BrokerRow& row) {
  return has_code(row, {"A", "Ex", "AEx", "MEx", "GEA", "Ep"}) || type_of(row) == "BookTrade";
}

std::optional<OptionTerms> terms_in(const BrokerRow& row) {
  auto terms = OptionTerms::named(row.cell(Field::kSymbol));
  if (!terms) terms = OptionTerms::named(row.cell({"description"}));
  const std::string_view right = row.cell({"putCall", "Put/Call"});
  if (const Decimal strike = row.number(row.cell({"strike"})); strike != 0 && !right.empty())
    terms = {terms ? terms->underlying : "", right.starts_with('C'), strike};
  if (terms && !row.cell({"underlyingSymbol"}).empty()) terms->underlying = row.cell({"underlyingSymbol"});
  return terms;
}

/// Of this option, on its day.
BrokerRow* notice_of(const BrokerRow& option, std::span<BrokerRow* const> notices, Spellings types) {
  const auto found = std::ranges::find_if(notices, [&](const BrokerRow* notice) {
    return is_any(type_of(*notice), types) && account_of(*notice) == account_of(option) &&
           notice->date(notice->cell({"date"})) == option.alone->trade_date;
  });
  return found == notices.end() ? nullptr : *found;
}

/// One notice pays for all of an option's rows on a day, unless each has its own.
void settle_by_notices(const EndedOption& option, std::span<const EndedOption> options,
                       std::vector<BrokerRow*> notices) {
  BrokerRow* first = notice_of(*option.row, notices, {"Cash Settlement"});
  std::vector<BrokerRow*> paid;
  Decimal contracts;
  for (const EndedOption& other : options) {
    if (other.row->alone->symbol != option.row->alone->symbol || !other.row->is_undecided() ||
        notice_of(*other.row, notices, {"Cash Settlement"}) != first)
      continue;
    paid.push_back(other.row);
    contracts += abs(other.row->quantity());
  }
  Decimal amount;
  while (BrokerRow* notice = notice_of(*option.row, notices, {"Cash Settlement"})) {
    amount += notice->number(cash_of(*notice));
    std::erase(notices, notice);
  }
  const auto price = unit_price(amount, contracts, contract_size(*option.row));
  for (BrokerRow* row : paid) {
    settle_in_cash(*row, 0, 1);
    row->set_figure(Field::kPrice, price.value_or(0));
  }
  if (price && !cash_of(*first).empty()) return;
  first->rewrite.reject = fmt::format(
      "is a cash settlement with no proceeds, so the option is closed at 0: add Proceeds to the query, or in "
      "a "
      "second file add the row action=amend, ref={}, price=?",
      option.row->alone->id);
}

void end_undelivered(const EndedOption& option, std::span<const EndedOption> options,
                     const std::vector<BrokerRow*>& notices) {
  BrokerRow& row = *option.row;
  if (const Decimal proceeds = row.number(row.cell({"proceeds"})); proceeds != 0) {
    settle_in_cash(row, proceeds, contract_size(row));
  } else if (notice_of(row, notices, {"Cash Settlement"}) != nullptr) {
    settle_by_notices(option, options, notices);
  } else if (has_code(row, {"A", "Ex", "AEx", "MEx", "GEA"}) ||
             notice_of(row, notices, {"Assignment", "Exercise"}) != nullptr) {
    ask_for_delivery(option);
  } else if (row.alone->action == Action::kNew) {
    settle_in_cash(row, 0, 1);
  }
}

}  // namespace

void rewrite_options(std::span<BrokerRow> rows) {
  std::set<std::string_view> cancelled;
  for (const BrokerRow& row : rows) {
    if (row.alone && row.alone->action == Action::kCancel) cancelled.insert(row.alone->ref);
  }
  std::vector<EndedOption> ended, deliverable;
  std::vector<PossibleDelivery> trades;
  Notices notices;
  for (BrokerRow& row : rows) {
    if (row.table() == BrokerRow::Table::kOther)
      notices[row.cell({"symbol"}).empty() ? option_paid_for(row) : row.cell({"symbol"})].push_back(&row);
    if (!row.alone || is_edit(row.alone->action) || !row.is_undecided() || !is_by_the_broker(row) ||
        cancelled.contains(row.alone->id) || cancelled.contains(row.cell(Field::kAlias)))
      continue;
    if (!is_option(row)) {
      trades.push_back({&row, true});
    } else if (row.alone->price.value_or(0) == 0) {
      const bool was_long = row.quantity() < 0 || row.cell(Field::kSide) == "SELL";
      ended.push_back({&row, terms_in(row), was_long ? Action::kExercise : Action::kAssign,
                       row.number(row.cell({"fifoPnlRealized", "Realized P/L"})) != 0, true});
    }
  }
  std::ranges::copy_if(ended, std::back_inserter(deliverable), [&](const EndedOption& option) {
    const auto& own = notices[option.row->cell(Field::kSymbol)];
    return !has_code(*option.row, {"Ep"}) &&
           (notice_of(*option.row, own, {"Assignment", "Exercise"}) != nullptr ||
            notice_of(*option.row, own, {"Expiration"}) == nullptr);
  });
  pair_deliveries(deliverable, trades);
  for (const EndedOption& option : ended) {
    if (option.row->is_undecided())
      end_undelivered(option, ended, with_cash_once(*option.row, notices[option.row->cell(Field::kSymbol)]));
    option.row->rewrite.end_of_day = true;
  }
}

}  // namespace deltamatch::ibkr
