#include <fmt/format.h>
#include <simdjson.h>

#include "server/routes/request_rows.hpp"
#include "server/routes/routes.hpp"

namespace deltamatch {
namespace {

void reply_version(const Call& call, Seq version) {
  call.exchange.reply(call.reply_object().add("version", version));
}

void require_lone_server(const Call& call) {
  if (call.live.relay == nullptr) return;
  throw conflict(
      "wrong_role",
      call.exchange.url.path[1] == "trades"
          ? "a worker books only what its stream gives: post to /v1/publish, or use `replay --to nats://…`"
          : "a worker does not reconcile: use `deltamatch reconcile` on its store");
}

template <class Step>
auto through_stream(Step step) {
  try {
    return step();
  } catch (const NetworkError& error) {
    throw HttpError(503,
                    std::string("some partitions may have it, and it can be sent again: ") + error.what());
  }
}

}  // namespace

void post_to_stream(const Call& call) {
  call.allow_only(
      {"profile", "timezone", "date_order", "decimal", "encoding", "account", "currency", "source"});
  if (call.live.relay == nullptr)
    throw conflict("wrong_role", "this server is no cluster's worker: post to /v1/trades");
  RequestBlocks blocks;
  read_body(call, blocks);
  std::vector<Reject> rejects;
  for (const Block& block : blocks.used())
    rejects.insert(rejects.end(), block.rejects.begin(), block.rejects.end());
  if (!rejects.empty()) refuse_rows("some of the rows cannot be read", rejects);
  try {
    through_stream([&] { call.live.relay->publish(blocks.used()); });
  } catch (const InputError& error) {
    throw HttpError(413, error.what());
  }
  call.live.sources.heard_from("http");
  call.exchange.reply(call.reply_object()
                          .add("published", call.live.count_relayed("http", blocks.used()))
                          .add("skipped", Live::skipped_in(blocks.used())));
}

void post_rows(const Call& call) {
  require_lone_server(call);
  call.allow_only({"profile", "timezone", "date_order", "decimal", "encoding", "account", "currency",
                   "source", "partial"});
  const bool partial = call.choice("partial", {"false", "true"}) == "true";
  RequestBlocks blocks;
  read_body(call, blocks);
  const bool may_be_partial = partial && !blocks.has_too_many_rejects();
  const OnReject on_reject = may_be_partial ? OnReject::kTell : OnReject::kRefuseAll;
  const Receipt receipt = is_statement(call) ? call.live.store.book_statement(blocks.used(), on_reject)
                                             : call.live.book("http", blocks.used(), on_reject);
  call.live.sources.heard_from("http");
  if (!receipt.rejects.empty() && !may_be_partial) {
    refuse_rows(fmt::format("{}{} of the rows {} rejected", blocks.has_too_many_rejects() ? "at least " : "",
                            receipt.rejects.size(), receipt.rejects.size() == 1 ? "is" : "are"),
                receipt.rejects);
  }
  Json reply = call.reply_object();
  reply.add("version", receipt.version)
      .add("accepted", receipt.accepted)
      .add("duplicates", receipt.duplicates);
  reply.add("skipped", Live::skipped_in(blocks.used()));
  const LiveStore::Status status = call.live.store.status();
  if (const std::size_t pending = is_statement(call) ? status.statements_pending : status.pending;
      pending > 0)
    reply.add("pending", pending);
  if (partial) reply.add("rejected", receipt.rejects.size()).add("rejects", to_json(receipt.rejects));
  if (!receipt.late_rejects.empty()) reply.add("late_rejects", to_json(receipt.late_rejects));
  call.exchange.reply(reply);
}

void post_resolution(const Call& call) {
  require_lone_server(call);
  call.allow_only({});
  std::vector<Seq> breaks;
  std::string reason;
  std::optional<Seq> version;
  try {
    simdjson::dom::parser parser;
    const std::string_view body = call.exchange.body();
    const simdjson::dom::element request = parser.parse(body.data(), body.size());
    for (const std::uint64_t seq : request["seq"]) breaks.push_back(seq);
    reason = trim(request["reason"].get_string().value());
    // Any other key may be a misspelt guard.
    if (const std::size_t keys = simdjson::dom::object(request).size(); keys > 2) {
      version = request["version"].get_uint64().value();
      if (keys > 3) breaks.clear();
    }
  } catch (const simdjson::simdjson_error&) {
    breaks.clear();
  }
  if (breaks.empty() || reason.empty() || reason.size() > 4096)
    throw HttpError(
        400,
        R"(the body must be {"seq":[…],"reason":"…"}, with some breaks, a reason of up to 4 KiB, and at most a "version" more)");
  const auto seen = version ? std::optional(call.live.breaks_at(*version)) : std::nullopt;
  try {
    reply_version(call,
                  call.live.store.resolve(breaks, call.exchange.url.path.back() == "pair", reason, seen));
  } catch (const Reconciler::NotOpen& error) {
    throw conflict("not_open", error.what());
  }
}

void post_roll(const Call& call) {
  call.allow_only({});
  if (call.live.relay == nullptr) return reply_version(call, call.live.store.roll());
  through_stream([&] { call.live.relay->roll({}); });
  reply_version(call, call.live.store.status().sealed_version);
}

void post_reload(const Call& call) {
  call.allow_only({});
  reply_version(call, call.live.store.reload(call.exchange.url.path[2]));
}

void post_vacuum(const Call& call) {
  call.allow_only({});
  const Vacuumed done = call.live.relay == nullptr
                            ? call.live.store.vacuum()
                            : through_stream([&] { return call.live.relay->vacuum(); });
  const auto list = [](const std::vector<std::string>& names) {
    Json all = Json::array();
    for (const std::string& name : names) all.push(name);
    return all;
  };
  call.exchange.reply(call.reply_object()
                          .add("version", call.live.store.status().version)
                          .add("oldest_version", done.oldest_version)
                          .add("set_aside", list(done.set_aside))
                          .add("deleted", list(done.deleted)));
}

}  // namespace deltamatch
