#include "tests/support/day.hpp"

#include <algorithm>
#include <utility>

#include "deltamatch/table.hpp"

namespace deltamatch::test {
namespace {

using Cells = std::vector<std::string>;

std::vector<Cells> parse_csv(std::string_view csv) {
  std::vector<Cells> rows;
  Cells row(1);
  bool quoted = false;
  for (std::size_t at = 0; at < csv.size(); ++at) {
    const char c = csv[at];
    if (c == '"') {
      if (!quoted && at > 0 && csv[at - 1] == '"') row.back() += c;
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      row.emplace_back();
    } else if (c == '\n' && !quoted) {
      rows.push_back(std::exchange(row, Cells(1)));
    } else {
      row.back() += c;
    }
  }
  return rows;
}

std::string with_times(std::string_view text) {
  std::string full;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view minute = text.substr(at + 1, 2);
    const bool is_time = text[at] == '@' && minute.size() == 2 &&
                         minute.find_first_not_of("0123456789") == std::string_view::npos;
    full += is_time ? "2026-05-11T10:" + std::string(minute) + ":00Z" : std::string(1, text[at]);
    at += is_time ? 2 : 0;
  }
  return full;
}

}  // namespace

std::string project(std::string_view csv, std::string_view columns) {
  const std::vector<Cells> rows = parse_csv(csv);
  const Cells wanted = parse_csv(std::string(columns) + '\n').front();
  std::string text;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (row > 1) text += " | ";
    for (const std::string& name : wanted) {
      const auto column = static_cast<std::size_t>(std::ranges::find(rows[0], name) - rows[0].begin());
      text += (&name == wanted.data() ? "" : ",") + rows[row].at(column);
    }
  }
  return text;
}

std::string table_csv(Engine& engine, std::string_view name, unsigned threads) {
  TextOutput output;
  table_of(engine, name).write(TableFormat::kCsv, output, threads);
  return output.text;
}

Day::Day(std::string_view text, Settings settings, ReadOptions options)
    : engine(std::move(settings)), options_(std::move(options)) {
  then(text);
}

Day Day::with_profile(std::string_view profile, std::string_view text) {
  Scratch scratch;
  return Day(text, {}, {.profile = scratch.write("profile.toml", profile)});
}

Day& Day::then(std::string_view text) {
  Scratch scratch;
  summary = replay(engine, {scratch.write("day", with_times(text))}, {.read = options_, .threads = 2});
  std::uint64_t accounted = summary.accepted + summary.duplicates + summary.rejects.size();
  for (const auto& [reason, count] : summary.skipped) accounted += count;
  CHECK(summary.read == accounted);
  return *this;
}

std::string Day::rejected() const {
  std::string text;
  for (const Reject& reject : summary.rejects) {
    text += (text.empty() ? "" : " | ") + std::to_string(reject.line) + (reject.column.empty() ? "" : " ") +
            reject.column;
  }
  return text;
}

bool Day::says(std::string_view words) const {
  return !summary.rejects.empty() && contains(summary.rejects.front().reason, words);
}

}  // namespace deltamatch::test
