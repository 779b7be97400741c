#include <fmt/format.h>

#include "cli/report.hpp"
#include "system/output.hpp"

namespace deltamatch {
namespace {

std::string describe_row(const Lineage::Received& received) {
  const Trade& row = received.row;
  const auto figure = [](const std::optional<Decimal>& value) { return value ? value->to_string() : "none"; };
  return printable(fmt::format("line {}: {} {} {} {} at {}, fee {}, {}", received.line, to_string(row.action),
                               to_string(row.side), figure(row.quantity), row.symbol, figure(row.price),
                               figure(row.fee), row.time ? to_string(*row.time) : "no time"));
}

}  // namespace

ExitCode run_inspect(const Flags& flags) {
  if (!std::filesystem::is_regular_file(flags.ours))
    throw InputError(printable(flags.ours) + ": is not a file, which is needed to read it twice");
  if (!flags.out.empty() && std::filesystem::exists(flags.out))
    throw InputError(printable(flags.out) +
                     ": is there already, and may have been edited: remove it, or name another");
  const Config config = flags.to_config();
  const Reading reading(config.input);
  const FileLayout layout = layout_of(flags.ours, reading, config.settings());
  std::string text = "# " + printable(flags.ours) + ": " + layout.description + '\n';
  for (const auto& [title, lines] :
       {std::pair("Columns", &layout.columns), {"Kinds of row", &layout.kinds}}) {
    if (!lines->empty()) text += fmt::format("#\n# {}:\n#   {}\n", title, fmt::join(*lines, "\n#   "));
  }
  ReplaySummary summary;
  if (layout.is_readable) {
    Engine engine(config.settings());
    Loader loader(engine);
    summary = replay(loader, {flags.ours}, reading, {.threads = config.threads});
    loader.finish(config.threads);
    text += "#\n";
    for (const std::string& line : account_for(summary, overview_of(engine, kMostNamed)))
      text += "# " + line + '\n';
    for (const Lineage::Received& row : overview_of(engine, 3).first_rows)
      text += "# " + describe_row(row) + '\n';
  }
  if (!flags.out.empty()) {
    WholeFile profile(flags.out);
    profile.write(layout.profile);
    profile.sync();
    profile.publish();
  }
  StandardOutput().write(flags.out.empty() ? text + layout.profile : text);
  return layout.is_readable && summary.rejects.empty() ? kAllWell : kNeedsAttention;
}

}  // namespace deltamatch
