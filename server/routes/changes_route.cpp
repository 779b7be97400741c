// What a consumer polls: the changes, and the hash tree by which it checks its copy.
#include <boost/json/serialize.hpp>

#include "server/routes/routes.hpp"

namespace deltamatch {
namespace {

json::object node_json(const TreeNode& node) {
  return {{"node", node.name}, {"hash", node.hash}, {"count", node.count}};
}

}  // namespace

void get_changes(const Call& call) {
  constexpr std::uint64_t kUsualLimit = 10'000;
  call.allow_only({"after", "table", "account", "limit", "version", "format"});
  if (call.text("after").empty()) throw HttpError(400, "after is required: the version of your copy, or 0");
  Seq version = call.cursor("after", call.text("after"), 1).front();
  const std::uint64_t limit = std::max<std::uint64_t>(call.number("limit").value_or(kUsualLimit), 1);
  const LiveStatus status = call.live.store.status();
  require_kept(version, status.oldest_version, status.version);

  const Seq last = call.number("version").value_or(status.version);
  require_kept(last, 0, status.version);
  if (last < version) throw HttpError(400, "version must not be before after");

  const bool is_csv = call.choice("format", {"json", "csv"}) == "csv";
  ChangeQuery query{std::string(call.choice("table", {"unmatched", "daily", "breaks", "matches"})),
                    call.text("account"), is_csv ? TableFormat::kCsv : TableFormat::kJson};
  if (is_csv && query.table == "matches")
    throw HttpError(400, "the dates of changed matches come only as JSON");
  auto body = call.new_spool();
  is_csv ? call.live.reader.write_change_header(query, *body)
         : body->write(open_at(call.reply_object(), "changes") + '[');
  std::uint64_t count = 0;
  std::set<Date> dates;
  while (version < last && count < limit) {
    version = call.live.reader.changes(query, version, last, [&](const ChangeBatch& batch) {
      count += batch.write(count == 0 ? "" : ",\n", *body);
      dates.insert(batch.match_dates.begin(), batch.match_dates.end());
      return count < limit;
    });
  }
  call.exchange.out.headers["deltamatch-version"] = std::to_string(version);
  const json::object rest{{"version", version},
                          {"more", version < last},
                          {"match_dates", to_json(std::vector(dates.begin(), dates.end()))}};
  if (!is_csv) body->write("]," + json::serialize(rest).substr(1) + '\n');
  call.exchange.reply(is_csv ? kCsvType : kJsonType, std::move(body));
}

void get_tree(const Call& call) {
  call.allow_only({"table", "version", "node", "account"});
  const std::string_view table = call.choice("table", {"unmatched", "breaks"});
  const Seq version = call.number("version").value_or(call.live.store.status().version);
  const TreeNode root = call.live.reader.tree(table, version, call.text("account"), call.items("node"));
  json::array nodes;
  for (const TreeNode& node : root.children) {
    json::array below;
    for (const TreeNode& child : node.children) below.emplace_back(node_json(child));
    for (const auto& [seq, hash] : node.rows) below.emplace_back(json::object{{"seq", seq}, {"hash", hash}});
    nodes.emplace_back(node_json(node)).as_object()[node.children.empty() ? "rows" : "children"] =
        std::move(below);
  }
  call.exchange.reply(call.reply_object(
      {{"version", version}, {"hash", root.hash}, {"count", root.count}, {"nodes", std::move(nodes)}}));
}

}  // namespace deltamatch
