#include <set>

#include "feeds/server/change_text.hpp"
#include "feeds/server/routes.hpp"

namespace deltamatch {

void get_changes(const Call& call) {
  constexpr std::uint64_t kUsualLimit = 10'000;
  call.allow_only({"after", "table", "account", "limit"});
  if (call.text("after").empty()) throw HttpError(400, "after is required: the version of your copy, or 0");
  Seq version = call.cursor("after", call.text("after"), 1).front();
  const std::uint64_t limit = std::max<std::uint64_t>(call.number("limit").value_or(kUsualLimit), 1);
  const LiveStore::Status status = call.live.store.status();
  require_kept(version, status.oldest_version, status.version);

  ChangeText text(call);
  Spool body(call.live.store.folder);
  body.write(call.reply_object().open_at("changes") + '[');
  std::uint64_t count = 0;
  std::set<std::int64_t> dates;
  while (version < status.version && count < limit) {
    version = call.live.changes.read(
        version, status.version,
        [&](const Published& batch) {
          count += text.write(batch, count == 0 ? "" : ",\n", body);
          dates.insert(batch.match_dates.begin(), batch.match_dates.end());
          return count < limit;
        },
        text.is_of_breaks());
  }
  const Json rest = Json()
                        .add("version", version)
                        .add("more", version < status.version)
                        .add("match_dates", dates_text({dates.begin(), dates.end()}));
  body.write("]," + rest.text().substr(1) + '\n');
  call.exchange.reply(kJsonType, body);
}

}  // namespace deltamatch
