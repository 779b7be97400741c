#include <boost/json/value_from.hpp>

#include "deltamatch/reports.hpp"
#include "server/routes/request_rows.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/table_reply.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kPricesShown = 20;

std::string base_of(const Call& call) {
  return call.live.reports.base_for(call.text("base"));
}

}  // namespace

Report report_asked(const Call& call, const Snapshot& snapshot, std::string_view name) {
  const ReportConfig& config = call.live.reports;
  const std::string base = base_of(call);
  Reading for_prices;
  for_prices.options.timezone = call.reading.options.timezone;
  for_prices.instruments = call.reading.instruments;
  ReportOptions options{
      read_date("from", call.text("from"), {}),
      read_date("to", call.text("to"), {}),
      {call.text("account"), call.text("symbol")},
      call.text("by").empty() ? std::vector<std::string>() : call.items("by"),
      config.groups,
      base,
      read_prices(config.price_files(base, call.live.store.folder()), for_prices, config.base_of_rates(base)),
      call.reading.with({.currency = call.text("currency")}),
      1};
  if (name == "gains" && !options.by.empty())
    throw HttpError(400, "gains have a row for each close: by is for pnl");
  return name == "pnl" ? pnl_report(snapshot, std::move(options))
                       : gains_report(snapshot, std::move(options));
}

json::object notes_of(const Report& report) {
  return {{"from", to_string(report.from)},
          {"to", to_string(report.to)},
          {"missing", json::value_from(report.missing)},
          {"warnings", to_json(report.warnings)}};
}

void get_report(const Call& call) {
  call.allow_only({"from", "to", "by", "base", "currency", "account", "symbol", "version", "as_of",
                   "timezone", "format", "rows"});
  const TableForm form = form_asked(call);
  When when = when_of(call);
  if (!when.version && !when.as_of) when.version = call.live.store.status().version;
  const Snapshot snapshot(call.live.store.folder(), when);
  const Report report = report_asked(call, snapshot, call.exchange.url.path[1]);
  json::object notes = notes_of(report);
  call.exchange.out.headers["deltamatch-missing"] = std::to_string(report.missing.size());
  call.exchange.out.headers["deltamatch-warnings"] = std::to_string(report.warnings.size());
  if (call.choice("rows", {"true", "false"}) == "true")
    return reply_with_table(call, form, {report.table, snapshot.version()}, std::move(notes));
  notes["version"] = snapshot.version();
  call.exchange.reply(call.reply_object(std::move(notes)));
}

void post_prices(const Call& call) {
  call.allow_only({"base", "date_order", "decimal", "encoding", "dry_run"});
  const bool are_marks = call.exchange.url.path[1] == "marks";
  Reading reading({.date_order = call.text("date_order"),
                   .decimal = call.text("decimal"),
                   .encoding = call.text("encoding")});
  reading.options.timezone = call.reading.options.timezone;
  reading.instruments = call.reading.instruments;
  const auto add = [&](Prices& prices) {
    MemoryBytes bytes(call.exchange.body);
    try {
      return are_marks ? read_marks(prices, "http", bytes, reading)
                       : read_rates(prices, "http", bytes, reading, base_of(call), true);
    } catch (const InputError& error) {
      throw HttpError(400, with_parameters(error.what()));
    }
  };
  if (call.choice("dry_run", {"false", "true"}) == "false")
    return call.exchange.reply(call.reply_object({{"accepted", call.live.keep_prices(are_marks, add)}}));
  call.live.keep_prices(are_marks, add, true);
  Prices alone;
  const std::size_t count = add(alone);
  const Table table = are_marks ? marks_table(alone) : rates_table(alone);
  reply_with_rows(call, {TableFormat::kJson, true}, {table, call.live.store.status().version},
                  {{"dry_run", true}, {"accepted", count}}, [&](Output& out) {
                    table.write_page(TableFormat::kJson, out, {}, kPricesShown);
                    return std::string();
                  });
}

}  // namespace deltamatch
