// The commands that read a store: show and explain.
#include <iostream>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "feeds/files/block.hpp"
#include "feeds/files/source.hpp"
#include "replay/write_table.hpp"
#include "store/reader.hpp"

namespace deltamatch {
namespace {

/// A date alone means all of that day.
std::optional<Time> time_flag(const char* flag, const std::string& text, const ReadOptions& options) {
  if (text.empty()) return std::nullopt;
  const Source source({}, options);
  try {
    Stamp stamp = read_stamp(text, source.date_order, flag);
    if (!stamp.date) throw RowError(flag, text, "needs a date, as 2026-03-02T14:05:00Z");
    const bool whole_day = !stamp.clock;
    if (whole_day) *stamp.date += std::chrono::days(1);
    return SourceClock(source, source.zone).to_time(stamp, text, flag) -
           std::chrono::nanoseconds(whole_day ? 1 : 0);
  } catch (const RowError& error) {
    throw InputError(std::string(flag) + ' ' + in_quotes(text) + ": " + error.what());
  }
}

Snapshot& open_snapshot(const Flags& flags, const Config& config) {
  return never_destroyed<Snapshot>(flags.store,
                                   When{flags.version, time_flag("--as-of", flags.as_of, config.input),
                                        time_flag("--until", flags.until, config.input)});
}

void print(const Table& table, const Snapshot& snapshot, const Flags& flags, const Config& config) {
  StandardOutput output;
  write_table(table, flags.table_format(), output, config.threads);
  report(snapshot.notices());
  std::cerr << "at version " << snapshot.version() << '\n';
}

}  // namespace

ExitCode run_show(const Flags& flags) {
  const Config config = flags.to_config();
  Snapshot& snapshot = open_snapshot(flags, config);
  const EngineTables tables(core_of(reader_of(snapshot).engine_for(flags.print, flags.filter)), flags.filter);
  print(tables.make(flags.print), snapshot, flags, config);
  return kAllWell;
}

ExitCode run_explain(const Flags& flags) {
  const Config config = flags.to_config();
  const Snapshot& snapshot = open_snapshot(flags, config);
  const std::vector<Lineage> lineages = snapshot.explain(flags.id);
  print(lineage_table(lineages), snapshot, flags, config);
  if (!lineages.empty()) return kAllWell;
  std::cerr << "no row that the store keeps has the id " << in_quotes(flags.id) << '\n';
  return kNeedsAttention;
}

}  // namespace deltamatch
