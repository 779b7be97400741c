#include "feeds/brokers/broker_row.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "feeds/row_decoder.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// A profile's own rules come before its base's.
bool meets_own_rule(const Profile& profile, const Layout& layout, const std::vector<std::string>& cells) {
  if (is_built_in_profile(profile.name)) return false;
  const Profile::Rule* inherited = profile.rules.data() + profile.rules.size() -
                                   (profile.base != nullptr ? profile.base->rules.size() : 0);
  return std::ranges::any_of(layout.rules, [&](const Layout::Rule& fitted) {
    const Profile::Rule& rule = *fitted.rule;
    bool decides = !rule.skip.empty() || !rule.reject.empty() ||
                   std::ranges::count(rule.set, Field::kAction, &Profile::Rule::Setting::field) > 0;
    for (std::size_t at = 0; at < fitted.tested.size(); ++at) {
      decides = decides && std::ranges::any_of(rule.when[at].patterns, [&](const std::string& pattern) {
                  return fnmatch(pattern.c_str(), cells[fitted.tested[at]].c_str(), FNM_CASEFOLD) == 0;
                });
    }
    return decides && fitted.rule < inherited;
  });
}

/// In a form that needs no flag to be read again.
std::string moment_in(std::string_view text, const Source& source) try {
  const Stamp stamp = text.empty() ? Stamp() : read_stamp(text, source.date_order, {});
  if (!stamp.date) return "?";
  return stamp.clock ? to_string(SourceClock(source, source.zone).to_time(stamp, text, {}))
                     : to_string(*stamp.date);
} catch (const RowError&) {
  return "?";
}

}  // namespace

BrokerRow::BrokerRow(const Source& source, std::shared_ptr<const Layout> layout,
                     std::vector<std::string> cells, Table table)
    : source_(&source), layout_(std::move(layout)), cells_(std::move(cells)), table_(table) {
  cells_.resize(layout_->names.size() + 1);
  has_own_rule_ = meets_own_rule(source.profile, *layout_, cells_);
}

std::string_view BrokerRow::cell(Spellings columns) const {
  for (const std::string_view column : columns) {
    for (std::size_t at = 0; at < layout_->names.size(); ++at) {
      if (!cells_[at].empty() && same_ignoring_case(layout_->names[at], column)) return cells_[at];
    }
  }
  return {};
}

Decimal BrokerRow::number(std::string_view text) const try {
  const Decimal figure = read_written_number(text, source_->decimal_mark, {}).value_or(0);
  return abs(figure) < kFigureLimit ? figure : 0;
} catch (const RowError&) {
  return 0;
}

std::optional<Date> BrokerRow::date(std::string_view text) const try {
  return text.empty() ? std::nullopt : read_stamp(text, source_->date_order, {}).date;
} catch (const RowError&) {
  return std::nullopt;
}

BrokerRow BrokerRow::twin() const {
  BrokerRow other = *this;
  other.rewrite = {};
  other.set(Field::kAlias, "");
  return other;
}

void BrokerRow::note_earlier(const EarlierReading& earlier) {
  Remarks remarks;
  remarks.earlier = earlier;
  rewrite.earlier = remarks.pack();
}

void BrokerRow::become(Action action) {
  set(Field::kAction, to_string(action));
  for (const Field field :
       {Field::kSide, Field::kEffect, Field::kQuantity, Field::kPrice, Field::kMultiplier})
    set(field, "");
}

void BrokerRow::set_figure(Field field, Decimal figure) {
  std::string text = figure.to_string();
  if (source_->decimal_mark == DecimalMark::kComma) std::ranges::replace(text, '.', ',');
  set(field, text);
}

void BrokerRow::happen_after(Date day) {
  set(Field::kTime, to_string(day) + " 23:59:59");
}

void BrokerRow::ask_for(std::string_view why, std::string_view row) {
  const std::string_view when = cell(cell(Field::kTime).empty() ? Field::kTradeDate : Field::kTime);
  const std::string_view account =
      cell(Field::kAccount).empty() ? std::string_view(source_->options.account) : cell(Field::kAccount);
  rewrite.reject = fmt::format("{}: in a second file, add the row {}, time={}, account={}", why, row,
                               moment_in(when, *source_), account.empty() ? kDefaultAccount : account);
}

void read_each_alone(std::span<BrokerRow> rows) {
  Block block;
  block.reset("");
  block.valid_utf8 = false;
  for (std::uint32_t at = 0; at < rows.size(); ++at) {
    if (rows[at].table() == BrokerRow::Table::kTrades)
      RowDecoder(rows[at].source(), rows[at].layout(), block)
          .decode(rows[at].cells(), {at, ""}, rows[at].rewrite);
  }
  Batch::Occurrences seen;
  block.batch.derive_ids(seen);
  for (std::size_t at = 0; const Row& row : block.batch.rows()) {
    TradeView view = unpack(row, block.batch.key_of(at++));
    view.attributes = {};
    rows[row.line].alone = to_trade(0, view, block.batch.columns());
    if (!is_edit(row.action)) rows[row.line].set(Field::kId, view.id);
  }
}

bool has_any(std::string_view text, Spellings words) {
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

bool is_any(std::string_view text, Spellings words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_ignoring_case(text, word); });
}

bool is_cusip(std::string_view symbol) {
  return symbol.size() == 9 && std::ranges::all_of(symbol, absl::ascii_isalnum) && is_digit(symbol.back());
}

const Trade* trade_in(std::span<const BrokerRow> rows, std::string_view symbol) {
  const auto found = std::ranges::find_if(rows, [&](const BrokerRow& row) {
    return row.alone && row.alone->action == Action::kNew && row.cell(Field::kSymbol) == symbol;
  });
  return found == rows.end() ? nullptr : &*found->alone;
}

}  // namespace deltamatch
