#include <fmt/format.h>

#include "feeds/files/source.hpp"
#include "feeds/server/routes.hpp"
#include "feeds/tables/break_tables.hpp"
#include "feeds/tables/table_page.hpp"
#include "feeds/tables/table_text.hpp"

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
      headers["deltamatch-cursor"] =
          fmt::format("{}:{}:{}:{}", call_.live.store.id, version, next->part, next->row);
    if (form_ == "json")
      body_.write(",\"cursor\":" + (next ? json_string(headers["deltamatch-cursor"]) : "null") + "}\n");
  }

  void send() {
    call_.exchange.reply(form_ == "csv"     ? "text/csv; charset=utf-8"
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
  call.allow_only(
      {"account", "symbol", "version", "as_of", "until", "timezone", "limit", "cursor", "format", "seq"});
  const std::string& name = call.exchange.url.path[1];
  const Filter filter{call.text("account"), call.text("symbol")};
  When when = when_of(call);
  require_applicable(name, filter, when);
  TablePlace start;
  if (const std::string cursor = call.text("cursor"); !cursor.empty()) {
    const auto numbers = call.cursor("cursor", cursor, 3);
    when = {numbers[0], {}, when.until};
    start = {numbers[1], numbers[2]};
  }
  const std::uint64_t limit = call.number("limit").value_or(kNoLimit);
  if (limit == 0) throw HttpError(400, "limit must be above zero");
  absl::flat_hash_set<Seq> seqs;
  if (!call.text("seq").empty()) {
    if (name != "unmatched") throw HttpError(400, "only unmatched rows can be asked for by seq");
    for (const std::string& seq : call.items("seq")) seqs.insert(whole_number("seq", seq));
  }

  TableReply reply(call);
  if (name == "breaks" && !when.as_of) {
    if (auto [open, version] = call.live.store.breaks(); version == when.version.value_or(version)) {
      keep_only(filter, open);
      reply.make(breaks_table(open, true), version, start, limit);
      return reply.send();
    }
  }
  call.live.replicas.read(
      when, name == "daily" || name == "breaks" || name == "resolutions", [&](Replicas::Replica& replica) {
        if (seqs.empty()) return reply.make(replica.table(name, filter), replica.version(), start, limit);
        reply.make(unmatched_among(replica.books(filter), filter, seqs), replica.version(), start, limit);
      });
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
