#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "server/routes/request_rows.hpp"
#include "server/routes/routes.hpp"

namespace deltamatch {
namespace {

void reply_version(const Call& call, Seq version) {
  call.exchange.reply(call.reply_object({{"version", version}}));
}

void require_lone_server(const Call& call) {
  if (call.live.worker == nullptr) return;
  throw conflict(
      "wrong_role",
      call.exchange.url.path[1] == "trades"
          ? "a worker books only what its stream gives: post to /v1/publish, or use `replay --to nats://…`"
          : "a worker does not reconcile: use `deltamatch reconcile` on its store");
}

/// Trades or a statement, from their being read to their being answered.
class PostedBatch {
 public:
  PostedBatch(const Call& call, const Reading& reading)
      : call_(call), is_partial_(wants_partial(call)), rows_(call, reading) {
    booking = {rows_.runs(), is_partial_ && !rows_.has_too_many_rejects() ? Booking::OnReject::kTell
                                                                          : Booking::OnReject::kRefuseAll};
  }

  /// `pending` is how many of its side's edits now wait.
  void reply(std::uint64_t pending) {
    const Receipt& receipt = booking.receipt;
    call_.live.sources.heard_from("http");
    if (!receipt.rejects.empty() && booking.on_reject == Booking::OnReject::kRefuseAll) {
      refuse_rows(fmt::format("{}{} of the rows {} rejected", rows_.has_too_many_rejects() ? "at least " : "",
                              receipt.rejects.size(), receipt.rejects.size() == 1 ? "is" : "are"),
                  receipt.rejects);
    }
    json::object body{{"store", call_.live.store.id()},
                      {"version", receipt.version},
                      {"accepted", receipt.accepted},
                      {"duplicates", receipt.duplicates},
                      {"skipped", skipped_in(rows_.runs())}};
    if (pending > 0) body["pending"] = pending;
    if (is_partial_)
      body.insert({{"rejected", receipt.rejects.size()}, {"rejects", to_json(receipt.rejects)}});
    if (!receipt.late_rejects.empty()) body["late_rejects"] = to_json(receipt.late_rejects);
    if (!receipt.warnings.empty()) body["warnings"] = to_json(receipt.warnings);
    call_.exchange.reply(body);
  }

  Booking booking;

 private:
  static bool wants_partial(const Call& call) {
    require_lone_server(call);
    call.allow_only({"profile", "timezone", "date_order", "decimal", "encoding", "account", "currency",
                     "sheet", "table", "source", "partial"});
    return call.choice("partial", {"false", "true"}) == "true";
  }

  const Call call_;
  const bool is_partial_;
  RequestRows rows_;
};

}  // namespace

void post_trades(const Call& call, WriteQueue& queue, const Done& done) {
  const auto posted = std::make_shared<PostedBatch>(call, call.reading);
  queue.book(posted->booking, [posted, &store = call.live.store, done](std::exception_ptr failure) {
    try {
      if (!failure) posted->reply(store.status().pending);
    } catch (const HttpError&) {
      failure = std::current_exception();
    }
    done(failure);
  });
}

void post_statement(const Call& call) {
  PostedBatch posted(call, call.statement_reading);
  BreakDesk(call.live.store).book_statement(posted.booking);
  posted.reply(call.live.store.status().statements_pending);
}

void post_to_stream(const Call& call) {
  call.allow_only({"profile", "timezone", "date_order", "decimal", "encoding", "account", "currency", "sheet",
                   "table", "source"});
  if (call.live.worker == nullptr)
    throw conflict("wrong_role", "this server is no cluster's worker: post to /v1/trades");
  RequestRows rows(call, call.reading);
  std::vector<Reject> rejects;
  for (Rows& run : rows.runs()) rejects.insert(rejects.end(), run.rejects().begin(), run.rejects().end());
  if (!rejects.empty()) refuse_rows("some of the rows cannot be read", rejects);
  try {
    call.live.worker->publish(rows.runs());
  } catch (const InputError& error) {
    throw HttpError(413, error.what());
  }
  call.live.sources.heard_from("http");
  call.exchange.reply(call.reply_object(
      {{"published", call.live.count_relayed("http", rows.runs())}, {"skipped", skipped_in(rows.runs())}}));
}

void post_resolution(const Call& call) {
  require_lone_server(call);
  call.allow_only({});
  std::vector<Seq> breaks;
  std::string reason;
  std::optional<Seq> version;
  try {
    const json::value request = json::parse(call.exchange.body);
    breaks = json::value_to<std::vector<Seq>>(request.at("seq"));
    reason = trim(request.at("reason").as_string());
    // Any other key may be a misspelt guard.
    if (const std::size_t keys = request.as_object().size(); keys > 2) {
      version = request.at("version").to_number<Seq>();
      if (keys > 3) breaks.clear();
    }
  } catch (const std::exception&) {
    breaks.clear();
  }
  if (breaks.empty() || reason.empty() || reason.size() > 4096)
    throw HttpError(
        400,
        R"(the body must be {"seq":[…],"reason":"…"}, with some breaks, a reason of up to 4 KiB, and at most a "version" more)");
  const auto seen = version ? std::optional(call.live.reader.breaks_at(*version)) : std::nullopt;
  try {
    reply_version(
        call,
        BreakDesk(call.live.store).resolve(breaks, call.exchange.url.path.back() == "pair", reason, seen));
  } catch (const BreakDesk::NotOpen& error) {
    throw conflict("not_open", error.what());
  }
}

void post_roll(const Call& call) {
  call.allow_only({});
  reply_version(call, call.live.roll({}));
}

void post_reload(const Call& call) {
  call.allow_only({});
  reply_version(call, call.live.store.reload(call.exchange.url.path[2]));
}

void post_vacuum(const Call& call) {
  call.allow_only({});
  const Vacuumed done = call.live.worker == nullptr ? call.live.store.vacuum() : call.live.worker->vacuum();
  call.exchange.reply(call.reply_object({{"version", call.live.store.status().version},
                                         {"oldest_version", done.oldest_version},
                                         {"set_aside", json::value_from(done.set_aside)},
                                         {"deleted", json::value_from(done.deleted)}}));
}

}  // namespace deltamatch
