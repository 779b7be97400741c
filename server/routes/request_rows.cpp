#include "server/routes/request_rows.hpp"

#include <absl/strings/str_replace.h>

#include "feeds/source.hpp"
#include "feeds/trade_file.hpp"
#include "api/wire.hpp"

namespace deltamatch {
namespace {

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

/// The readers' advice names the command's flags.
std::string with_parameters(const std::string& advice) {
  return absl::StrReplaceAll(
      advice, {{"give --date-order dmy or --date-order mdy", "give date_order=dmy or date_order=mdy"},
               {"give --decimal point or --decimal comma", "give decimal=point or decimal=comma"},
               {"as --encoding ", "as encoding="},
               {"check --", "check the parameter "}});
}

void parse_text(const Call& call, const Reading& reading, RequestBlocks& blocks) {
  const std::string_view body = call.exchange.body();
  if (call.exchange.headers.value("content-type").starts_with("multipart/"))
    throw InputError("the body is a form: send the file itself, as curl's --data-binary @FILE does");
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

}  // namespace

bool is_statement(const Call& call) {
  return call.exchange.url.path.back() == "statements";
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
    refuse_rows(error.what(), {});
  }
}

Json to_json(const std::vector<Reject>& rejects) {
  Json list = Json::array();
  for (const Reject& reject : std::span(rejects).first(std::min(rejects.size(), kMostRejects))) {
    list.push(Json()
                  .add("line", reject.line)
                  .add("reason", with_parameters(describe(reject)))
                  .add("file", reject.file)
                  .add("column", reject.column)
                  .add("value", reject.value)
                  .add("cause", with_parameters(reject.reason))
                  .add("seq", reject.seq));
  }
  return list;
}

void refuse_rows(const std::string& why, const std::vector<Reject>& rejects) {
  HttpError error(422, "nothing was booked: " + with_parameters(why));
  error.body.add("rejects", to_json(rejects));
  throw std::move(error);
}

}  // namespace deltamatch
