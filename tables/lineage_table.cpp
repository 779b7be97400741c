#include "engine/rows/schema.hpp"
#include "tables/table_parts.hpp"
#include "values/ratio_text.hpp"

namespace deltamatch {
namespace {

struct Event {
  std::string_view name;
  const Trade& row;
  const Lineage::Received* received = nullptr;
  const Match* match = nullptr;
};

/// Those of an event's columns that say what it does with a lot.
constexpr auto kTerms =
    std::to_array<std::string_view>({"to_account", "to_symbol", "to_quantity", "cost_share", "amount"});

/// `action` is that of the event, which `row` may amend. On a trade, an attribute of such a name means
/// nothing.
void write_terms(const Trade& row, Action action, RowWriter& out) {
  out.word(ratio_text(row.ratio));
  for (const std::string_view name : kTerms) {
    const auto given = row.attributes.find(std::string(name));
    const bool is_term = std::ranges::find(kEventColumns, name, &EventColumn::name)->is_of(action);
    out.text(is_term && given != row.attributes.end() ? std::string_view(given->second) : "");
  }
}

void write(const Event& event, const Lineage& lineage, RowWriter& out) {
  const auto count = [&](std::uint64_t value) { value == 0 ? out.absent() : out.count(value); };
  const Trade& row = event.row;
  out.count(lineage.first.row.seq);
  out.word(event.name);
  count(event.received != nullptr ? event.received->row.seq : 0);
  count(event.received != nullptr ? event.received->since : 0);
  out.text(event.received != nullptr ? event.received->source : "");
  count(event.received != nullptr ? event.received->line : 0);
  out.text(row.id);
  out.time(row.time);
  out.date(row.trade_date);
  for (const auto* part : {&row.account, &row.symbol, &row.currency}) out.text(*part);
  out.word(to_string(row.side));
  for (const auto* figure : {&row.quantity, &row.price, &row.fee}) out.decimal(*figure);
  event.match != nullptr ? out.decimal(event.match->pnl) : out.absent();
  const bool is_step = event.received != nullptr && &event.received->row != &row;
  out.text(is_step ? event.received->row.id : "");
  out.time(is_step ? event.received->row.time : std::nullopt);
  const Trade& terms = is_step ? event.received->row : row;
  write_terms(terms, is_edit(terms.action) ? lineage.first.row.action : terms.action, out);
  out.end_row();
}

/// The other leg of the match.
Trade counterpart(const Match& match, bool trade_opened) {
  return {.id = trade_opened ? match.close_id : match.open_id,
          .time = trade_opened ? match.close_time : match.open_time,
          .account = match.account,
          .symbol = match.symbol,
          .currency = match.currency,
          .side = (match.direction == Direction::kLong) == trade_opened ? Side::kSell : Side::kBuy,
          .quantity = match.quantity,
          .price = trade_opened ? match.close_price : match.open_price,
          .fee = match.fees};
}

void write_lineage(const Lineage& lineage, RowWriter& out, const RowDone& row_done) {
  const auto add = [&](const Event& event) {
    write(event, lineage, out);
    row_done();
  };
  const Trade& first = lineage.first.row;
  const std::string_view unbound = lineage.pending ? "pending" : "rejected";
  add({is_edit(first.action) ? unbound : to_string(first.action), first, &lineage.first});
  for (const Lineage::Received& edit : lineage.edits) add({to_string(edit.row.action), edit.row, &edit});
  for (const Lineage::Step& step : lineage.steps) {
    const std::string name(to_string(step.event.row.action));
    add({name + "_from", step.before, &step.event});
    if (step.after) add({name + "_to", *step.after, &step.event});
  }
  for (std::size_t at = 0; at < lineage.matches.size(); ++at) {
    const bool opened = lineage.opened.at(at);
    add({opened ? "closed_by" : "closes", counterpart(lineage.matches[at], opened), nullptr,
         &lineage.matches[at]});
  }
  for (const Trade& lot : lineage.lots) add({"unmatched", lot});
}

}  // namespace

Table lineage_table(const std::vector<Lineage>& lineages) {
  std::vector<std::string> columns{
      "trade",  "event",    "seq",  "version",  "file",  "line", "id",  "time",     "trade_date", "account",
      "symbol", "currency", "side", "quantity", "price", "fee",  "pnl", "event_id", "event_time", "ratio"};
  columns.insert(columns.end(), kTerms.begin(), kTerms.end());
  return to_table({std::move(columns), lineages.size(),
                   [&lineages](std::size_t part) {
                     return 1 + lineages[part].edits.size() + lineages[part].matches.size();
                   },
                   [&lineages](std::size_t part, RowWriter& out, const RowDone& row_done) {
                     write_lineage(lineages[part], out, row_done);
                   }});
}

}  // namespace deltamatch
