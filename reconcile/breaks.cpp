#include "reconcile/breaks.hpp"

#include <algorithm>
#include <map>

namespace deltamatch {
namespace {

/// Returns the sum of the fills, of which there are some.
Fill fill_leg(Fills fills, Comparison::Leg& leg) {
  for (const Fill* fill : fills) {
    leg.ids.emplace_back(fill->id);
    leg.rows.push_back(fill->seq);
  }
  const Fill sum = sum_of(fills).value();
  leg.quantity = sum.quantity;
  leg.price = sum.price;
  if (sum.has_fee) leg.fee = sum.fee;
  return sum;
}

/// Returns the sums of our fills and of theirs.
std::array<Fill, 2> describe(const Outcome& outcome, Comparison& compared) {
  const Fill& lead = *(outcome.ours.empty() ? outcome.theirs : outcome.ours).front();
  const Fill& other = outcome.theirs.empty() ? lead : *outcome.theirs.front();
  // Where one side lacks a column, the other's says more.
  compared.account = (lead.book->account == "default" ? other : lead).book->account;
  compared.symbol = lead.book->symbol;
  compared.currency = (lead.book->currency.empty() ? other : lead).book->currency;
  compared.side = lead.side;
  compared.trade_date = date_from(lead.date);
  compared.time = time_from(lead.time);
  compared.seq = lead.seq;
  return {outcome.ours.empty() ? Fill() : fill_leg(outcome.ours, compared.ours),
          outcome.theirs.empty() ? Fill() : fill_leg(outcome.theirs, compared.theirs)};
}

}  // namespace

Decimal Tolerance::around(Decimal ours) const {
  return relative == 0 ? absolute : std::max(absolute, scale(abs(ours), relative, 1));
}

Break break_of(const Outcome& outcome) {
  Break found;
  describe(outcome, found);
  if (outcome.differs == 0)
    found.kind = outcome.ours.empty() ? Break::Kind::kOnlyTheirs : Break::Kind::kOnlyOurs;
  for (unsigned field = 0; outcome.differs >> field != 0; ++field) {
    if ((outcome.differs >> field & 1) != 0) found.fields.push_back(static_cast<Break::Field>(field));
  }
  return found;
}

Pair pair_of(const Outcome& outcome) {
  Pair pair;
  const auto [our, their] = describe(outcome, pair);
  pair.pass = outcome.pass;
  pair.quantity_difference = their.quantity - our.quantity;
  pair.price_difference = their.price - our.price;
  if (our.has_fee && their.has_fee) pair.fee_difference = their.fee - our.fee;
  const Quote gap{pair.price_difference, our.multiplier == 1 ? their.multiplier : our.multiplier};
  if (pair.price_difference != 0 && worth_is_in_range(our.quantity, gap))
    pair.cash_difference = cost(our.quantity, gap);
  return pair;
}

bool precedes_in_table(const Comparison& left, const Comparison& right) {
  const auto place = [](const Comparison& one) {
    return std::tuple(std::tie(one.account, one.symbol, one.currency, one.side, one.trade_date),
                      one.ours.rows.empty(), one.time, one.seq);
  };
  return place(left) < place(right);
}

std::vector<BreakChange> changes_between(const std::vector<Break>& before, const std::vector<Break>& after) {
  std::map<Seq, BreakChange> by_seq;
  for (const Break& one : before) by_seq[one.seq].before = one;
  for (const Break& one : after) by_seq[one.seq].after = one;
  std::vector<BreakChange> changes;
  for (auto& [seq, change] : by_seq) {
    if (change.before != change.after) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace deltamatch
