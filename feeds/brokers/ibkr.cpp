#include "feeds/brokers/ibkr.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "feeds/brokers/brokers.hpp"

namespace deltamatch {
namespace ibkr {
namespace {

bool moves_lots(const BrokerRow& row) {
  return row.table() == BrokerRow::Table::kCorporateActions || row.table() == BrokerRow::Table::kTransfers;
}

/// A query may ask for the same rows at two levels of detail.
void skip_repeats(std::span<BrokerRow> rows) {
  const bool has_details = std::ranges::any_of(
      rows, [](const BrokerRow& row) { return moves_lots(row) && row.cell({"levelOfDetail"}) == "DETAIL"; });
  for (BrokerRow& row : rows) {
    const std::string_view level = moves_lots(row) ? row.cell({"levelOfDetail"}) : "";
    if (level == "LOT" || (has_details && level == "SUMMARY")) row.rewrite.skip = "another level of detail";
  }
}

/// A cancel repeats its row with the other sign.
void skip_cancelled(std::span<BrokerRow> rows) {
  for (BrokerRow& cancel : rows) {
    if (!moves_lots(cancel) || !cancel.is_undecided() || !has_code(cancel, {"Ca"})) continue;
    const auto undone = std::ranges::find_if(rows, [&](const BrokerRow& row) {
      return row.table() == cancel.table() && &row != &cancel && row.is_undecided() &&
             account_of(row) == account_of(cancel) && day_of(row) == day_of(cancel) &&
             row.cell({"symbol"}) == cancel.cell({"symbol"}) &&
             row.cell({"description"}) == cancel.cell({"description"}) &&
             quantity_of(row) == -quantity_of(cancel);
    });
    if (undone == rows.end()) {
      cancel.rewrite.reject = "undoes an event of an earlier statement: send a cancel with that event's id";
    } else {
      undone->rewrite.skip = cancel.rewrite.skip = "cancelled event";
    }
  }
}

void note_bonds_named_by_yield(std::span<BrokerRow> rows) {
  for (BrokerRow& row : rows) {
    EarlierReading earlier;
    earlier.symbol = row.cell({"Symbol with Yield"});
    earlier.keeps_spelling = true;
    if (!earlier.symbol.empty()) row.note_earlier(earlier);
  }
}

/// Older readers did not know a confirmation's header, so they went by the usual names.
void note_usual_reading(BrokerRow& row) {
  const Source& source = row.source();
  EarlierReading earlier;
  earlier.account =
      source.options.account.empty() ? kDefaultAccount : std::string_view(source.options.account);
  earlier.lacked_id = row.cell(Field::kId).empty();
  earlier.currency = source.options.currency;
  earlier.lacked_currency = !row.cell({"CurrencyPrimary"}).empty();
  if (const std::string_view when = row.cell(Field::kTime);
      row.date(when) && source.options.timezone == source.profile.defaults.timezone)
    earlier.time =
        SourceClock(source, absl::UTCTimeZone()).to_time(read_stamp(when, source.date_order, {}), when, {});
  row.note_earlier(earlier);
}

}  // namespace

bool has_code(const BrokerRow& row, Spellings codes) {
  const std::vector<std::string> given =
      absl::StrSplit(std::string(row.cell({"notes", "Notes/Codes", "Code"})), ';');
  return std::ranges::any_of(given, [&](const std::string& code) { return is_any(code, codes); });
}

}  // namespace ibkr

void rewrite_ibkr(std::span<BrokerRow> rows) {
  read_each_alone(rows);
  ibkr::skip_repeats(rows);
  ibkr::skip_cancelled(rows);
  ibkr::rewrite_options(rows);
  ibkr::rewrite_corporate_actions(rows);
  ibkr::rewrite_transfers(rows);
  ibkr::follow_renames(rows);
  ibkr::note_bonds_named_by_yield(rows);
}

void rewrite_ibkr_csv(std::span<BrokerRow> rows) {
  rewrite_ibkr(rows);
  for (BrokerRow& row : rows) {
    if (row.alone && row.is_undecided() && !row.cell({"price"}).empty()) ibkr::note_usual_reading(row);
  }
}

}  // namespace deltamatch
