#include "feeds/unread_columns.hpp"

#include <algorithm>
#include "values/nearest.hpp"

namespace deltamatch {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool suggests_fee(std::string_view name) {
  return (has_any_part(name, {"commission", "stampduty", "levy", "fees", "feeamount", "brokerage", "charges",
                              "courtage", "gebühr", "avgift"}) ||
          slips_between(name, "commission") <= 2 || name.ends_with("fee") ||
          is_one_of(name,
                    {"tax", "taxes", "sec", "taf", "stt", "gst", "vat", "frais", "provision", "kosten"})) &&
         !has_any_part(name, {"currency", "rate", "type", "account", "foreignfee", "coinfee", "coffee"});
}

bool suggests_kind(std::string_view name) {
  return (name.ends_with("type") && !has_any_part(name, {"order", "account"})) ||
         is_one_of(name, {"transaction", "activity", "assetclass", "assetcategory"});
}

/// A fill's own figures may well differ from its order's.
bool may_replace(Field field, const Layout& layout) {
  return !layout.is_order_history && !layout.has_opening_lots && !layout.is_of_fill(field);
}

std::optional<Field> suggested_field(const std::string& name, const Profile& profile, const Layout& layout) {
  const auto is_listed = [&](const auto& names, Field field) {
    return std::ranges::count(names[static_cast<std::size_t>(field)], name) > 0;
  };
  const auto is_open = [&](Field field) { return !profile.own_columns[static_cast<std::size_t>(field)]; };
  for (const Field field : {Field::kAccount, Field::kCurrency}) {
    if (!layout.has(field) && is_open(field) && is_listed(profile.more_columns, field)) return field;
  }
  for (const Field field : {Field::kAccount, Field::kCurrency, Field::kMultiplier}) {
    const bool is_slip = slips_between(name, kFieldNames[static_cast<std::size_t>(field)]) == 1;
    if (is_slip && !layout.has(field) && is_open(field)) return field;
  }
  if (!layout.has(Field::kTime) && is_open(Field::kTime) && !layout.has_opening_lots &&
      (name.starts_with("time") || (name.ends_with("time") && has_any_part(name, {"exec", "fill", "trade"}))))
    return Field::kTime;
  if (is_open(Field::kPrice) && may_replace(Field::kPrice, layout) &&
      is_one_of(name, {"fillprice", "filledprice", "executionprice", "executedprice", "execprice"}))
    return Field::kPrice;
  if (is_open(Field::kQuantity) && is_open(Field::kFilled) && may_replace(Field::kQuantity, layout) &&
      is_listed(profile.columns, Field::kFilled))
    return Field::kQuantity;
  if (!layout.has_side() && !profile.signed_quantity && has_any_part(name, {"unrealized", "unrealised"}))
    return Field::kTotalCost;
  return std::nullopt;
}

}  // namespace

void find_unread_columns(const Profile& profile, Layout& layout) {
  if (profile.is_of_broker) return;
  // A table of our own was doubted when its rows were first read, and a profile's rules say what each kind
  // is.
  const bool is_ours = layout.has(Field::kSeq);
  const bool has_unknown_kinds = !is_ours && profile.rules.empty();
  for (const Layout::Attribute& column : layout.attributes) {
    const std::string& header = layout.names[column.cell];
    const auto unit = HeaderUnit::of(header);
    const std::string name = unit ? unit->name : fold(header);
    if (!profile.own_fee && !is_ours && suggests_fee(name))
      layout.unread.push_back({column.cell, Field::kFee});
    if (!has_unknown_kinds) continue;
    if (suggests_kind(name) || column.cell == layout.cell(Field::kRight))
      layout.kind_like.push_back(column.cell);
    if (const auto field = suggested_field(name, profile, layout))
      layout.unread.push_back({column.cell, *field});
  }
}

}  // namespace deltamatch
