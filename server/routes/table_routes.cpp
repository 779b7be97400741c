#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <boost/json/value_from.hpp>

#include "deltamatch/changes.hpp"
#include "server/routes/routes.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kNoLimit = ~std::uint64_t{0};

When when_of(const Call& call) {
  const ReadOptions options{.timezone = call.text("timezone")};
  const When when{call.number("version"), read_moment("as_of", call.text("as_of"), options),
                  read_moment("until", call.text("until"), options)};
  if (when.version && when.as_of) throw HttpError(400, "give version or as_of, not both");
  return when;
}

std::optional<std::set<Date>> trade_dates_of(const Call& call) {
  std::set<Date> dates;
  if (call.text("trade_date").empty()) return std::nullopt;
  if (call.text("trade_date") == "all") return dates;
  for (const std::string& text : call.items("trade_date")) {
    absl::CivilDay day;
    if (!absl::ParseCivilTime(text, &day) || day.year() < 0 || day.year() > 9999)
      throw HttpError(400, "trade_date " + in_quotes(text) + ": must be all, or a date as 2026-03-02");
    dates.insert(date_from(day - absl::CivilDay()));
  }
  return dates;
}

/// A cursor is a place among just these rows.
std::uint64_t hash_of_rows_asked(const Call& call) {
  std::uint64_t hash = hash_text(call.exchange.url.path[1]);
  for (const char* name : {"account", "symbol", "until", "seq", "trade_date"})
    hash = hash_text(call.text(name), hash);
  return hash;
}

/// `format` decides. Without it the reply is JSON, unless `Accept` names CSV and wants it no less, or refuses
/// JSON.
std::string_view form_asked(const Call& call) {
  const std::string_view form = call.choice("format", {"json", "csv", "table", "array"});
  if (!call.text("format").empty()) return form;
  const double as_csv = call.exchange.quality_of("text/csv").value_or(0);
  const std::optional<double> as_json = call.exchange.quality_of(kJsonType);
  if (as_json == 0 && as_csv == 0) throw HttpError(406, "a table comes as application/json or text/csv");
  const bool names_csv = call.exchange.headers.value("accept").find("text/csv") != std::string_view::npos;
  return as_csv > as_json.value_or(0) || (names_csv && as_csv > 0 && as_csv == as_json) ? "csv" : form;
}

/// It is made while the reader's engine is held, and sent after.
void reply_with(const Call& call, std::string_view form, const TableAt& found, TablePlace start,
                std::uint64_t limit) {
  auto body = call.new_spool();
  if (form == "json")
    body->write(open_at(
        call.reply_object({{"version", found.version}, {"columns", json::value_from(found.table.columns())}}),
        "rows"));
  const auto next = found.table.write_page(form == "csv"     ? TableFormat::kCsv
                                           : form == "table" ? TableFormat::kAligned
                                                             : TableFormat::kJson,
                                           *body, start, limit);
  Headers& headers = call.exchange.out.headers;
  headers["deltamatch-version"] = std::to_string(found.version);
  if (found.vacuumed_until) headers["deltamatch-vacuumed-until"] = to_string(*found.vacuumed_until);
  if (next)
    headers["deltamatch-cursor"] = fmt::format("{}:{}:{}:{}:{}", call.live.store.id(), found.version,
                                               next->part, next->row, hash_of_rows_asked(call));
  if (form == "json")
    body->write(",\"cursor\":" + (next ? '"' + headers["deltamatch-cursor"] + '"' : "null") + "}\n");
  call.exchange.reply(form == "csv"     ? kCsvType
                      : form == "table" ? "text/plain; charset=utf-8"
                                        : kJsonType,
                      std::move(body));
}

}  // namespace

void get_table(const Call& call) {
  call.allow_only({"account", "symbol", "version", "as_of", "until", "timezone", "limit", "cursor", "format",
                   "seq", "trade_date"});
  TableQuery query{call.exchange.url.path[1],
                   {call.text("account"), call.text("symbol")},
                   when_of(call),
                   {},
                   trade_dates_of(call)};
  TablePlace start;
  if (const std::string cursor = call.text("cursor"); !cursor.empty()) {
    const auto numbers = call.cursor("cursor", cursor, 4);
    if (numbers[3] != hash_of_rows_asked(call))
      throw HttpError(400, "the cursor is of another table, or of other filters: repeat the first page's");
    query.when = {numbers[0], {}, query.when.until};
    start = {numbers[1], numbers[2]};
  }
  const std::uint64_t limit = call.number("limit").value_or(kNoLimit);
  if (limit == 0) throw HttpError(400, "limit must be above zero");
  if (!call.text("seq").empty()) {
    for (const std::string& seq : call.items("seq")) query.seqs.insert(whole_number("seq", seq));
  }
  const std::string_view form = form_asked(call);
  call.live.reader.table(query, [&](const TableAt& found) { reply_with(call, form, found, start, limit); });
}

void get_diff(const Call& call) {
  call.allow_only({"since", "version", "as_of", "timezone", "account", "symbol", "format"});
  const std::string_view form = form_asked(call);
  When when = when_of(call);
  if (!when.version && !when.as_of) when.version = call.live.store.status().version;
  const Snapshot until(call.live.store.folder(), when);
  const Snapshot since(call.live.store.folder(),
                       read_since(call.text("since"), until, {.timezone = call.text("timezone")}));
  reply_with(call, form,
             {changes_between(since, until, {call.text("account"), call.text("symbol")}), until.version()},
             {}, kNoLimit);
}

void get_explain(const Call& call) {
  call.allow_only({"id", "version", "as_of", "until", "timezone", "format"});
  const std::string id = call.text("id");
  if (id.empty()) throw HttpError(400, "id is required");
  const std::string_view form = form_asked(call);
  if (!call.live.reader.explain(id, when_of(call),
                                [&](const TableAt& found) { reply_with(call, form, found, {}, kNoLimit); }))
    throw HttpError(404, "no row that the store keeps has the id " + in_quotes(id));
}

}  // namespace deltamatch
