#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "feeds/brokers/brokers.hpp"
#include "feeds/brokers/deliveries.hpp"
#include "feeds/brokers/figures.hpp"

namespace deltamatch {
namespace {

/// A delivery is posted on the next business day, and says `AS OF 03-20-26`.
std::optional<Date> delivered_on(const BrokerRow& row) {
  const std::string action = absl::AsciiStrToUpper(std::string(row.cell(Field::kAction)));
  constexpr std::string_view kAsOf = " AS OF ";
  const std::size_t mark = action.find(kAsOf);
  if (mark == std::string::npos) return std::nullopt;
  const std::size_t start = mark + kAsOf.size();
  std::string day = action.substr(start, action.find(' ', start) - start);
  if (day.size() == 8) day.insert(6, "20");
  return row.date(day);
}

/// The price may be missing, or be for 1 of the face value where the trades' is for 100.
void redeem(BrokerRow& row, std::span<const BrokerRow> rows) {
  const Decimal amount = row.number(row.cell({"Amount", "Amount ($)"}));
  const Decimal multiplier =
      row.alone ? row.alone->multiplier.value_or(1) : redeemed_multiplier(rows, row.cell(Field::kSymbol));
  const Decimal price = unit_price(amount, abs(row.quantity()), multiplier).value_or(0);
  // Interest may be paid with it, but not as much as the principal.
  const Decimal stated = row.number(row.cell(Field::kPrice));
  if (price > stated + stated) {
    settle_in_cash(row, amount, multiplier);
  } else if (!row.alone && stated == 0) {
    row.ask_for("is a redemption with neither a price nor an amount",
                fmt::format("action=expire, symbol={}, quantity={}, price=?", row.cell(Field::kSymbol),
                            abs(row.quantity()).to_string()));
  }
}

}  // namespace

void rewrite_fidelity(std::span<BrokerRow> rows) {
  read_each_alone(rows);
  std::vector<EndedOption> options;
  std::vector<PossibleDelivery> trades;
  for (BrokerRow& row : rows) {
    const std::string action = absl::AsciiStrToUpper(std::string(row.cell(Field::kAction)));
    if (!row.is_undecided() || row.quantity() == 0) continue;
    if (action.starts_with("REDEMPTION PAYOUT")) redeem(row, rows);
    if (!row.alone) continue;
    if (action.starts_with("ASSIGNED") || action.starts_with("EXERCISED")) {
      options.push_back({&row, OptionTerms::named(row.cell(Field::kSymbol)),
                         action.starts_with("ASSIGNED") ? Action::kAssign : Action::kExercise});
    } else if (row.alone->action == Action::kNew) {
      trades.push_back({&row, has_any(action, {" assigned ", " exercised "})});
    }
  }
  std::ranges::stable_partition(trades, &PossibleDelivery::is_marked);
  pair_deliveries(options, trades);
  for (const auto& [row, is_marked] : trades) {
    const auto day = is_marked && !row->is_undecided() ? delivered_on(*row) : std::nullopt;
    if (day && day < row->alone->trade_date) row->happen_after(*day);
  }
  for (const EndedOption& option : options) {
    BrokerRow& row = *option.row;
    if (!row.is_undecided() || row.alone->price.value_or(0) != 0) continue;
    const Decimal amount = row.number(row.cell({"Amount", "Amount ($)"}));
    amount == 0 ? ask_for_delivery(option)
                : settle_in_cash(row, amount + row.alone->fee.value_or(0), contract_size(row));
  }
}

}  // namespace deltamatch
