#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include "feeds/source.hpp"
#include "server/routes/routes.hpp"
#include "tables/break_tables.hpp"
#include "tables/table_page.hpp"
#include "tables/table_text.hpp"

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

std::optional<TradeDates> trade_dates_of(const Call& call) {
  TradeDates dates;
  if (call.text("trade_date").empty()) return std::nullopt;
  if (call.text("trade_date") == "all") return dates;
  for (const std::string& text : call.items("trade_date")) {
    absl::CivilDay day;
    if (!absl::ParseCivilTime(text, &day) || day.year() < 0 || day.year() > 9999)
      throw HttpError(400, "trade_date " + in_quotes(text) + ": must be all, or a date as 2026-03-02");
    dates.insert(day - absl::CivilDay());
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

/// A table in the form that the request asks for. It is made while a replica is held, and sent after.
class TableReply {
 public:
  explicit TableReply(const Call& call)
      : call_(call),
        form_(call.choice("format", {"json", "csv", "table", "array"})),
        body_(call.live.store.folder) {
    if (call.text("format").empty() &&
        call.exchange.headers.value("accept").find("text/csv") != std::string_view::npos)
      form_ = "csv";
  }

  void make(const Table& table, Seq version, TablePlace start = {}, std::uint64_t limit = kNoLimit) {
    const TableFormat format = form_ == "csv"     ? TableFormat::kCsv
                               : form_ == "table" ? TableFormat::kAligned
                                                  : TableFormat::kJson;
    if (form_ == "json") {
      Json columns = Json::array();
      for (const std::string& column : table.columns) columns.push(column);
      body_.write(call_.reply_object().add("version", version).add("columns", columns).open_at("rows"));
    }
    TableText text(format, table.columns, body_);
    const auto next =
        write_page(table, format, ",\n", start, limit, [&](std::string_view row) { text.add(row); });
    text.finish();
    Headers& headers = call_.exchange.reply_headers;
    headers["deltamatch-version"] = std::to_string(version);
    if (next)
      headers["deltamatch-cursor"] = fmt::format("{}:{}:{}:{}:{}", call_.live.store.id, version, next->part,
                                                 next->row, hash_of_rows_asked(call_));
    if (form_ == "json")
      body_.write(",\"cursor\":" + (next ? json_string(headers["deltamatch-cursor"]) : "null") + "}\n");
  }

  void send() {
    call_.exchange.reply(form_ == "csv"     ? kCsvType
                         : form_ == "table" ? "text/plain; charset=utf-8"
                                            : kJsonType,
                         body_);
  }

 private:
  const Call& call_;
  std::string_view form_;
  Spool body_;
};

}  // namespace

void get_table(const Call& call) {
  call.allow_only({"account", "symbol", "version", "as_of", "until", "timezone", "limit", "cursor", "format",
                   "seq", "trade_date"});
  const std::string& name = call.exchange.url.path[1];
  const Filter filter{call.text("account"), call.text("symbol")};
  When when = when_of(call);
  require_applicable(name, filter, when);
  TablePlace start;
  if (const std::string cursor = call.text("cursor"); !cursor.empty()) {
    const auto numbers = call.cursor("cursor", cursor, 4);
    if (numbers[3] != hash_of_rows_asked(call))
      throw HttpError(400, "the cursor is of another table, or of other filters: repeat the first page's");
    when = {numbers[0], {}, when.until};
    start = {numbers[1], numbers[2]};
  }
  const std::uint64_t limit = call.number("limit").value_or(kNoLimit);
  if (limit == 0) throw HttpError(400, "limit must be above zero");
  absl::flat_hash_set<Seq> seqs;
  if (!call.text("seq").empty()) {
    if (name != "unmatched" && name != "breaks")
      throw HttpError(400, "only unmatched rows and breaks can be asked for by seq");
    for (const std::string& seq : call.items("seq")) seqs.insert(whole_number("seq", seq));
  }

  const auto dates = trade_dates_of(call);
  if (dates && name != "matches") throw HttpError(400, "only matches can be asked for by trade_date");

  TableReply reply(call);
  const auto make_breaks = [&](std::vector<Finding> open, Seq version) {
    keep_only(filter, open);
    if (!seqs.empty()) std::erase_if(open, [&](const Finding& found) { return !seqs.contains(found.seq()); });
    reply.make(breaks_table(open, true), version, start, limit);
  };
  if (name == "breaks" && !when.as_of) {
    if (auto [open, version] = call.live.store.breaks(); version == when.version.value_or(version)) {
      make_breaks(std::move(open), version);
      return reply.send();
    }
  }
  const auto make_from = [&](Replicas::Replica& replica) {
    const Seq version = replica.version();
    if (name == "breaks" && !seqs.empty()) return make_breaks(replica.reader().breaks(), version);
    if (!seqs.empty())
      return reply.make(unmatched_among(replica.books(filter), filter, seqs), version, start, limit);
    if (!dates) return reply.make(replica.table(name, filter), version, start, limit);
    Reader& reader = replica.reader();
    if (const std::int64_t floor = reader.stored.manifest.floor.time; floor != Horizon().time)
      call.exchange.reply_headers["deltamatch-vacuumed-until"] =
          to_string(Time(std::chrono::nanoseconds(floor)));
    Ranges::Range range{Horizon().date, std::numeric_limits<std::int64_t>::max()};
    if (!dates->empty()) range = {std::ranges::min(*dates), std::ranges::max(*dates)};
    const EngineTables tables(reader.with_matches_of(range, filter), filter);
    reply.make(tables.matches(dates), version, start, limit);
  };
  call.live.replicas.read(when, name == "daily" || name == "breaks" || name == "resolutions", make_from);
  reply.send();
}

void get_explain(const Call& call) {
  call.allow_only({"id", "version", "as_of", "until", "timezone", "format"});
  const std::string id = call.text("id");
  if (id.empty()) throw HttpError(400, "id is required");
  TableReply reply(call);
  call.live.replicas.read(when_of(call), false, [&](Replicas::Replica& replica) {
    const std::vector<Lineage> lineages = replica.reader().explain(id);
    if (lineages.empty()) throw HttpError(404, "no row that the store keeps has the id " + in_quotes(id));
    reply.make(lineage_table(lineages), replica.version());
  });
  reply.send();
}

}  // namespace deltamatch
