#include <fmt/format.h>

#include <iostream>

#include "cli/report.hpp"
#include "feeds/formats.hpp"
#include "feeds/layout.hpp"
#include "feeds/trade_file.hpp"
#include "tables/json_text.hpp"
#include "system/output.hpp"
#include "replay/book_only.hpp"

namespace deltamatch {
namespace {

/// A JSON string is a TOML string too.
std::string starter_profile(const Layout& layout) {
  std::string text = "\n[columns]\n";
  const std::vector<std::string_view> missing = layout.missing();
  for (std::size_t at = 0; at < kFieldNames.size(); ++at) {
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

std::string conventions(const Source& source) {
  std::string text = "timezone = " + json_string(source.zone.name()) + '\n';
  if (source.date_order != DateOrder::kUnknown)
    text += source.date_order == DateOrder::kDayFirst ? "date_order = \"dmy\"\n" : "date_order = \"mdy\"\n";
  if (source.decimal_mark == DecimalMark::kPoint) text += "decimal = \"point\"\n";
  if (source.decimal_mark == DecimalMark::kComma) text += "decimal = \"comma\"\n";
  return source.signed_quantity ? text + "signed_quantity = true\n" : text;
}

std::string first_rows(const Core& core) {
  std::string text;
  core.daily().for_each_received(0, 3, [&](Slot slot) {
    const TradeView row = core.daily().view(slot);
    const auto figure = [](const std::optional<Decimal>& value) {
      return value ? value->to_string() : "none";
    };
    text += "# " +
            printable(fmt::format("line {}: {} {} {} {} at {}, fee {}, {}", core.daily()[slot].line,
                                  to_string(row.action), to_string(row.side), figure(row.quantity),
                                  row.symbol, figure(row.price), figure(row.fee),
                                  row.time ? to_string(*row.time) : "no time")) +
            '\n';
  });
  return text;
}

}  // namespace

ExitCode run_inspect(const Flags& flags) {
  if (!std::filesystem::is_regular_file(flags.ours))
    throw InputError(printable(flags.ours) + ": is not a file, which is needed to read it twice");
  const Config config = flags.to_config();
  const Reading reading(config.input);
  Core core(config.settings());
  StandardOutput output;
  try {
    const auto bytes = open_file(flags.ours);
    const TradeFile file(flags.ours, *bytes, reading, core.settings());
    const auto [format, source, layout] = file.describe();
    const ReplaySummary summary = book_only(core, flags.ours, reading, config.threads);
    std::string text = "# " + printable(flags.ours) + ": " + format + '\n';
    for (const std::string& line : account_for(summary, &core)) text += "# " + line + '\n';
    text += first_rows(core);
    if (source != nullptr && !is_built_in_profile(source->profile.name))
      text += "# The words, rules and aliases of " + printable(source->profile.name) + " are not shown.\n";
    if (source != nullptr) text += '\n' + base_line(source->profile) + conventions(*source);
    output.write(layout != nullptr ? text + starter_profile(*layout) : text);
    return summary.rejects.empty() ? kAllWell : kNeedsAttention;
  } catch (const UnknownLayout& unknown) {
    if (unknown.columns.empty()) throw;
    const std::vector<std::string_view> columns(unknown.columns.begin(), unknown.columns.end());
    output.write(fmt::format(
        "# {}: {}\n{}", printable(flags.ours), unknown.what(),
        starter_profile(Layout(columns, reading.profile ? *reading.profile : profile_for_header(columns)))));
    return kNeedsAttention;
  }
}

}  // namespace deltamatch
