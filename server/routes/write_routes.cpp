#include <fmt/format.h>

#include <boost/json/value_from.hpp>

#include "server/routes/request_rows.hpp"
#include "server/routes/routes.hpp"

namespace deltamatch {
namespace {

void reply_version(const Call& call, Seq version) {
  call.exchange.reply(call.reply_object({{"version", version}}));
}

void require_all_read(std::span<Rows> runs) {
  std::vector<Reject> rejects;
  for (Rows& run : runs) rejects.insert(rejects.end(), run.rejects().begin(), run.rejects().end());
  if (!rejects.empty()) refuse_rows("some of the rows cannot be read", rejects);
}

template <class Publish>
auto within_a_message(Publish publish) {
  try {
    return publish();
  } catch (const InputError& error) {
    throw HttpError(413, error.what());
  }
}

/// Trades or a statement, from their being read to their being answered.
class PostedBatch {
 public:
  PostedBatch(const Call& call, const Reading& reading)
      : call_(call), is_partial_(call.choice("partial", {"false", "true"}) == "true"), rows_(call, reading) {
    booking = {.rows = rows_.runs(),
               .on_reject = is_partial_ && !rows_.has_too_many_rejects() ? Booking::OnReject::kTell
                                                                         : Booking::OnReject::kRefuseAll,
               .author = call.author()};
  }

  /// `pending` is how many of its side's edits now wait.
  json::object reply(std::uint64_t pending) {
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
    return body;
  }

  Booking booking;

 private:
  const Call call_;
  const bool is_partial_;
  RequestRows rows_;
};

}  // namespace

void post_trades(const Call& call, WriteQueue& queue, const Done& done) {
  if (call.live.worker != nullptr && call.text("dry_run") != "true")
    throw conflict(
        "wrong_role",
        "a worker books only what its stream gives: post to /v1/publish, or use `replay --to nats://…`");
  call.allow_only({"profile", "columns", "timezone", "date_order", "decimal", "encoding", "account",
                   "currency", "sheet", "table", "source", "partial", "dry_run", "format", "limit"});
  const auto posted = std::make_shared<PostedBatch>(call, call.reading);
  const auto book_in = [&](LiveStore& copy) {
    copy.book({&posted->booking, 1});
    return posted->reply(copy.status().pending);
  };
  if (rehearse(call, book_in)) return done(nullptr);
  queue.book(posted->booking, [posted, call, done](std::exception_ptr failure) {
    try {
      if (!failure) call.exchange.reply(posted->reply(call.live.store.status().pending));
    } catch (const HttpError&) {
      failure = std::current_exception();
    }
    done(failure);
  });
}

void post_statement(const Call& call) {
  call.allow_only({"profile", "columns", "timezone", "date_order", "decimal", "encoding", "account",
                   "currency", "sheet", "table", "source", "partial", "counterparty", "replace", "date",
                   "dry_run", "format", "limit"});
  StatementTerms terms{call.text("counterparty"), call.choice("replace", {"false", "true"}) == "true"};
  if (DeskOrder dated; !call.text("date").empty()) {
    set_day(dated, "date", call.text("date"), {});
    terms.date = dated.date;
  }
  if (terms.replaces && call.text("partial") == "true")
    throw HttpError(400, "a statement that replaces is booked whole, so it cannot be partial");
  PostedBatch posted(call, call.live.reading_of(terms.counterparty, call.statement_reading));
  const auto book_in = [&](LiveStore& store) {
    BreakDesk(store).book_statement(posted.booking, terms);
    return posted.reply(store.status().statements_pending);
  };
  if (rehearse(call, book_in)) return;
  if (call.live.worker == nullptr) return call.exchange.reply(book_in(call.live.store));
  require_all_read(posted.booking.rows);
  BreakDesk(call.live.store).check(posted.booking.rows, terms);
  posted.booking.on_reject = Booking::OnReject::kKeep;
  posted.booking.receipt = within_a_message(
      [&] { return call.live.worker->publish_statement(posted.booking.rows, terms, call.author()); });
  json::object reply = posted.reply(call.live.store.status().statements_pending);
  if (!posted.booking.receipt.rejects.empty()) reply["rejects"] = to_json(posted.booking.receipt.rejects);
  call.exchange.reply(reply);
}

void post_to_stream(const Call& call) {
  call.allow_only({"profile", "columns", "timezone", "date_order", "decimal", "encoding", "account",
                   "currency", "sheet", "table", "source"});
  if (call.live.worker == nullptr)
    throw conflict("wrong_role", "this server is no cluster's worker: post to /v1/trades");
  RequestRows rows(call, call.reading);
  require_all_read(rows.runs());
  within_a_message([&] { call.live.worker->publish(rows.runs(), call.exchange.sender); });
  call.live.sources.heard_from("http");
  call.exchange.reply(call.reply_object(
      {{"published", call.live.count_relayed("http", rows.runs())}, {"skipped", skipped_in(rows.runs())}}));
}

void post_roll(const Call& call) {
  call.allow_only({"dry_run"});
  if (!rehearse(call, [](LiveStore& copy) { return json::object{{"version", copy.roll()}}; }))
    reply_version(call, call.live.roll({}));
}

void post_reload(const Call& call) {
  call.allow_only({});
  reply_version(call, call.live.store.reload(call.exchange.url.path[2]));
}

void post_vacuum(const Call& call) {
  call.allow_only({"dry_run"});
  const Vacuumed done = call.choice("dry_run", {"false", "true"}) == "true"
                            ? plan_vacuum(call.live.store.folder())
                        : call.live.worker == nullptr ? call.live.store.vacuum()
                                                      : call.live.worker->vacuum();
  call.exchange.reply(call.reply_object({{"version", call.live.store.status().version},
                                         {"oldest_version", done.oldest_version},
                                         {"set_aside", json::value_from(done.set_aside)},
                                         {"deleted", json::value_from(done.deleted)}}));
}

}  // namespace deltamatch
