#include "reconcile/break_text.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/civil_time.h>

#include "values/digits.hpp"
#include "values/words.hpp"

namespace deltamatch {
namespace {

constexpr std::array<std::string_view, 3> kKindWords{"mismatch", "only_ours", "only_theirs"};
constexpr auto kFieldWords =
    std::to_array<std::string_view>({"account", "currency", "side", "trade_date", "time", "quantity", "price",
                                     "fee", "multiplier", "terms", "cost", "lots"});
constexpr auto kCauseWords = std::to_array<std::string_view>(
    {"", "duplicate", "wrong_account", "wrong_symbol", "wrong_side", "wrong_date", "price_scale",
     "fee_in_price", "fee", "missing_fill", "missed_split", "missed_expiry", "missed_assignment"});
constexpr std::array<std::string_view, 6> kPassWords{
    "", "id", "one_to_one", "many_to_one", "many_to_many", "near_miss"};

template <class Enum>
Enum named(const auto& words, std::string_view word) {
  return static_cast<Enum>(std::ranges::find(words, word) - words.begin());
}

std::vector<std::string> items_in(const std::string& cell) {
  if (cell.empty()) return {};
  return absl::StrSplit(cell, ';');
}

}  // namespace

std::string_view to_string(Break::Kind kind) {
  return kKindWords.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Break::Field field) {
  return kFieldWords.at(static_cast<std::size_t>(field));
}

std::string_view to_string(Break::Cause cause) {
  return kCauseWords.at(static_cast<std::size_t>(cause));
}

LaterCells later_cells_of(const Break& found) {
  return {std::string(to_string(found.cause)), found.fix,
          std::string(found.action == Action::kNew ? "" : to_string(found.action)), found.note,
          found.assignee};
}

void take_later_cells(const LaterCells& cells, Break& found) {
  const auto& [cause, fix, action, note, assignee] = cells;
  found.cause = named<Break::Cause>(kCauseWords, cause);
  found.fix = fix;
  found.action = action.empty() ? Action::kNew : named<Action>(kWords<Action>, action);
  found.note = note;
  found.assignee = assignee;
}

std::string_view to_string(Pass pass) {
  return kPassWords.at(static_cast<std::size_t>(pass));
}

std::string joined_ids(const std::vector<std::string>& ids) {
  return absl::StrJoin(ids, ";");
}

BreakCells cells_of(const Comparison& compared) {
  const auto text = [](const std::optional<Decimal>& figure) { return figure ? figure->to_string() : ""; };
  const auto& [account, symbol, currency, side, date, ours, theirs, time, seq] = compared;
  return {"",
          "",
          account,
          symbol,
          currency,
          std::string(to_string(side)),
          date ? to_string(*date) : "",
          joined_ids(ours.ids),
          joined_ids(theirs.ids),
          text(ours.quantity),
          text(ours.price),
          text(ours.fee),
          text(theirs.quantity),
          text(theirs.price),
          text(theirs.fee)};
}

BreakCells cells_of(const Break& found) {
  BreakCells cells = cells_of(static_cast<const Comparison&>(found));
  cells[0] = to_string(found.kind);
  for (const Break::Field field : found.fields)
    cells[1].append(cells[1].empty() ? "" : ";").append(to_string(field));
  return cells;
}

Break break_of(const BreakCells& cells) {
  const auto& [kind, fields, account, symbol, currency, side, date, our_ids, their_ids, our_quantity,
               our_price, our_fee, their_quantity, their_price, their_fee] = cells;
  Break found;
  found.kind = named<Break::Kind>(kKindWords, kind);
  for (const std::string& field : items_in(fields))
    found.fields.push_back(named<Break::Field>(kFieldWords, field));
  found.account = account;
  found.symbol = symbol;
  found.currency = currency;
  found.side = named<Side>(kWords<Side>, side);
  if (absl::CivilDay day; absl::ParseCivilTime(date, &day))
    found.trade_date = date_from(day - absl::CivilDay());
  found.ours = {{},
                items_in(our_ids),
                Decimal::parse(our_quantity),
                Decimal::parse(our_price),
                Decimal::parse(our_fee)};
  found.theirs = {{},
                  items_in(their_ids),
                  Decimal::parse(their_quantity),
                  Decimal::parse(their_price),
                  Decimal::parse(their_fee)};
  return found;
}

}  // namespace deltamatch
