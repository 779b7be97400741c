#include "tests/support/random_rows.hpp"

namespace deltamatch::test {
namespace {

std::optional<Decimal> number(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(Decimal(text));
}

template <class Enum>
Enum named(const std::string& word) {
  Enum value{};
  while (to_string(value) != word) value = static_cast<Enum>(static_cast<int>(value) + 1);
  return value;
}

}  // namespace

Trade to_trade(const TextRow& row) {
  Trade trade{.action = named<Action>(row.action),
              .id = row.id,
              .ref = row.ref,
              .account = row.account,
              .symbol = row.symbol,
              .currency = row.currency,
              .side = named<Side>(row.side),
              .quantity = number(row.quantity),
              .price = number(row.price),
              .fee = number(row.fee),
              .multiplier = number(row.multiplier),
              .effect = named<Effect>(row.effect),
              .lot = row.lot,
              .order = row.order,
              .attributes = {{"note", row.note}}};
  if (row.hour) trade.time = kFirstDay + std::chrono::hours(*row.hour);
  if (row.day) trade.trade_date = kFirstDay + std::chrono::days(*row.day);
  if (const std::size_t colon = row.ratio.find(':'); colon != std::string::npos) {
    trade.ratio = {Decimal(row.ratio.substr(0, colon)), Decimal(row.ratio.substr(colon + 1))};
  }
  return trade;
}

std::vector<Trade> to_trades(std::span<const TextRow> rows) {
  std::vector<Trade> trades;
  for (const TextRow& row : rows) trades.push_back(to_trade(row));
  return trades;
}

std::string to_csv(std::span<const TextRow> rows) {
  std::string csv =
      "action,id,ref,time,trade_date,account,symbol,currency,side,quantity,price,fee,multiplier,effect,lot,"
      "order,ratio,note\n";
  for (const TextRow& row : rows) {
    const Trade trade = to_trade(row);
    for (const std::string& cell : {row.action, row.id, row.ref, trade.time ? to_string(*trade.time) : "",
                                    trade.trade_date ? to_string(*trade.trade_date) : "", row.account,
                                    row.symbol, row.currency, row.side, row.quantity, row.price, row.fee,
                                    row.multiplier, row.effect, row.lot, row.order, row.ratio}) {
      csv += cell + ',';
    }
    csv += row.note + '\n';
  }
  return csv;
}

RandomRows::RandomRows(std::uint32_t seed)
    : random_(seed), books_(1 + below(3)), id_reuse_(below(3) * below(30)) {
  settings.method = static_cast<Method>(seed % 5);
  settings.account_methods["B"] = static_cast<Method>(below(5));
}

std::string RandomRows::pick(std::initializer_list<const char*> choices) {
  return choices.begin()[below(static_cast<int>(choices.size()))];
}

/// In the form that the engine prints, and now and then with too many places for its short arithmetic.
std::string RandomRows::figure(int most, bool may_be_negative) {
  std::string text = std::to_string(1 + below(most));
  if (chance(40)) {
    text += '.';
    for (int places = chance(85) ? below(3) : below(18); places > 0; --places)
      text += static_cast<char>('0' + below(10));
    text += static_cast<char>('1' + below(9));
  }
  return may_be_negative && chance(8) ? '-' + text : text;
}

std::string RandomRows::fresh_id() {
  return 't' + std::to_string(chance(id_reuse_) ? below(3) : ++ids_);
}

TextRow RandomRows::trade() {
  TextRow row;
  hour_ += below(3);
  row.id = 't' + std::to_string(++ids_);
  row.hour = hour_;
  row.account = std::string(1, static_cast<char>('A' + below(books_)));
  row.symbol = books_ > 1 && chance(30) ? "FUT" : "STK";
  row.currency = row.account == "C" ? pick({"USD", "EUR"}) : "";
  row.multiplier = row.symbol == "FUT" ? "12.5" : "";
  row.side = pick({"buy", "sell"});
  row.quantity = figure(9, false);
  row.price = figure(6, true);
  row.fee = chance(70) ? figure(3, true) : "";
  row.effect = chance(80) ? "" : pick({"open", "close"});
  row.order = pick({"", "o1", "o2"});
  row.note = pick({"", "", "n1", "n2"});
  return row;
}

TextRow RandomRows::odd_trade() {
  TextRow row = trade();
  row.id = fresh_id();
  if (chance(15)) row.hour = hour_ - below(40);
  if (chance(10)) row.day = hour_ / 24 + below(2);
  if (chance(4)) row.multiplier = pick({"", "2"});
  if (chance(2)) row.currency = pick({"", "USD"});
  if (chance(8) && row.effect != "open") row.lot = 't' + std::to_string(std::max(0, ids_ - below(8)));
  return row;
}

TextRow RandomRows::edit() {
  const TextRow like = trade();
  const TextRow& earlier = sent_[sent_.size() - 1 -
                                 static_cast<std::size_t>(below(
                                     std::min(chance(70) ? 12 : 1000, static_cast<int>(sent_.size()))))];
  TextRow row;
  row.action = chance(30) ? "cancel" : "amend";
  // Some edits come before the row that they name.
  const std::string target = chance(15) ? 't' + std::to_string(ids_ + 1 + below(4)) : earlier.id;
  row.id = chance(70) ? fresh_id() : target;
  if (row.id != target) row.ref = target;
  const TextRow& hints = chance(70) ? earlier : like;
  if (chance(25)) row.account = hints.account;
  if (chance(15)) row.symbol = hints.symbol;
  if (chance(15) && hints.hour) row.day = *hints.hour / 24;
  if (chance(15)) row.order = hints.order;
  if (row.action == "cancel") return row;
  if (chance(15)) row.hour = hour_ - below(30);
  for (const auto field : {&TextRow::side, &TextRow::quantity, &TextRow::price, &TextRow::fee,
                           &TextRow::effect, &TextRow::note}) {
    if (chance(25)) row.*field = like.*field;
  }
  if (chance(3)) row.multiplier = "3";
  if (earlier.action == "split") row.ratio = pick({"2:1", "1:2"});
  return row;
}

TextRow RandomRows::corporate_action() {
  const TextRow like = trade();
  TextRow row;
  // A few splits only, to stay clear of the limits on a book, which the model does not know.
  row.action = chance(50) && ++splits_ < 8 ? "split" : "expire";
  row.id = fresh_id();
  row.hour = hour_ - below(2) * below(20);
  row.account = chance(50) ? like.account : "";
  row.symbol = like.symbol;
  if (row.action == "split") {
    row.ratio = pick({"2:1", "3:1", "1:3", "3:2", "1:7"});
    return row;
  }
  if (chance(60)) row.quantity = like.quantity;
  if (chance(50)) row.price = like.price;
  if (chance(50) && !row.account.empty()) row.fee = like.fee;
  return row;
}

TextRow RandomRows::resend() {
  TextRow row = sent_[static_cast<std::size_t>(below(static_cast<int>(sent_.size())))];
  if (row.action == "split" && ++splits_ >= 8) return odd_trade();
  if (row.action == "new" && chance(30)) row.fee = chance(70) ? figure(3, false) : "";
  if (row.action == "new" && chance(10)) row.quantity = figure(9, false);
  return row;
}

std::vector<TextRow> RandomRows::take(std::size_t count) {
  std::vector<TextRow> rows;
  while (rows.size() < count) {
    const int kind = sent_.empty() ? 0 : below(100);
    if (kind < 62) {
      rows.push_back(odd_trade());
    } else if (kind < 85) {
      rows.push_back(edit());
    } else {
      rows.push_back(kind < 96 ? resend() : corporate_action());
    }
    sent_.push_back(rows.back());
  }
  return rows;
}

std::vector<TextRow> RandomRows::take_trades(std::size_t count) {
  std::vector<TextRow> rows;
  while (rows.size() < count) rows.push_back(trade());
  return rows;
}

}  // namespace deltamatch::test
