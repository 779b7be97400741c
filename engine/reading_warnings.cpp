#include "engine/reading_warnings.hpp"

#include <absl/container/btree_map.h>
#include <absl/strings/ascii.h>

#include "engine/queries.hpp"
#include "engine/rows/amount_check.hpp"
#include "engine/rows/instrument_names.hpp"
#include "engine/rows/option_symbol.hpp"
#include "values/rounded_number.hpp"

namespace deltamatch {
namespace {

/// As `XYZ 03/20/2026 50.00 C`, `XYZ Mar 20 2026 50 Call` or `.XYZ260320C50`. An ISIN may have a C between
/// digits too.
bool looks_like_option(std::string_view symbol) {
  // An option on a future, as `./ESM6 P5000`, may be priced by the contract.
  if (symbol.starts_with("./")) return false;
  const bool may_be_code = symbol.size() <= 12 && std::ranges::all_of(symbol, absl::ascii_isalnum);
  if (may_be_code || std::ranges::count_if(symbol, absl::ascii_isdigit) < 5 || OptionSymbol::parse(symbol))
    return false;
  std::string packed = absl::AsciiStrToUpper(std::string(symbol));
  std::erase(packed, ' ');
  packed.erase(packed.find_last_not_of("0123456789.") + 1);
  return std::ranges::any_of(std::array<std::string_view, 4>{"C", "P", "CALL", "PUT"},
                             [&](std::string_view right) {
                               return packed.size() > right.size() && packed.ends_with(right) &&
                                      absl::ascii_isdigit(packed[packed.size() - right.size() - 1]);
                             });
}

/// As `ETHBTC`.
bool looks_like_pair(std::string_view symbol) {
  return symbol.size() >= 6 && std::ranges::all_of(symbol, absl::ascii_isupper) &&
         (symbol.ends_with("BTC") || symbol.ends_with("BNB"));
}

std::string currency_outline(std::string_view currency) {
  return currency == "GBX" ? "gbp" : outline_of(currency);
}

class ReadingWarnings {
 public:
  ReadingWarnings(const Core& core, const Filter& filter)
      : core_(core), daily_(core.daily()), terms_(core.ledger().terms), filter_(filter) {}

  std::vector<Warning> find() {
    for (const KeyId key : terms_.books_with(BookTerms::kMayWarn | BookTerms::kCarried)) {
      if (const Book* book = core_.delta().book(key)) check_rows(book->rows());
    }
    absl::flat_hash_map<std::string, std::vector<KeyId>> by_outline;
    for (const KeyId scope : daily_.keys.symbols()) {
      check_symbol(scope);
      by_outline[outline_of(daily_.keys[scope].symbol)].push_back(scope);
    }
    for (const auto& [outline, scopes] : by_outline) {
      if (scopes.size() > 1) check_spellings(scopes, &BookKey::symbol);
    }
    check_currencies();
    check_accounts();
    std::vector<Warning> all;
    for (auto& [place, warning] : found_) all.push_back(std::move(warning));
    return all;
  }

 private:
  void check_rows(std::span<const Slot> rows) {
    std::vector<TradeView> lots;
    std::vector<Slot> fills;
    daily_.look_at_first(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      ask_ahead<2>(at, rows.size(), [&](std::size_t later) { daily_.prefetch_leg(rows[later]); });
      const Slot slot = rows[at];
      const Row row = daily_[slot];
      if (row.action != Action::kNew || row.time > core_.playback.until().value_or(row.time)) continue;
      if (!row.extended) {
        fills.push_back(slot);
        continue;
      }
      const TradeView trade = daily_.view(slot);
      const Remarks remarks = Remarks::unpack(trade.remarks);
      if (!remarks.assumption.empty()) add(slot, Warning::Kind::kAssumed, std::string(remarks.assumption));
      if (const AmountCheck check(trade, trade.multiplier.value_or(1), remarks.amount);
          remarks.amount.size && !check.fits())
        add(slot, Warning::Kind::kAmountMismatch,
            "does not come to its own amount, and is booked as written (" + check.describe() + ')');
      trade.original_quantity ? lots.push_back(trade) : fills.push_back(slot);
    }
    if (!lots.empty()) check_counted_twice(lots, fills);
  }

  /// A report stands for all fills up to its last lot. A lot that was only carried in may well be older than
  /// the book's own.
  void check_counted_twice(std::span<const TradeView> lots, std::span<const Slot> fills) {
    std::optional<Date> reported_until;
    absl::btree_set<std::tuple<std::optional<Date>, Side, std::optional<Decimal>>> carried;
    absl::btree_set<std::pair<Side, std::optional<Decimal>>> reported;
    for (const TradeView& lot : lots) {
      if (Remarks::unpack(lot.remarks).is_reported_lot) {
        reported_until = std::max(reported_until, lot.trade_date);
        reported.emplace(lot.side, lot.quantity);
      }
      carried.emplace(lot.trade_date, lot.side, lot.price);
    }
    const auto twice = std::ranges::find_if(fills, [&](Slot slot) {
      const Row fill = daily_[slot];
      const Date date = date_from(fill.date);
      return date <= reported_until || (date <= std::get<0>(*carried.rbegin()) &&
                                        carried.contains({date, fill.side, fill.figures().price}));
    });
    if (twice == fills.end()) {
      if (reported.empty()) return;
      // Older readers took a report's own day and prices for those of trades.
      for (const Slot slot : fills) {
        if (const TradeView fill = daily_.view(slot);
            fill.from_format_1 && reported.contains({fill.side, fill.quantity}))
          add(slot, Warning::Kind::kAssumed,
              "is the size of an opening lot, so an older version may have booked it from the same report: "
              "if so, cancel it");
      }
      return;
    }
    add(*twice, Warning::Kind::kAssumed,
        "is no later than opening lots that were loaded for its book, so it may be counted twice: keep "
        "either the lots or the fills that made them");
  }

  void check_symbol(KeyId scope) {
    const std::string_view symbol = daily_.keys[scope].symbol;
    const auto future = FutureSymbol::parse(symbol);
    const auto pair = CoinPair::parse(symbol);
    if (future && future->multiplier != Decimal(1) && !core_.settings().multiplier_for(symbol)) {
      add(first_trade(scope, [&](KeyId key) { return terms_[key].multiplier == 1; }), Warning::Kind::kAssumed,
          "looks like a future, and has a multiplier of 1: give its own in --instruments" +
              (future->multiplier ? " (usually " + future->multiplier->to_string() + ')' : ""));
    }
    if (looks_like_option(symbol) && !core_.settings().multiplier_for(symbol)) {
      add(first_trade(scope, [&](KeyId key) { return terms_[key].multiplier == 1; }), Warning::Kind::kAssumed,
          "looks like an option, and has a multiplier of 1: give its own in --instruments (usually 100)");
    }
    if (looks_like_pair(symbol)) {
      add(first_trade(scope, [&](KeyId key) { return daily_.keys[key].currency.empty(); }),
          Warning::Kind::kAssumed,
          "looks like a pair of coins, and moves neither one's book: set pairs = true in a --profile");
    }
    if (pair && is_quote_coin(pair->quote))
      warn_of_coin(first_trade(scope, [](KeyId /*key*/) { return true; }));
  }

  void warn_of_coin(std::optional<Slot> trade) {
    add(trade, Warning::Kind::kAssumed,
        "is priced in a coin, whose own book it does not move: give each row's worth in a column such as "
        "`Value (USD)`");
  }

  void check_accounts() {
    absl::flat_hash_set<std::string_view> warned;
    for (KeyId key = 0; key < daily_.keys.size(); ++key) {
      const std::string_view account = daily_.keys[key].account;
      if (!is_rounded_number(account) || warned.contains(account)) continue;
      const std::optional<Slot> trade = first_trade(key, [](KeyId /*key*/) { return true; });
      if (trade) warned.insert(account);
      add(trade, Warning::Kind::kAssumed,
          "has an account whose number was rounded, so it may stand for several: export accounts as text");
    }
  }

  void check_currencies() {
    absl::flat_hash_set<std::string> outlines;
    bool has_doubt = false;
    for (const std::string_view currency : daily_.keys.currencies())
      has_doubt = !outlines.insert(currency_outline(currency)).second || is_quote_coin(currency) || has_doubt;
    if (!has_doubt) return;
    for (const KeyId scope : daily_.keys.symbols()) {
      absl::btree_map<std::string, std::vector<KeyId>> by_outline;
      daily_.keys.for_each_in(
          scope, [&](KeyId key) { by_outline[currency_outline(daily_.keys[key].currency)].push_back(key); });
      for (const auto& [outline, books] : by_outline) check_spellings(books, &BookKey::currency);
      warn_of_coin(first_trade(scope, [&](KeyId key) { return is_quote_coin(daily_.keys[key].currency); }));
    }
  }

  /// One warning, on the first trade of the spelling that came second.
  void check_spellings(std::span<const KeyId> keys, std::string_view BookKey::*part) {
    absl::btree_map<std::string_view, Slot> firsts;
    for (const KeyId scope : keys) {
      const std::string_view spelling = daily_.keys[scope].*part;
      if (const auto trade =
              first_trade(scope, [&](KeyId key) { return daily_.keys[key].*part == spelling; })) {
        Slot& known = firsts.try_emplace(spelling, *trade).first->second;
        if (daily_[*trade].seq < daily_[known].seq) known = *trade;
      }
    }
    if (firsts.size() < 2) return;
    std::vector<Slot> trades;
    std::string spellings;
    for (const auto& [spelling, trade] : firsts) {
      trades.push_back(trade);
      spellings += (spellings.empty() ? "" : ", ") + in_quotes(spelling);
    }
    std::ranges::sort(trades, {}, [&](Slot trade) { return daily_[trade].seq; });
    add(trades[1], Warning::Kind::kLookAlike,
        std::string(part == &BookKey::symbol ? "has a symbol" : "has a currency") +
            " that looks like another, and the two do not match: amend one if they are the same (" +
            spellings + ')');
  }

  /// Of those in memory, in the wanted books of a scope.
  [[nodiscard]] std::optional<Slot> first_trade(KeyId scope, absl::FunctionRef<bool(KeyId)> is_wanted) const {
    std::optional<Slot> first;
    const auto look_in = [&](KeyId key) {
      const Book* book = core_.delta().book(key);
      if (book == nullptr || !book->has_trades || !is_wanted(key)) return;
      std::vector<Lot> lots;
      if (book->opened_at()) book->append_lots(daily_, lots);
      const auto rows = book->rows();
      const auto own =
          std::ranges::find_if(rows, [&](Slot slot) { return daily_[slot].action == Action::kNew; });
      if (lots.empty() && own == rows.end()) return;
      const Slot trade = lots.empty() ? *own : lots.front().slot;
      if (!first || daily_[trade].seq < daily_[*first].seq) first = trade;
    };
    daily_.keys.all_accounts(scope) == scope ? daily_.keys.for_each_in(scope, look_in) : look_in(scope);
    return first;
  }

  void add(std::optional<Slot> trade, Warning::Kind kind, const std::string& message) {
    if (!trade) return;
    const Row row = daily_[*trade];
    const BookKey key = daily_.keys[row.key];
    if (!selects(filter_.account, key.account) || !selects(filter_.symbol, key.symbol)) return;
    found_.emplace(
        std::pair(row.place(), message),
        Warning{kind, std::string(row.id()), std::string(key.account), std::string(key.symbol),
                daily_.sources[row.source], row.line, message, message.substr(0, message.find(" ("))});
  }

  const Core& core_;
  const DailyTable& daily_;
  const BookTerms& terms_;
  const Filter& filter_;
  absl::btree_map<std::pair<Place, std::string>, Warning> found_;
};

}  // namespace

std::vector<Warning> reading_warnings(const Core& core, const Filter& filter) {
  return ReadingWarnings(core, filter).find();
}

std::vector<KeyId> doubted_books(const Core& core) {
  std::vector<KeyId> books = core.ledger().terms.books_with(BookTerms::kMayWarn | BookTerms::kCarried);
  std::erase_if(books, [&](KeyId key) { return core.delta().book(key) == nullptr; });
  return books;
}

}  // namespace deltamatch
