#include <set>

#include "live/change_reader.hpp"
#include "server/routes/routes.hpp"

namespace deltamatch {

void get_changes(const Call& call) {
  constexpr std::uint64_t kUsualLimit = 10'000;
  call.allow_only({"after", "table", "account", "limit", "version", "format"});
  if (call.text("after").empty()) throw HttpError(400, "after is required: the version of your copy, or 0");
  Seq version = call.cursor("after", call.text("after"), 1).front();
  const std::uint64_t limit = std::max<std::uint64_t>(call.number("limit").value_or(kUsualLimit), 1);
  const LiveStore::Status status = call.live.store.status();
  require_kept(version, status.oldest_version, status.version);

  const Seq last = call.number("version").value_or(status.version);
  require_kept(last, 0, status.version);
  if (last < version) throw HttpError(400, "version must not be before after");

  const bool is_csv = call.choice("format", {"json", "csv"}) == "csv";
  ChangeText text(call, call.choice("table", {"unmatched", "daily", "breaks", "matches"}),
                  is_csv ? TableFormat::kCsv : TableFormat::kJson);
  if (is_csv && text.table == "matches")
    throw HttpError(400, "the dates of changed matches come only as JSON");
  Spool body(call.live.store.folder);
  is_csv ? text.write_header(body) : body.write(call.reply_object().open_at("changes") + '[');
  std::uint64_t count = 0;
  std::set<std::int64_t> dates;
  while (version < last && count < limit) {
    version = call.live.changes.read(
        version, last,
        [&](const Published& batch) {
          count += text.write(batch, count == 0 ? "" : ",\n", body);
          dates.insert(batch.match_dates.begin(), batch.match_dates.end());
          return count < limit;
        },
        text.is_of_breaks());
  }
  call.exchange.reply_headers["deltamatch-version"] = std::to_string(version);
  if (is_csv) return call.exchange.reply(kCsvType, body);
  const Json rest = Json()
                        .add("version", version)
                        .add("more", version < last)
                        .add("match_dates", dates_text({dates.begin(), dates.end()}));
  body.write("]," + rest.text().substr(1) + '\n');
  call.exchange.reply(kJsonType, body);
}

}  // namespace deltamatch
