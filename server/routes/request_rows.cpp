#include "server/routes/request_rows.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <charconv>

#include "deltamatch/wire.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostRejects = 10'000;
constexpr std::size_t kMostRunsLent = 3;
constexpr std::size_t kMostRequestsKept = 32;

std::mutex lending;
std::vector<std::vector<Rows>> runs_to_lend;

}  // namespace

std::string with_parameters(const std::string& advice) {
  return absl::StrReplaceAll(
      advice, {{"give --date-order dmy or --date-order mdy", "give date_order=dmy or date_order=mdy"},
               {"give --decimal point or --decimal comma", "give decimal=point or decimal=comma"},
               {"as --encoding ", "as encoding="},
               {"--sheet", "sheet="},
               {"--table", "table="},
               {"check --", "check the parameter "}});
}

Reading reading_for(const Call& call, const Reading& usual) {
  if (call.exchange.url.query.empty()) return usual;
  ReadOptions given{call.text("profile"), call.text("timezone"), call.text("date_order"),
                    call.text("decimal"), call.text("encoding"), call.text("account"),
                    call.text("currency")};
  given.sheet = call.text("sheet");
  given.table = call.text("table");
  given.columns = absl::StrSplit(call.text("columns"), '\n', absl::SkipEmpty());
  if (!given.profile.empty() && !is_built_in_profile(given.profile)) {
    const std::filesystem::path saved = saved_profile(call, given.profile);
    if (!exists(saved))
      throw HttpError(
          400, "profile " + in_quotes(given.profile) + ": a request can name only a built-in or a saved one");
    given.profile = saved;
  }
  return usual.with(given);
}

RequestRows::Lent::Lent() {
  const std::lock_guard lock(lending);
  if (runs_to_lend.empty()) return;
  runs = std::move(runs_to_lend.back());
  runs_to_lend.pop_back();
}

RequestRows::Lent::~Lent() {
  const std::lock_guard lock(lending);
  if (runs.size() <= kMostRunsLent && runs_to_lend.size() < kMostRequestsKept)
    runs_to_lend.push_back(std::move(runs));
}

bool RequestRows::has_too_many_rejects() const {
  return rejects_ > kMostRejects;
}

void RequestRows::parse_text(const Call& call, const Reading& reading) {
  const std::string_view body = call.exchange.body;
  if (call.exchange.headers.value("content-type").starts_with("multipart/"))
    throw InputError("the body is a form: send the file itself, as curl's --data-binary @FILE does");
  MemoryBytes bytes(body);
  const std::string source = call.text("source");
  RowReader file(source.empty() ? "http" : source, bytes, reading, call.live.reading_settings);
  while (!has_too_many_rejects() && file.read(spare())) {
    if (file.offset() > kMostBodyBytes)
      throw HttpError(413, "the body unpacks to over 64 MiB: send it in parts");
    call.exchange.count_body(file.offset());
    use_spare();
  }
  if (file.preamble_size() >= body.size() && !trim(body).empty() &&
      body.find_first_of("\r\n<") == std::string_view::npos)
    throw InputError(
        "the body is one line, which reads as a header: curl's -d drops line ends, and --data-binary keeps "
        "them");
}

void RequestRows::parse_runs(std::string_view body) {
  while (!body.empty()) {
    std::size_t size = 0;
    const char* const end = std::from_chars(body.begin(), body.end(), size).ptr;
    body = {end, body.end()};
    if (!body.starts_with('\n') || size >= body.size())
      throw InputError("it is not runs of rows, each after its size");
    from_wire(body.substr(1, size), spare());
    use_spare();
    body.remove_prefix(size + 1);
  }
}

RequestRows::RequestRows(const Call& call, const Reading& usual) {
  const Reading reading = reading_for(call, usual);
  try {
    const std::string_view type = call.exchange.headers.value("content-type");
    if (type == kWireType) {
      from_wire(call.exchange.body, spare());
      use_spare();
    } else {
      type == kWireRunsType ? parse_runs(call.exchange.body) : parse_text(call, reading);
    }
  } catch (const InputError& error) {
    refuse_rows(error.what(), {});
  }
}

json::array to_json(const std::vector<Reject>& rejects) {
  json::array list;
  for (const Reject& reject : std::span(rejects).first(std::min(rejects.size(), kMostRejects))) {
    list.emplace_back(json::object{{"line", reject.line},
                                   {"reason", legible(with_parameters(describe(reject)))},
                                   {"file", reject.file},
                                   {"column", legible(reject.column)},
                                   {"value", legible(reject.value)},
                                   {"cause", legible(with_parameters(reject.reason))},
                                   {"seq", reject.seq}});
  }
  return list;
}

json::array to_json(const std::vector<Warning>& warnings) {
  json::array list;
  for (const Warning& warning : std::span(warnings).first(std::min(warnings.size(), kMostRejects))) {
    list.emplace_back(json::object{{"kind", to_string(warning.kind)},
                                   {"id", warning.id},
                                   {"account", warning.account},
                                   {"symbol", warning.symbol},
                                   {"source", source_of(warning)},
                                   {"message", legible(warning.message)}});
  }
  return list;
}

void refuse_rows(const std::string& why, const std::vector<Reject>& rejects) {
  HttpError error(422, "nothing was booked: " + with_parameters(why));
  error.body["rejects"] = to_json(rejects);
  throw std::move(error);
}

}  // namespace deltamatch
