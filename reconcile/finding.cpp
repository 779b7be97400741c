#include "reconcile/finding.hpp"

#include "reconcile/passes.hpp"
#include "values/ratio_text.hpp"

namespace deltamatch {
namespace {

/// An edit must spell its trade's book as our side does, which is not known where an alias leads to the name.
std::string own_spelling(std::string_view name, const Rules::Aliases& aliases) {
  return std::ranges::any_of(aliases, [&](const auto& alias) { return alias.second == name; })
             ? ""
             : std::string(name);
}

}  // namespace

Finding::Finding(const Outcome& outcome) : found(break_of(outcome)), is_loose(outcome.is_loose()) {
  if (outcome.ours.size() == 1) rows[0] = *outcome.ours.front();
  if (!outcome.theirs.empty()) rows[1] = sum_of(outcome.theirs);
}

Trade cancel_of(std::string_view id, const BookKey& book, Date date, const Rules& rules) {
  return {.action = Action::kCancel,
          .ref = std::string(id),
          .trade_date = rules.has_date ? std::optional(date) : std::nullopt,
          .account = own_spelling(book.account, rules.accounts),
          .symbol = own_spelling(book.symbol, rules.symbols)};
}

Trade cancel_of(const Fill& ours, const Rules& rules) {
  return cancel_of(ours.id, *ours.book, date_from(ours.date), rules);
}

Trade amendment_to(const Fill& ours, const Fill& theirs, const Rules& rules) {
  Trade edit = cancel_of(ours, rules);
  edit.action = Action::kAmend;
  const unsigned differs = differences(ours, theirs, rules);
  const auto has = [&](Break::Field field) { return (differs & bit_of(field)) != 0; };
  using enum Break::Field;
  if (has(kAccount)) edit.account = theirs.book->account;
  if (ours.book->symbol != theirs.book->symbol) edit.symbol = theirs.book->symbol;
  if (has(kCurrency)) edit.currency = theirs.book->currency;
  if (has(kSide)) edit.side = theirs.side;
  if (has(kTradeDate)) {
    edit.trade_date = date_from(theirs.date);
    edit.time = time_from(ours.time) + std::chrono::days(theirs.date - ours.date);
  }
  if (has(kTime)) edit.time = time_from(theirs.time);
  if (has(kQuantity)) edit.quantity = theirs.quantity;
  if (has(kPrice)) edit.price = theirs.price;
  if (has(kFee)) edit.fee = theirs.fee;
  if (has(kMultiplier) || (ours.book->symbol != theirs.book->symbol && theirs.multiplier != ours.multiplier &&
                           theirs.states_multiplier))
    edit.multiplier = theirs.multiplier;
  return edit;
}

Trade trade_like(const Fill& theirs) {
  return {.id = std::string(theirs.id),
          .time = time_from(theirs.time),
          .trade_date = date_from(theirs.date),
          .account = std::string(theirs.book->account),
          .symbol = std::string(theirs.book->symbol),
          .currency = std::string(theirs.book->currency),
          .side = theirs.side,
          .quantity = theirs.quantity,
          .price = theirs.price,
          .fee = theirs.has_fee ? std::optional(theirs.fee) : std::nullopt,
          .multiplier = theirs.multiplier != 1 ? std::optional(theirs.multiplier) : std::nullopt,
          .order = std::string(theirs.order)};
}

std::vector<Trade> rows_to_accept(const Finding& finding, const Rules& rules) {
  if (!finding.found.fixes.empty()) return finding.found.fixes;
  const auto& [ours, theirs] = finding.rows;
  if (finding.found.action != Action::kNew || finding.found.ours.rows.size() > 1) return finding.to_agree;
  if (ours && theirs) return {amendment_to(*ours, *theirs, rules)};
  if (ours) return {cancel_of(*ours, rules)};
  return theirs ? std::vector{trade_like(*theirs)} : std::vector<Trade>();
}

std::array<std::string, kFixColumns.size()> fix_cells(const Trade& fix) {
  const auto figure = [](const std::optional<Decimal>& value) { return value ? value->to_string() : ""; };
  const auto term = [&](const char* name) {
    return fix.attributes.contains(name) ? fix.attributes.at(name) : "";
  };
  return {std::string(to_string(fix.action)),
          fix.id,
          fix.ref,
          fix.time ? to_string(*fix.time) : "",
          fix.trade_date ? to_string(*fix.trade_date) : "",
          fix.account,
          fix.symbol,
          fix.currency,
          std::string(to_string(fix.side)),
          figure(fix.quantity),
          figure(fix.price),
          figure(fix.fee),
          figure(fix.multiplier),
          fix.order,
          ratio_text(fix.ratio),
          term("underlying"),
          term("right"),
          term("strike")};
}

void give_cause(Break& found, Break::Cause cause, std::vector<Trade> fixes) {
  found.cause = cause;
  found.fix.clear();
  for (const Trade& fix : fixes) {
    const auto cells = fix_cells(fix);
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (!cells[at].empty())
        found.fix.append(found.fix.empty() ? ""
                         : at == 0         ? "; "
                                           : ", ")
            .append(kFixColumns[at])
            .append("=")
            .append(cells[at]);
    }
  }
  found.fixes = std::move(fixes);
}

}  // namespace deltamatch
