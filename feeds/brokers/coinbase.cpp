#include <re2/re2.h>

#include <map>

#include "engine/rows/instrument_names.hpp"
#include "feeds/brokers/brokers.hpp"
#include "feeds/brokers/figures.hpp"
#include "feeds/brokers/unlisted_fee.hpp"

namespace deltamatch {
namespace {

/// As a note has it.
struct Coins {
  std::string quantity, symbol;
};

/// Makes the row a trade of `coins` for all of its total, in which the fee already is.
void trade_for_total(BrokerRow& row, Side side, const Coins& coins) {
  const Decimal quantity = row.number(coins.quantity);
  const auto price = unit_price(row.number(row.cell(event_field::kAmount)), quantity, 1);
  if (!price || row.cell(event_field::kAmount).empty()) {
    row.rewrite.reject = "has a total and a quantity that give no price";
    return;
  }
  row.become(Action::kNew);
  row.drop_fee();
  row.set(Field::kSide, to_string(side));
  row.set(Field::kSymbol, coins.symbol);
  row.set_figure(Field::kQuantity, quantity);
  row.set_figure(Field::kPrice, *price);
}

void also_trade(BrokerRow& row, Side side, const Coins& coins, const EarlierReading& earlier = {}) {
  if (is_money(coins.symbol)) return;
  BrokerRow other = row.twin();
  trade_for_total(other, side, coins);
  other.note_earlier(earlier);
  if (!row.cell(Field::kId).empty()) other.set(Field::kId, std::string(row.cell(Field::kId)) + "/2");
  row.rewrite.before.push_back(std::move(other.rewrite));
}

void convert(BrokerRow& row) {
  static const RE2 kNote(R"(Converted (\S+) (\S+) to (\S+) (\S+))");
  Coins given;
  Coins received;
  if (!RE2::FullMatch(row.cell({"Notes"}), kNote, &given.quantity, &given.symbol, &received.quantity,
                      &received.symbol)) {
    row.rewrite.reject =
        "is a conversion whose note does not say into what: book it from a second file, as a sale and a "
        "purchase";
  } else if (is_money(given.symbol)) {
    trade_for_total(row, Side::kBuy, received);
  } else {
    trade_for_total(row, Side::kSell, given);
    if (row.rewrite.reject.empty()) also_trade(row, Side::kBuy, received);
  }
}

void trade(BrokerRow& row, Side side) {
  static const RE2 kPair(R"( for (\S+) (\S+) on \S+-)");
  const Decimal listed = abs(row.number(row.cell({"Fees and/or Spread", "Fees"})));
  row.rewrite.more_fee = unlisted_fee(row, side, listed);
  Coins quote;
  if (!RE2::PartialMatch(row.cell({"Notes"}), kPair, &quote.quantity, &quote.symbol)) return;
  EarlierReading earlier;
  earlier.id = row.cell(Field::kId);
  earlier.symbol = row.source().symbol_for(row.cell(Field::kSymbol));
  earlier.quantity = abs(row.quantity());
  earlier.price = row.number(row.cell(Field::kPrice));
  earlier.lacked_this_part = earlier.other_side = true;
  earlier.fee = listed;
  also_trade(row, side == Side::kBuy ? Side::kSell : Side::kBuy, quote, earlier);
}

}  // namespace

void rewrite_coinbase(std::span<BrokerRow> rows) {
  // A conversion may have a row for each of its coins, with one time and note.
  std::map<std::pair<std::string_view, std::string_view>, std::string_view> first_assets;
  for (BrokerRow& row : rows) {
    const std::string_view type = row.cell(Field::kSide);
    if (!row.is_undecided()) continue;
    if (is_any(type, {"Convert"})) {
      const std::string_view asset = row.cell(Field::kSymbol);
      if (first_assets.try_emplace({row.cell(Field::kTime), row.cell({"Notes"})}, asset).first->second ==
          asset) {
        convert(row);
      } else {
        row.rewrite.skip = "part of an event";
      }
    } else if (type.ends_with("Buy") || type.ends_with("Sell")) {
      trade(row, type.ends_with("Buy") ? Side::kBuy : Side::kSell);
    }
  }
}

}  // namespace deltamatch
