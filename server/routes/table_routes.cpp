#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include "deltamatch/changes.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/table_reply.hpp"

namespace deltamatch {
namespace {

constexpr std::uint64_t kNoLimit = ~std::uint64_t{0};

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

void reply_with_page(const Call& call, TableForm form, const TableAt& found, TablePlace start,
                     std::uint64_t limit) {
  reply_with_rows(call, form, found, {}, [&](Output& out) {
    const auto next = found.table.write_page(form.format, out, start, limit);
    return next ? fmt::format("{}:{}:{}:{}:{}", call.live.store.id(), found.version, next->part, next->row,
                              hash_of_rows_asked(call))
                : "";
  });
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
  const TableForm form = form_asked(call);
  call.live.reader.table(query, [&](const TableAt& found) {
    limit == kNoLimit&& call.text("cursor").empty() ? reply_with_table(call, form, found)
                                                    : reply_with_page(call, form, found, start, limit);
  });
}

void diff_asked(const Call& call, When when, absl::FunctionRef<void(const TableAt&)> take) {
  if (!when.version && !when.as_of) when.version = call.live.store.status().version;
  const Snapshot until(call.live.store.folder(), when);
  const Snapshot since(call.live.store.folder(),
                       read_since(call.text("since"), until, {.timezone = call.text("timezone")}));
  take({changes_between(since, until, {call.text("account"), call.text("symbol")}), until.version()});
}

void get_diff(const Call& call) {
  call.allow_only({"since", "version", "as_of", "timezone", "account", "symbol", "format"});
  const TableForm form = form_asked(call);
  diff_asked(call, when_of(call), [&](const TableAt& found) { reply_with_table(call, form, found); });
}

void get_explain(const Call& call) {
  call.allow_only({"id", "version", "as_of", "until", "timezone", "format"});
  const std::string id = call.text("id");
  if (id.empty()) throw HttpError(400, "id is required");
  const TableForm form = form_asked(call);
  if (!call.live.reader.explain(id, when_of(call),
                                [&](const TableAt& found) { reply_with_table(call, form, found); }))
    throw HttpError(404, "no row that the store keeps has the id " + in_quotes(id));
}

}  // namespace deltamatch
