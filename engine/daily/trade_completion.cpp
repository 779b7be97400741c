#include "engine/daily/trade_completion.hpp"

#include "engine/rows/remarks.hpp"

namespace deltamatch {
namespace {

std::vector<KeyId> books_of(std::string_view account, std::string_view symbol, Ledger& ledger) {
  const KeyId holding = ledger.daily.keys.intern({account, symbol, ""});
  ledger.terms.cover_new_keys();
  return ledger.terms.traded_in(holding);
}

bool has_older_spelling(const TradeView& trade, const EarlierReading& earlier, Ledger& ledger) {
  return earlier.keeps_spelling && !earlier.symbol.empty() &&
         books_of(trade.account, trade.symbol, ledger).empty() &&
         std::ranges::any_of(books_of(trade.account, earlier.symbol, ledger), [&](KeyId key) {
           return (ledger.terms.past(key) & BookTerms::kFromFormat1) != 0;
         });
}

void settle_currency(TradeView& trade, const Remarks& remarks, Ledger& ledger) {
  if (!trade.currency.empty() && !remarks.currency_implied) return;
  const std::vector<KeyId> books = books_of(trade.account, trade.symbol, ledger);
  if (books.size() != 1) return;
  const unsigned past = ledger.terms.past(books.front());
  const std::string_view held = ledger.daily.keys[books.front()].currency;
  const bool follows_book = trade.currency.empty() ? (past & BookTerms::kCurrencyImplied) != 0
                                                   : held.empty() && (!remarks.among_currencies ||
                                                                      (past & BookTerms::kFromFormat1) != 0);
  if (follows_book) trade.currency = held;
}

/// The side of the trade that stands under this id, in this holding.
Side side_of(std::string_view id, const TradeView& holding, Ledger& ledger) {
  Side side = Side::kNone;
  ledger.ids.find(id, {holding, kAccount | kSymbol}, [&](Slot trade) {
    const auto [state, cancelled] = ledger.lineages.standing(trade);
    if (!cancelled) side = ledger.daily[state].side;
    return cancelled;
  });
  return side;
}

void settle_lot(TradeView& trade, Ledger& ledger) {
  const Side opened = side_of(trade.lot, trade, ledger);
  if ((opened != Side::kNone && opened != trade.side) || side_of(trade.id, trade, ledger) != Side::kNone)
    return;
  trade.id = std::exchange(trade.lot, {});
  trade.effect = Effect::kOpen;
}

}  // namespace

std::optional<LooseRow> completed_trade(const Row& row, Ledger& ledger) {
  if (!row.extended && !ledger.terms.mixes_currencies(row.key)) return std::nullopt;
  const TradeView given = unpack(row, ledger.daily.keys[row.key]);
  if (given.remarks.empty() && !ledger.terms.mixes_currencies(row.key)) return std::nullopt;
  TradeView whole = given;
  Remarks remarks = Remarks::unpack(given.remarks);
  std::string assumption;
  std::string packed;
  if (has_older_spelling(given, remarks.earlier, ledger)) {
    whole.symbol = remarks.earlier.symbol;
    remarks.assumption = assumption =
        "joined the book that an older version made under a shorter symbol: if that holds another "
        "instrument, amend this trade (symbol=" +
        std::string(given.symbol) + ')';
    whole.remarks = packed = remarks.pack();
  }
  settle_currency(whole, remarks, ledger);
  if (remarks.may_open_lot && !whole.lot.empty()) settle_lot(whole, ledger);
  return whole == given ? std::nullopt : std::optional<LooseRow>(std::in_place, whole, row, ledger);
}

}  // namespace deltamatch
