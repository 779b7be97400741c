#include <algorithm>
#include <list>
#include <set>

#include "tests/support/fraction.hpp"
#include "tests/support/model.hpp"
#include "tests/support/table_lines.hpp"

namespace deltamatch::test {
namespace {

struct Leg {
  const Booked* trade;
  Fraction quantity, price, fee, multiplier, original;
  bool fee_known;
  bool closing = false;

  [[nodiscard]] const std::string& side() const { return trade->now.side; }
};

Fraction take_fee_share(Leg& leg, const Fraction& quantity) {
  Fraction share = quantity == leg.quantity ? leg.fee : half_even(leg.fee * quantity / leg.quantity, 10);
  leg.fee -= share;
  leg.quantity -= quantity;
  return share;
}

class ModelBook {
 public:
  ModelBook(std::string name, Method method, Tables& tables)
      : name_(std::move(name)), method_(method), tables_(tables) {}

  void take(const Booked& trade) {
    const TextRow& row = trade.now;
    Leg leg{&trade,
            fraction(row.quantity),
            fraction(row.price),
            fraction(row.fee),
            fraction(row.multiplier),
            fraction(row.quantity),
            !row.fee.empty()};
    if (row.action == "split") return split(row.ratio, date_of(row));
    if (row.action == "expire") return expire(leg);
    if (row.effect != "open") close(leg, row.side == "buy" ? "sell" : "buy");
    if (leg.quantity == 0) return;
    leg.closing = row.effect == "close";
    Leg* pool = method_ == Method::kAverage && !leg.closing ? next_lot(row.side, "") : nullptr;
    if (pool == nullptr) return rows_.push_back(leg);
    const Fraction worth =
        pool->quantity * pool->price * pool->multiplier + leg.quantity * leg.price * leg.multiplier;
    pool->quantity += leg.quantity;
    pool->original += leg.quantity;
    pool->price = half_even(worth / pool->quantity / pool->multiplier, 18);
    pool->fee += leg.fee;
    pool->fee_known = pool->fee_known || leg.fee_known;
  }

  void print() const {
    Fraction quantity;
    Fraction cost;
    Fraction closes;
    int lots = 0;
    for (const Leg& leg : rows_) {
      const TextRow& row = leg.trade->now;
      tables_.unmatched.push_back(
          line({name_, std::to_string(leg.trade->seq), row.id, std::to_string(row.hour.value_or(0)),
                std::to_string(date_of(row)), row.side, text_of(leg.quantity), text_of(leg.price),
                leg.fee_known ? text_of(leg.fee) : "", row.multiplier, leg.closing ? "close" : "open",
                row.lot, row.order, text_of(leg.original), row.note}));
      const Fraction held = row.side == "buy" ? leg.quantity : Fraction(-leg.quantity);
      (leg.closing ? closes : quantity) += held;
      if (leg.closing) continue;
      cost += half_even(held * leg.price * leg.multiplier, 10);
      ++lots;
    }
    tables_.positions.push_back(line({name_, text_of(quantity), text_of(cost), std::to_string(lots),
                                      text_of(realized_), text_of(closes)}));
  }

 private:
  Leg* next_lot(const std::string& side, const std::string& named) {
    Leg* best = nullptr;
    for (Leg& lot : rows_) {
      if (lot.closing || lot.side() != side || (!named.empty() && lot.trade->now.id != named)) continue;
      if (best == nullptr || (named.empty() && goes_before(lot, *best))) best = &lot;
    }
    return best;
  }

  [[nodiscard]] bool goes_before(const Leg& newer, const Leg& older) const {
    const int gain = cmp(older.price, newer.price) * (newer.side() == "buy" ? 1 : -1);
    return method_ == Method::kLifo || (method_ == Method::kHifo && gain < 0) ||
           (method_ == Method::kLofo && gain > 0);
  }

  void close(Leg& leg, const std::string& side) {
    while (leg.quantity > 0) {
      Leg* lot = next_lot(side, leg.trade->now.lot);
      if (lot == nullptr) return;
      const Fraction quantity = std::min(lot->quantity, leg.quantity);
      const Fraction fees = take_fee_share(*lot, quantity) + take_fee_share(leg, quantity);
      const Fraction& multiplier = leg.trade->now.action == "expire" ? lot->multiplier : leg.multiplier;
      const Fraction gain = quantity * (leg.price * multiplier - lot->price * lot->multiplier);
      const Fraction pnl = half_even(gain * (side == "buy" ? 1 : -1) - fees, 10);
      realized_ += pnl;
      tables_.matches.push_back(
          line({name_, side == "buy" ? "long" : "short", text_of(quantity), lot->trade->now.id,
                leg.trade->now.id, text_of(lot->price), text_of(leg.price), text_of(fees), text_of(pnl)}));
      rows_.remove_if([](const Leg& row) { return row.quantity == 0; });
    }
  }

  [[nodiscard]] Fraction total(const std::string& side, bool closing) const {
    Fraction sum;
    for (const Leg& row : rows_) {
      if (row.side() == side && row.closing == closing) sum += row.quantity;
    }
    return sum;
  }

  void expire(Leg leg) {
    const auto expiring = [limit = leg.quantity, this](const char* side) {
      return limit == 0 ? total(side, false) : std::min(limit, total(side, false));
    };
    leg.quantity = expiring("buy") + expiring("sell");
    for (const char* side : {"buy", "sell"}) {
      Leg part = leg;
      part.quantity = expiring(side);
      if (part.quantity == 0) continue;
      part.fee = take_fee_share(leg, part.quantity);
      close(part, side);
    }
  }

  void split(const std::string& text, int date) {
    const Fraction ratio =
        fraction(text.substr(0, text.find(':'))) / fraction(text.substr(text.find(':') + 1));
    if (!splits_.emplace(date, ratio).second) return;
    for (const auto& [side, closing] :
         {std::pair("buy", false), {"buy", true}, {"sell", false}, {"sell", true}}) {
      Fraction left = half_even(total(side, closing) * ratio, 18);
      std::vector<Leg*> alike;
      for (Leg& row : rows_) {
        if (row.side() == side && row.closing == closing) alike.push_back(&row);
      }
      for (Leg* row : alike) {
        const bool whole = row->original == row->quantity;
        row->quantity = std::max(row == alike.back() ? left : half_even(row->quantity * ratio, 18),
                                 fraction("0.000000000000000001"));
        left -= row->quantity;
        row->original = whole ? row->quantity : std::max(row->quantity, half_even(row->original * ratio, 18));
        row->price = half_even(row->price / ratio, 18);
      }
    }
  }

  std::string name_;
  Method method_;
  Tables& tables_;
  std::list<Leg> rows_;
  std::set<std::pair<int, Fraction>> splits_;
  Fraction realized_;
};

}  // namespace

Tables match_from_nothing(const std::vector<Booked>& trades, const Settings& settings) {
  std::vector<const Booked*> standing;
  std::map<std::string, const TextRow*> books;
  for (const Booked& trade : trades) {
    if (trade.cancelled) continue;
    standing.push_back(&trade);
    if (trade.now.action == "new") books[book_of(trade.now)] = &trade.now;
  }
  std::ranges::stable_sort(standing, {}, [](const Booked* trade) { return trade->now.hour; });
  Tables tables;
  for (const auto& [name, example] : books) {
    ModelBook book(name, settings.method_for(example->account), tables);
    for (const Booked* trade : standing) {
      const TextRow& row = trade->now;
      const bool acts_here =
          row.symbol == example->symbol && (row.account.empty() || row.account == example->account);
      if (row.action == "new" ? book_of(row) == name : acts_here) book.take(*trade);
    }
    book.print();
  }
  return tables;
}

}  // namespace deltamatch::test
