#include "reconcile/breaks.hpp"

#include <algorithm>
#include <map>

namespace deltamatch {
namespace {

void join(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ";").append(item);
}

}  // namespace

Finding::Finding(const Outcome& outcome) {
  const Fill& lead = *(outcome.ours.empty() ? outcome.theirs : outcome.ours).front();
  const Fill& other = outcome.theirs.empty() ? lead : *outcome.theirs.front();
  date = lead.date;
  first = lead.place();
  auto cell = cells.begin();
  *cell++ = outcome.differs != 0     ? "mismatch"
            : outcome.ours.empty()   ? "only_theirs"
            : outcome.theirs.empty() ? "only_ours"
                                     : kPassNames[static_cast<std::size_t>(outcome.pass)];
  for (std::size_t field = 0; field < kComparedFields.size(); ++field) {
    if ((outcome.differs >> field & 1) != 0) join(*cell, kComparedFields[field]);
  }
  // Where one side lacks a column, the other's says more.
  *++cell = (lead.book->account == "default" ? other : lead).book->account;
  *++cell = lead.book->symbol;
  *++cell = (lead.book->currency.empty() ? other : lead).book->currency;
  *++cell = to_string(lead.side);
  *++cell = to_string(Date(std::chrono::days(date)));
  std::array<Fill, 2> sums;
  for (const auto& [fills, seqs] : {std::pair(outcome.ours, &ours), {outcome.theirs, &theirs}}) {
    ++cell;
    for (const Fill* fill : fills) {
      join(*cell, fill->id);
      seqs->push_back(fill->seq);
    }
    if (fills.empty()) continue;
    const Fill& sum = sums[static_cast<std::size_t>(seqs == &theirs)] = sum_of(fills).value();
    const auto figures = cells.begin() + kFirstFigure + (seqs == &theirs ? 3 : 0);
    figures[0] = sum.quantity.to_string();
    figures[1] = sum.price.to_string();
    figures[2] = sum.has_fee ? sum.fee.to_string() : "";
  }
  if (outcome.is_break()) return;
  const auto& [our, their] = sums;
  quantity_difference = their.quantity - our.quantity;
  price_difference = their.price - our.price;
  if (our.has_fee && their.has_fee) fee_difference = their.fee - our.fee;
  const Quote gap{price_difference, our.multiplier == 1 ? their.multiplier : our.multiplier};
  if (price_difference != 0 && worth_is_in_range(our.quantity, gap))
    cash_difference = cost(our.quantity, gap);
}

std::vector<BreakChange> changes_between(const std::vector<Finding>& before,
                                         const std::vector<Finding>& after) {
  std::map<Seq, BreakChange> by_seq;
  for (const Finding& one : before) by_seq[one.seq()].before = one;
  for (const Finding& one : after) by_seq[one.seq()].after = one;
  std::vector<BreakChange> changes;
  for (auto& [seq, change] : by_seq) {
    if (change.before != change.after) changes.push_back(std::move(change));
  }
  return changes;
}

void sort_findings(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    const auto& cells = finding.cells;
    return std::tuple(std::tie(cells[2], cells[3], cells[4], cells[5]), finding.date, finding.ours.empty(),
                      finding.first);
  });
}

}  // namespace deltamatch
