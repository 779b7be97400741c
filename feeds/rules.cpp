#include <fnmatch.h>

#include "feeds/row_decoder.hpp"

/// A profile's rules, applied to one row.
namespace deltamatch {
namespace {

bool holds_figure(Field field) {
  return std::ranges::count(std::array{Field::kQuantity, Field::kPrice, Field::kMultiplier, Field::kFee,
                                       Field::kCostShare, Field::kToQuantity, Field::kStrike, Field::kRate},
                            field) > 0;
}

}  // namespace

bool RowDecoder::fits(const Layout::Rule& rule) {
  for (std::size_t at = 0; at < rule.tested.size(); ++at) {
    tested_ = cells_[rule.tested[at]];
    const auto fits_pattern = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), tested_.c_str(), FNM_CASEFOLD) == 0;
    };
    if (std::ranges::none_of(rule.rule->when[at].patterns, fits_pattern)) return false;
  }
  return true;
}

void RowDecoder::apply(const Layout::Rule& rule, std::span<const Profile::Rule::Setting> settings) {
  const auto source_cell = [&](std::size_t source) {
    if (rule.title_source && rule.rule->sources[source] == rule.rule->sources[*rule.title_source])
      return Formula::Cell{"the title", layout_.title};
    const std::size_t at = rule.copied[source];
    return Formula::Cell{at < layout_.names.size() ? std::string_view(layout_.names[at]) : "", cells_[at]};
  };
  for (const auto& [field, formula] : settings) {
    std::string value = formula.value(source_cell, source_.decimal_mark, holds_figure(field));
    // An empty fee would leave the profile's own parts to be summed.
    if (field == Field::kFee && value.empty()) value = "--";
    ruled_[at_[static_cast<std::size_t>(field)]] = keep(std::move(value));
  }
}

bool RowDecoder::passes_rules(TradeView& trade, const Record& record) {
  ruled_.assign(cells_, cells_ + layout_.names.size() + 1);
  for (const std::size_t at : layout_.cells) ruled_.push_back(cells_[at]);
  cells_ = ruled_.data();
  at_end_of_day_ = is_future_by_rule_ = false;
  second_trade_ = nullptr;
  assumption_ = {};
  if (rewrite_ != nullptr) {
    for (const auto& [field, text] : rewrite_->cells) ruled_[at_[static_cast<std::size_t>(field)]] = text;
    at_end_of_day_ = rewrite_->end_of_day;
    if (rewrite_->replaces_rules()) return true;
  }
  for (const Layout::Rule& fitted : layout_.rules) {
    const Profile::Rule& rule = *fitted.rule;
    if (!fits(fitted)) continue;
    if (!rule.reject.empty()) {
      const std::vector<std::size_t> named = fitted.tested.empty() ? layout_.kind_cells() : fitted.tested;
      if (named.empty()) throw RowError("", "", rule.reject);
      throw RowError(layout_.names[named.front()], cells_[named.front()], rule.reject);
    }
    if (!rule.warn.empty()) {
      const std::vector<std::size_t> named = layout_.kind_cells();
      assumption_ = keep(named.empty() ? rule.warn
                                       : rule.warn + " (" + layout_.names[named.front()] + ' ' +
                                             in_quotes(cells_[named.front()]) + ')');
    }
    if (!rule.skip.empty()) {
      if (!assumption_.empty()) block_.warn(record, assumption_);
      skip(rule.skip);
      return false;
    }
    apply(fitted, rule.set);
    if (!rule.also.empty()) second_trade_ = &fitted;
    trade.derivative = trade.derivative || rule.derivative;
    is_future_by_rule_ = is_future_by_rule_ || rule.future;
    at_end_of_day_ = at_end_of_day_ || rule.end_of_day;
    if (rule.stop) break;
  }
  return true;
}

void RowDecoder::decode_second_trade(const TradeView& first, const Record& record) {
  std::string_view& id = ruled_[at_[static_cast<std::size_t>(Field::kId)]];
  if (!id.empty()) id = keep(std::string(id) + "/2");
  apply(*second_trade_, second_trade_->rule->also);
  TradeView second;
  second.derivative = first.derivative;
  assumption_ = {};
  decode_trade(second, record);
}

}  // namespace deltamatch
