#include "engine/rows/option_symbol.hpp"
#include "feeds/row_decoder.hpp"

namespace deltamatch {
namespace {

/// An amendment does not say what it amends, so it takes only what could not be a trade's own attribute.
bool is_read_on(const EventColumn& column, const TradeView& row) {
  if (row.action != Action::kAmend)
    return column.is_of(row.action) && (row.action != Action::kSplit || !row.ratio);
  const bool amends_trade = row.side != Side::kNone || row.price || row.quantity || row.whole_row;
  return column.name.starts_with("to_") || column.name == "cost_share" ||
         (column.name == "amount" && !amends_trade);
}

bool needs_account(const TradeView& row, bool states_quantities) {
  return row.action == Action::kTransfer || is_delivery(row.action) || row.action == Action::kCashInLieu ||
         (is_event(row.action) && (states_quantities || row.fee.value_or(0) != 0));
}

}  // namespace

/// They become attributes under their own names, in the form that the engine reads.
void RowDecoder::read_event_columns(TradeView& trade) {
  std::map<std::string_view, std::string> given;
  for (std::uint8_t number = kFirstEventField; const EventColumn& column : kEventColumns) {
    const Field field{number++};
    if (cell(field).empty() || !is_read_on(column, trade)) continue;
    std::optional<Decimal> figure;
    if (column.figure != nullptr) read_number(cell(field), source_.decimal_mark, layout_.name(field), figure);
    if (column.figure == nullptr || figure)
      given[column.name] = figure ? figure->to_string() : std::string(cell(field));
  }
  if (is_delivery(trade.action)) add_option_terms(trade.symbol, given);
  for (auto& [name, value] : given) {
    if (name == "to_account") value = std::string(source_.account_for(value));
    if (name == "to_symbol" || name == "underlying") value = std::string(source_.symbol_for(value));
  }
  if (!source_.has_accounts && trade.account.empty() && needs_account(trade, given.contains("to_quantity")))
    trade.account = kDefaultAccount;
  std::string own;
  for (const auto& [name, value] : given) append_attribute(own, block_.attribute_column(name), value);
  if (!own.empty()) attributes_ = merge_attributes(attributes_, own);
}

void RowDecoder::add_option_terms(std::string_view symbol,
                                  std::map<std::string_view, std::string>& given) const {
  if (source_.options.premium == "realize") given.emplace("premium_rule", "realize");
  if (!source_.instruments) return;
  const Instruments::Terms terms = source_.instruments->terms_of(symbol);
  if (!terms.underlying.empty()) given.emplace("underlying", terms.underlying);
  if (!terms.right.empty()) given.emplace("right", terms.right);
  if (terms.strike) given.emplace("strike", terms.strike->to_string());
  const auto option = OptionSymbol::parse(symbol);
  const auto named = given.find("underlying");
  const std::string_view underlying = named != given.end() ? std::string_view(named->second)
                                      : option             ? option->root
                                                           : "";
  if (const auto size = source_.instruments->terms_of(source_.symbol_for(underlying)).multiplier)
    given.emplace("to_multiplier", size->to_string());
}

}  // namespace deltamatch
