#include "python/native/report_request.hpp"

#include "feeds/side_table.hpp"
#include "python/native/frame_table.hpp"

namespace deltamatch::bindings {
namespace {

/// Calls `read(bytes)` with the source as a file would have it.
template <class Read>
void read_prices_in(const NamedSource& source, Read read) {
  if (source.frame == nullptr) {
    read(*open_side_file(source.name));
    return;
  }
  TextOutput csv;
  const Interruption never;
  table_of(*source.frame, never).write(TableFormat::kCsv, csv);
  MemoryBytes bytes(csv.text);
  read(bytes);
}

}  // namespace

ReportOptions report_options(const ReportRequest& request, const Config& config) {
  const ReportConfig& usual = config.reports;
  ReportOptions options{.from = read_date("start", request.start, config.input),
                        .to = read_date("end", request.end, config.input),
                        .filter = {request.account, request.symbol},
                        .by = request.by,
                        .groups = usual.groups,
                        .base = usual.base_for(request.base),
                        .reading = Reading(config.input),
                        .threads = config.threads};
  if (options.base.empty() && !request.rates.empty())
    throw InputError("rates need base=, the currency to convert to");
  for (const auto& [account, group] : request.groups) options.groups[account] = group;
  // These two options are about the trades.
  Reading reading = options.reading;
  reading.options.encoding = reading.options.decimal = "";
  Prices& prices = options.prices;
  prices =
      read_prices(usual.price_files(options.base, request.store), reading, usual.base_of_rates(options.base));
  for (const NamedSource& source : request.marks)
    read_prices_in(source, [&](ByteSource& bytes) { read_marks(prices, source.name, bytes, reading); });
  for (const NamedSource& source : request.rates)
    read_prices_in(source,
                   [&](ByteSource& bytes) { read_rates(prices, source.name, bytes, reading, options.base); });
  return options;
}

}  // namespace deltamatch::bindings
