#include <fmt/format.h>
#include <simdjson.h>

#include "feeds/files/source.hpp"
#include "feeds/files/trade_file.hpp"
#include "feeds/live/wire.hpp"
#include "feeds/server/routes.hpp"

namespace deltamatch {
namespace {

/// Past this many a request is plainly not what its sender meant, and reading on would only fill memory.
constexpr std::size_t kMostRejects = 10'000;

/// A connection keeps a few blocks between requests, which would otherwise map fresh pages for every trade.
class RequestBlocks {
 public:
  RequestBlocks() = default;
  RequestBlocks(const RequestBlocks&) = delete;
  RequestBlocks& operator=(const RequestBlocks&) = delete;
  ~RequestBlocks() { kept().resize(used_ <= kMostKept ? std::min(kept().size(), kMostKept) : 0); }

  Block& spare() { return used_ < kept().size() ? kept()[used_] : kept().emplace_back(); }
  void use_spare() { rejects_ += kept()[used_++].rejects.size(); }
  [[nodiscard]] std::span<Block> used() const { return std::span(kept()).first(used_); }
  [[nodiscard]] bool has_too_many_rejects() const { return rejects_ > kMostRejects; }

 private:
  static constexpr std::size_t kMostKept = 2;
  static std::vector<Block>& kept() {
    thread_local std::vector<Block> blocks;
    return blocks;
  }

  std::size_t used_ = 0;
  std::size_t rejects_ = 0;
};

bool is_statement(const Call& call) {
  return call.exchange.url.path.back() == "statements";
}

Reading reading_for(const Call& call) {
  const Reading& usual = is_statement(call) ? call.statement_reading : call.reading;
  if (call.exchange.url.query.empty()) return usual;
  const ReadOptions given{call.text("profile"), call.text("timezone"), call.text("date_order"),
                          call.text("decimal"), call.text("encoding"), call.text("account"),
                          call.text("currency")};
  if (!given.profile.empty() && !is_built_in_profile(given.profile))
    throw HttpError(400, "profile " + in_quotes(given.profile) + ": a request can name only a built-in one");
  Reading reading = given.profile.empty() ? usual : Reading(given);
  reading.options = overlay(given, usual.options);
  reading.most_held = usual.most_held;
  const Source checks_options(profile_for_header({}), given);
  return reading;
}

void parse_text(const Call& call, const Reading& reading, RequestBlocks& blocks) {
  const std::string_view body = call.exchange.body();
  MemoryBytes bytes(body);
  const std::string source = call.text("source");
  TradeFile file(source.empty() ? "http" : source, bytes, reading, call.live.reading_settings);
  while (!blocks.has_too_many_rejects() && file.next(blocks.spare())) {
    if (file.offset() > kMostBodyBytes)
      throw HttpError(413, "the body unpacks to over 64 MiB: send it in parts");
    call.exchange.count_unpacked(file.offset());
    file.parse(blocks.spare());
    file.finish(blocks.spare());
    blocks.use_spare();
  }
  if (file.preamble_size() >= body.size() && !trim(body).empty() &&
      body.find_first_of("\r\n<") == std::string_view::npos)
    throw InputError(
        "the body is one line, which reads as a header: curl's -d drops line ends, and --data-binary keeps "
        "them");
}

Json to_json(const std::vector<Reject>& rejects) {
  Json list = Json::array();
  for (const Reject& reject : std::span(rejects).first(std::min(rejects.size(), kMostRejects))) {
    list.push(Json()
                  .add("line", reject.line)
                  .add("reason", describe(reject))
                  .add("file", reject.file)
                  .add("column", reject.column)
                  .add("value", reject.value)
                  .add("cause", reject.reason)
                  .add("seq", reject.seq));
  }
  return list;
}

[[noreturn]] void refuse(const std::string& why, const std::vector<Reject>& rejects) {
  HttpError error(422, "nothing was booked: " + why);
  error.body.add("rejects", to_json(rejects));
  throw std::move(error);
}

void reply_version(const Call& call, Seq version) {
  call.exchange.reply(call.reply_object().add("version", version));
}

void read_body(const Call& call, RequestBlocks& blocks) {
  const Reading reading = reading_for(call);
  try {
    if (call.exchange.headers.value("content-type") == kWireType) {
      from_wire(call.exchange.body(), blocks.spare());
      blocks.use_spare();
    } else {
      parse_text(call, reading, blocks);
    }
  } catch (const InputError& error) {
    refuse(error.what(), {});
  }
}

void require_lone_server(const Call& call) {
  if (call.live.relay == nullptr) return;
  throw HttpError(
      409,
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
    throw HttpError(409, "this server is no cluster's worker: post to /v1/trades");
  RequestBlocks blocks;
  read_body(call, blocks);
  std::vector<Reject> rejects;
  for (const Block& block : blocks.used())
    rejects.insert(rejects.end(), block.rejects.begin(), block.rejects.end());
  if (!rejects.empty()) refuse("some of the rows cannot be read", rejects);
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
    refuse(fmt::format("{}{} of the rows cannot be", blocks.has_too_many_rejects() ? "at least " : "",
                       receipt.rejects.size()),
           receipt.rejects);
  }
  Json reply = call.reply_object();
  reply.add("version", receipt.version)
      .add("accepted", receipt.accepted)
      .add("duplicates", receipt.duplicates);
  reply.add("skipped", Live::skipped_in(blocks.used()));
  if (partial) reply.add("rejected", receipt.rejects.size()).add("rejects", to_json(receipt.rejects));
  if (!receipt.late_rejects.empty()) reply.add("late_rejects", to_json(receipt.late_rejects));
  call.exchange.reply(reply);
}

void post_resolution(const Call& call) {
  require_lone_server(call);
  call.allow_only({});
  std::vector<Seq> breaks;
  std::string reason;
  try {
    simdjson::dom::parser parser;
    const std::string_view body = call.exchange.body();
    const simdjson::dom::element request = parser.parse(body.data(), body.size());
    for (const std::uint64_t seq : request["seq"]) breaks.push_back(seq);
    reason = trim(request["reason"].get_string().value());
  } catch (const simdjson::simdjson_error&) {
    breaks.clear();
  }
  if (breaks.empty() || reason.empty() || reason.size() > 4096)
    throw HttpError(
        400, R"(the body must be {"seq":[…],"reason":"…"}, with some breaks and a reason of up to 4 KiB)");
  try {
    reply_version(call, call.live.store.resolve(breaks, call.exchange.url.path.back() == "pair", reason));
  } catch (const Reconciler::NotOpen& error) {
    throw HttpError(409, error.what());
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
