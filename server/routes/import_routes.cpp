// How a file would be read, and the profiles that a store keeps.
#include <absl/strings/ascii.h>

#include <boost/json/value_from.hpp>

#include "server/routes/request_rows.hpp"
#include "server/routes/routes.hpp"
#include "system/output.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kSampleRows = 20;
constexpr std::size_t kRowsCompared = 1000;
constexpr std::size_t kLongestProfileName = 60;

json::object as_read(const Trade& row, std::uint64_t line) {
  const auto figure = [](const std::optional<Decimal>& value) { return value ? value->to_string() : ""; };
  return {{"line", std::to_string(line)},
          {"action", to_string(row.action)},
          {"id", row.id},
          {"ref", row.ref},
          {"time", row.time ? to_string(*row.time) : ""},
          {"account", row.account},
          {"symbol", row.symbol},
          {"currency", row.currency},
          {"side", to_string(row.side)},
          {"quantity", figure(row.quantity)},
          {"price", figure(row.price)},
          {"fee", figure(row.fee)},
          {"multiplier", figure(row.multiplier)}};
}

json::array first_rows(const Call& call, const Reading& usual) {
  json::array sample;
  for (RequestRows rows(call, usual); const Rows& run : rows.runs()) {
    if (sample.size() == kSampleRows) break;
    const std::vector<Trade> trades = run.trades();
    for (std::size_t at = 0; at < trades.size() && sample.size() < kSampleRows; ++at)
      sample.emplace_back(as_read(trades[at], run.outline(at).line));
  }
  return sample;
}

/// The first rows of the body, as they are read.
json::array start_of(const Call& call, const Reading& reading) {
  MemoryBytes bytes(call.exchange.body);
  RowReader reader(call.text("source"), bytes, reading, call.live.reading_settings);
  json::array read;
  for (Rows run; read.size() < kRowsCompared && reader.read(run);) {
    for (const Trade& row : run.trades()) read.emplace_back(as_read(row, 0));
  }
  return read;
}

void save_profile(const Call& call, const std::string& name, const std::string& text, const Reading& usual) {
  if (is_built_in_profile(name))
    throw HttpError(400, in_quotes(name) + " is a built-in profile: choose another name");
  const std::filesystem::path path = saved_profile(call, name);
  create_directory(path.parent_path());
  WholeFile file(path);
  file.write(text);
  file.sync();
  // Rows that were read otherwise the next time would not be known for the same.
  if (start_of(call, usual.with({.profile = file.draft()})) != start_of(call, reading_for(call, usual)))
    throw HttpError(
        400, "it is not saved, as a profile alone would read this file differently: write one by hand");
  file.publish();
}

}  // namespace

std::filesystem::path saved_profile(const Call& call, const std::string& name) {
  const auto is_plain = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (name.size() > kLongestProfileName || !std::ranges::all_of(name, is_plain))
    throw HttpError(
        400, "profile " + in_quotes(name) +
                 ": a request can name only a built-in or a saved one, in up to 60 letters, digits, - and _");
  return call.live.store.folder() / kKeptProfiles / (name + ".toml");
}

void get_profiles(const Call& call) {
  call.allow_only({});
  std::vector<std::string> saved;
  std::error_code none;
  for (const auto& entry :
       std::filesystem::directory_iterator(call.live.store.folder() / kKeptProfiles, none)) {
    if (entry.path().extension() == ".toml") saved.push_back(legible(entry.path().stem().string()));
  }
  std::ranges::sort(saved);
  call.exchange.reply(call.reply_object(
      {{"saved", json::value_from(saved)}, {"built_in", json::value_from(built_in_profile_names())}}));
}

void post_inspect(const Call& call) {
  call.allow_only({"profile", "columns", "timezone", "date_order", "decimal", "encoding", "account",
                   "currency", "sheet", "table", "source", "counterparty", "side", "save_as"});
  const Reading& usual = call.choice("side", {"ours", "theirs"}) == "ours"
                             ? call.reading
                             : call.live.reading_of(call.text("counterparty"), call.statement_reading);
  MemoryBytes bytes(call.exchange.body);
  FileLayout layout;
  try {
    layout = layout_of(call.text("source"), bytes, reading_for(call, usual), call.live.reading_settings);
  } catch (const InputError& error) {
    throw HttpError(400, with_parameters(error.what()));
  }
  json::array columns;
  for (const FileLayout::Column& column : layout.by_column)
    columns.emplace_back(
        json::object{{"name", legible(column.name)}, {"use", column.use}, {"field", column.field}});
  const std::string profile = legible(profile_to_keep(layout, reading_for(call, usual).options));
  if (const std::string name = call.text("save_as"); !name.empty()) {
    if (!layout.is_readable)
      throw HttpError(400,
                      "a profile that cannot read its file is not saved: " + legible(layout.description));
    save_profile(call, name, profile, usual);
  }
  call.exchange.reply(
      call.reply_object({{"readable", layout.is_readable},
                         {"description", legible(with_parameters(layout.description))},
                         {"columns", std::move(columns)},
                         {"fields", json::value_from(layout.fields)},
                         {"kinds", json::value_from(layout.kinds)},
                         {"notes", json::value_from(layout.notes)},
                         {"rows", layout.is_readable ? first_rows(call, usual) : json::array()},
                         {"profile", profile}}));
}

}  // namespace deltamatch
