#include "feeds/starter_profile.hpp"

#include <fmt/format.h>

#include <sstream>

#include "toml/toml_table.hpp"
#include "values/json_string.hpp"

namespace deltamatch {
namespace {

/// A JSON string is a TOML string too.
std::string quoted_column(const Layout& layout, std::size_t cell) {
  const bool needs_place =
      layout.names[cell].empty() || std::ranges::count(layout.names, layout.names[cell]) > 1;
  return json_string(needs_place ? '#' + std::to_string(cell + 1) : layout.names[cell]);
}

}  // namespace

std::string starter_conventions(const Source& source) {
  std::string text;
  if (!is_built_in_profile(source.profile.name))
    text += "# The words, rules and aliases of " + printable(source.profile.name) + " are not shown.\n";
  text += '\n';
  const Profile& base = source.profile.base != nullptr ? *source.profile.base : source.profile;
  if (is_built_in_profile(base.name) && base.name != "usual")
    text += "base = " + json_string(base.name) + '\n';
  text += "timezone = " + json_string(source.zone.name()) + '\n';
  if (source.date_order != DateOrder::kUnknown)
    text += source.date_order == DateOrder::kDayFirst ? "date_order = \"dmy\"\n" : "date_order = \"mdy\"\n";
  if (source.decimal_mark == DecimalMark::kPoint) text += "decimal = \"point\"\n";
  if (source.decimal_mark == DecimalMark::kComma) text += "decimal = \"comma\"\n";
  for (const auto& [key, value] :
       {std::pair("sheet", &source.options.sheet), {"table", &source.options.table}}) {
    if (!value->empty()) text += fmt::format("{} = {}\n", key, json_string(*value));
  }
  return source.signed_quantity ? text + "signed_quantity = true\n" : text;
}

std::string starter_columns(const Layout& layout, const Profile& profile) {
  std::string text = profile.own_fee && profile.fee.empty() ? "fee = []\n" : "";
  text += layout.has_opening_lots ? "opening_lots = true\n\n[columns]\n" : "\n[columns]\n";
  const std::vector<std::string_view> missing = layout.missing();
  for (std::size_t at = 0; at < kFieldNames.size(); ++at) {
    const auto field = static_cast<Field>(at);
    const bool is_off = profile.own_columns[at] && profile.columns[at].empty();
    if (layout.reads(field)) {
      text += fmt::format("{} = {}\n", kFieldNames[at], quoted_column(layout, layout.cell(field)));
    } else if (std::ranges::count(missing, kFieldNames[at]) > 0 ||
               (field == Field::kSide && !layout.has_side() && !is_off)) {
      text += fmt::format("# {} = \"\"   (not found)\n", kFieldNames[at]);
    } else if (is_off) {
      text += fmt::format("{} = []\n", kFieldNames[at]);
    }
  }
  for (const Layout::FeePart& part : layout.fee) {
    text += fmt::format("\n[[fee]]\ncolumn = {}\n{}{}", quoted_column(layout, part.amount),
                        part.negated ? "sign = -1\n" : "", part.absolute ? "absolute = true\n" : "");
    if (part.currency < layout.names.size())
      text += "currency = " + quoted_column(layout, part.currency) + '\n';
  }
  for (const auto& [cell, field] : layout.unread) {
    if (field == Field::kFee)
      text += "\n# [[fee]]\n# column = " + printable(quoted_column(layout, cell)) + '\n';
  }
  if (layout.has_opening_lots && std::ranges::count(missing, "time") > 0)
    text += "\n# If the report has no dates, give its day:\n# [[rule]]\n# set.trade_date = \"2026-01-02\"\n";
  if (std::ranges::count(missing, "price") > 0 && layout.has(Field::kAmount) &&
      layout.has(Field::kQuantity)) {
    text += "\n# If the amount is before fees:\n# [[rule]]\n" +
            printable(fmt::format("# set.price = {{ from = {}, divide_by = {}, absolute = true }}",
                                  json_string('{' + std::string(layout.name(Field::kAmount)) + '}'),
                                  json_string('{' + std::string(layout.name(Field::kQuantity)) + '}'))) +
            '\n';
  }
  if (!layout.attributes.empty()) text += "\n# Kept as attributes:\n";
  for (const Layout::Attribute& attribute : layout.attributes)
    text += "#   " + printable(layout.names[attribute.cell]) + '\n';
  return text;
}

std::string profile_to_keep(const FileLayout& layout, const ReadOptions& options) {
  using Option = std::pair<const char*, const std::string*>;
  const std::array<Option, 8> given{{{"account", &options.account},
                                     {"currency", &options.currency},
                                     {"encoding", &options.encoding},
                                     {"timezone", &options.timezone},
                                     {"date_order", &options.date_order},
                                     {"decimal", &options.decimal},
                                     {"sheet", &options.sheet},
                                     {"table", &options.table}}};
  if (options.profile.empty() || is_built_in_profile(options.profile)) {
    // The layout's own profile has the rest.
    std::string text;
    for (const auto& [key, value] : std::span(given).first(3)) {
      if (!value->empty()) text += fmt::format("{} = {}\n", key, json_string(*value));
    }
    return text + layout.profile;
  }
  toml::table file = toml_table::parse_file(options.profile);
  for (const auto& [key, value] : given) {
    if (!value->empty()) file.insert_or_assign(key, *value);
  }
  toml::table columns = toml_table::section(file, "columns");
  std::optional<toml::array> fees;
  for (const std::string_view choice : options.columns) {
    const auto [place, header] = column_choice(choice);
    const std::string_view field = kFieldNames[place];
    if (field != "fee") {
      columns.insert_or_assign(field, header.empty() ? toml::array() : toml::array{header});
      continue;
    }
    if (!fees) fees.emplace();
    if (!header.empty()) fees->push_back(toml::table{{"column", header}});
  }
  if (fees) file.insert_or_assign("fee", std::move(*fees));
  file.insert_or_assign("columns", std::move(columns));
  std::ostringstream text;
  text << file << '\n';
  return std::move(text).str();
}

std::string starter_words(const RowKinds& kinds) {
  constexpr std::size_t kMostWords = 20;
  std::string text;
  for (std::size_t words = 0; const auto& [kind, count] : kinds) {
    const auto& [cells, outcome] = kind;
    const std::size_t mark = cells.find('=');
    if (outcome.find("a profile can") == std::string::npos || mark == std::string::npos ||
        ++words > kMostWords)
      continue;
    text += "\n# [[rule]]\n# " +
            printable(fmt::format("when = {{ {} = {} }}", json_string(cells.substr(0, mark)),
                                  json_string(cells.substr(mark + 1, cells.find("; ", mark) - mark - 1)))) +
            "\n# skip = \"cash\"   (if it is no trade; else, for instance, set = { action = \"buy\", side = "
            "\"\" })\n";
  }
  return text;
}

}  // namespace deltamatch
