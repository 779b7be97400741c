#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "deltamatch/changes.hpp"
#include "deltamatch/reconcile.hpp"
#include "server/routes/request_rows.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/table_reply.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kLongestText = 4096;

void carry_out(const Call& call, DeskOrder order) {
  order.author = call.author();
  const auto try_in = [&](LiveStore& copy) {
    json::object reply{{"version", BreakDesk(copy).carry_out(order)}};
    if (order.kind != DeskOrder::Kind::kPositions) return reply;
    TextOutput breaks;
    table_of(Snapshot(copy.folder()), "position_breaks").write(TableFormat::kJson, breaks);
    reply["position_breaks"] = json::parse(breaks.text);
    return reply;
  };
  if (rehearse(call, try_in)) return;
  call.exchange.reply(call.reply_object({{"version", call.live.carry_out(order)}}));
}

/// Any other key may be a misspelt guard.
json::object body_with(const Call& call, std::initializer_list<std::string_view> keys) {
  json::object body = json::parse(call.exchange.body).as_object();
  for (const auto& member : body) {
    if (std::ranges::count(keys, std::string_view(member.key())) == 0)
      throw std::invalid_argument("it has an unknown key");
  }
  return body;
}

std::string text_in(const json::object& body, std::string_view key) {
  std::string text(body.contains(key) ? trim(body.at(key).as_string()) : "");
  if (text.size() > kLongestText) throw std::invalid_argument("its text is too long");
  return text;
}

/// Up to `limit` of each table's, and how many each has.
void add_first_changes(const Table& changes, std::uint64_t limit, json::object& reply) {
  std::map<std::string, std::uint64_t> counts;
  json::array first;
  changes.for_each_object([&](std::string_view text) {
    json::value change = json::parse(text);
    if (++counts[std::string(change.at("table").as_string())] <= limit) first.push_back(std::move(change));
  });
  reply.insert({{"change_counts", json::value_from(counts)}, {"changes", std::move(first)}});
}

}  // namespace

bool rehearse(const Call& call, absl::FunctionRef<json::object(LiveStore&)> write) {
  const TableForm form = form_named(call);
  if (call.exchange.url.query.empty() || call.choice("dry_run", {"false", "true"}) == "false") return false;
  const Rehearsal rehearsal(call.live.store.folder());
  json::object reply = call.reply_object({{"dry_run", true}});
  {
    LiveStore copy(rehearsal.folder(), {});
    for (const auto& member : write(copy)) reply.insert(member);
  }
  const Table changes = rehearsal.changes();
  if (const auto limit = call.number("limit"); limit && form.is_object) {
    add_first_changes(changes, *limit, reply);
    call.exchange.reply(reply);
    return true;
  }
  auto body = call.new_spool();
  if (form.is_object) body->write(open_at(reply, "changes"));
  changes.write(form.format, *body);
  if (form.is_object) body->write("}\n");
  call.exchange.reply(form.content_type(), std::move(body));
  return true;
}

void post_action(const Call& call) {
  using enum DeskOrder::Kind;
  call.allow_only({"dry_run", "format", "limit"});
  DeskOrder order{std::ranges::find(kBreakActions, call.exchange.url.path.back(), [](const auto& action) {
                    return action.first;
                  })->second};
  const std::string key = order.kind == kNote ? "note" : order.kind == kAssign ? "to" : "reason";
  try {
    const json::object body = body_with(call, {"seq", key, "version"});
    order.breaks = json::value_to<std::vector<Seq>>(body.at("seq"));
    order.text = text_in(body, key);
    if (body.contains("version")) order.seen_at = body.at("version").to_number<Seq>();
  } catch (const std::exception&) {
    order.breaks.clear();
  }
  if (order.breaks.empty() || (order.text.empty() && order.kind != kAccept && order.kind != kUndo))
    throw HttpError(400, R"(the body must be {"seq":[…],")" + key + R"(":"…"}, with some breaks, a )" +
                             (order.kind == kAssign ? "name" : key) +
                             R"( of up to 4 KiB, and at most a "version" more)");
  carry_out(call, std::move(order));
}

void post_sign_off(const Call& call) {
  call.allow_only({"timezone", "dry_run", "format", "limit"});
  DeskOrder order{DeskOrder::Kind::kSignOff};
  std::string date;
  try {
    const json::object body = body_with(call, {"date", "accounts", "counterparty", "reason"});
    if (body.contains("accounts"))
      order.accounts = json::value_to<std::vector<std::string>>(body.at("accounts"));
    order.counterparty = text_in(body, "counterparty");
    order.text = text_in(body, "reason");
    date = text_in(body, "date");
  } catch (const std::exception&) {
    throw HttpError(
        400,
        R"(the body must be {"date":"2026-03-02"}, and may have "accounts":[…], "counterparty" and a "reason" of up to 4 KiB)");
  }
  set_day(order, "date", date, overlay({.timezone = call.text("timezone")}, call.reading.options));
  carry_out(call, std::move(order));
}

void post_positions(const Call& call) {
  call.allow_only({"date", "counterparty", "timezone", "date_order", "decimal", "encoding", "account",
                   "currency", "sheet", "table", "dry_run", "format", "limit"});
  DeskOrder order{.kind = DeskOrder::Kind::kPositions, .counterparty = call.text("counterparty")};
  Reading reading = reading_for(call, call.live.reading_of(order.counterparty, call.statement_reading));
  // That is how they write their trades.
  reading.profile = nullptr;
  set_day(order, "date", call.text("date"), overlay(reading.options, call.reading.options));
  reading.undated = order.date;
  MemoryBytes bytes(call.exchange.body);
  ReplaySummary summary;
  order.positions = read_held_positions("http", bytes, reading, summary);
  if (!summary.rejects.empty()) refuse_rows("some of the rows cannot be read", summary.rejects);
  carry_out(call, std::move(order));
}

}  // namespace deltamatch
