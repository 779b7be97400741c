#include <fmt/format.h>

#include "feeds/formats.hpp"
#include "feeds/layout.hpp"
#include "feeds/trade_file.hpp"
#include "values/json_string.hpp"

namespace deltamatch {
namespace {

/// A JSON string is a TOML string too.
std::string starter_profile(const Layout& layout) {
  std::string text = "\n[columns]\n";
  const std::vector<std::string_view> missing = layout.missing();
  for (std::size_t at = 0; at < kFirstEventField; ++at) {
    const auto field = static_cast<Field>(at);
    if (layout.has(field)) {
      text += fmt::format("{} = {}\n", kFieldNames[at], json_string(layout.name(field)));
    } else if (std::ranges::count(missing, kFieldNames[at]) > 0 ||
               (field == Field::kSide && !layout.has(Field::kAction))) {
      text += fmt::format("# {} = \"\"   (not found)\n", kFieldNames[at]);
    }
  }
  for (const Layout::FeePart& part : layout.fee) {
    // Named without its currency, `Fee (GBP)` is found with it.
    const std::string_view name = layout.names[part.amount];
    const std::size_t end = part.named_currency.empty() ? name.size() : name.rfind('(');
    text += fmt::format("\n[[fee]]\ncolumn = {}\n{}", json_string(trim(name.substr(0, end))),
                        part.negated ? "sign = -1\n" : "");
    if (part.currency < layout.names.size())
      text += "currency = " + json_string(layout.names[part.currency]) + '\n';
  }
  if (!layout.attributes.empty()) text += "\n# Kept as attributes:\n";
  for (const Layout::Attribute& attribute : layout.attributes)
    text += "#   " + printable(layout.names[attribute.cell]) + '\n';
  return text;
}

std::string base_line(const Profile& profile) {
  const Profile& base = profile.base != nullptr ? *profile.base : profile;
  return !is_built_in_profile(base.name) || base.name == "usual" ? ""
                                                                 : "base = " + json_string(base.name) + '\n';
}

std::string convention_lines(const Source& source) {
  std::string text = "timezone = " + json_string(source.zone.name()) + '\n';
  if (source.date_order != DateOrder::kUnknown)
    text += source.date_order == DateOrder::kDayFirst ? "date_order = \"dmy\"\n" : "date_order = \"mdy\"\n";
  if (source.decimal_mark == DecimalMark::kPoint) text += "decimal = \"point\"\n";
  if (source.decimal_mark == DecimalMark::kComma) text += "decimal = \"comma\"\n";
  return source.signed_quantity ? text + "signed_quantity = true\n" : text;
}

}  // namespace

FileLayout layout_of(const std::string& path, const Reading& reading, const Settings& settings) try {
  const auto bytes = open_file(path);
  const TradeFile file(path, *bytes, reading, settings);
  const auto [format, source, layout] = file.describe();
  std::string text;
  if (source != nullptr && !is_built_in_profile(source->profile.name))
    text += "# The words, rules and aliases of " + printable(source->profile.name) + " are not shown.\n";
  if (source != nullptr) text += '\n' + base_line(source->profile) + convention_lines(*source);
  return {format, true, layout != nullptr ? text + starter_profile(*layout) : text};
} catch (const UnknownLayout& unknown) {
  if (unknown.columns.empty()) throw;
  const std::vector<std::string_view> columns(unknown.columns.begin(), unknown.columns.end());
  return {unknown.what(), false,
          starter_profile(Layout(columns, reading.profile ? *reading.profile : profile_for_header(columns)))};
}

}  // namespace deltamatch
