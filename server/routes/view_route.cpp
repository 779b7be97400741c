#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "server/routes/routes.hpp"
#include "server/routes/table_reply.hpp"

namespace deltamatch {
namespace {

RowChoice choice_of(const Call& call) {
  RowChoice choice{
      call.text("find"), {}, call.text("sort"), call.choice("descending", {"false", "true"}) == "true"};
  if (call.text("where").empty()) return choice;
  try {
    choice.cells = json::value_to<std::map<std::string, std::string>>(json::parse(call.text("where")));
  } catch (const std::exception&) {
    throw HttpError(400, R"(where must be an object of texts, as {"side":"buy"})");
  }
  return choice;
}

Views::View make_view(const Call& call, const std::string& name, const When& when) {
  const auto held = [](const Table& table) { return HeldTable(table, Views::kMostBytes, 0); };
  if (name == "pnl" || name == "gains") {
    const Snapshot snapshot(call.live.store.folder(), when);
    const Report report = report_asked(call, snapshot, name);
    return {held(report.table), snapshot.version(), notes_of(report)};
  }
  std::optional<Views::View> view;
  const auto keep = [&](const TableAt& found) { view = {held(found.table), found.version}; };
  if (name == "diff") {
    diff_asked(call, when, keep);
  } else if (std::ranges::count(kTables, name) > 0) {
    call.live.reader.table({name, {call.text("account"), call.text("symbol")}, when}, keep);
  }
  if (!view)
    throw HttpError(400, "table " + in_quotes(name) + ": must be a table's name, or pnl, gains or diff");
  return std::move(*view);
}

/// All that decides a view's rows. Rejects come without a new version, and prices have none.
std::string key_of(const Call& call, const When& when, const LiveStatus& status) {
  std::string key =
      fmt::format("{} {} {}", when.version.value_or(status.version), status.oldest_version, status.rejects);
  for (const char* name :
       {"table", "account", "symbol", "as_of", "timezone", "since", "from", "to", "by", "base", "currency"})
    key += '\xFF' + call.text(name);
  return key + call.live.prices_stamp();
}

}  // namespace

void get_view(const Call& call) {
  call.allow_only({"table", "find", "where", "sort", "descending", "offset", "limit", "format", "account",
                   "symbol", "version", "as_of", "timezone", "since", "from", "to", "by", "base",
                   "currency"});
  const TableForm form = form_asked(call);
  const LiveStatus status = call.live.store.status();
  When when = when_of(call);
  if (!when.as_of) when.version = when.version.value_or(status.version);
  const std::string name = call.text("table").empty() ? "unmatched" : call.text("table");
  const auto [view, rows] = call.live.views.find(key_of(call, when, status), choice_of(call),
                                                 [&] { return make_view(call, name, when); });

  auto shown =
      std::span(*rows).subspan(std::min<std::uint64_t>(call.number("offset").value_or(0), rows->size()));
  shown = shown.first(std::min<std::uint64_t>(call.number("limit").value_or(shown.size()), shown.size()));
  json::object members = view->notes;
  members.insert({{"count", rows->size()},
                  {"total", view->table.size()},
                  {"filled", json::value_from(view->table.filled_columns())}});
  reply_with_table(call, form, {view->table.table_of(shown), view->version}, std::move(members));
}

}  // namespace deltamatch
