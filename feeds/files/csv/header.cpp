#include "feeds/files/csv/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/rows/text.hpp"
#include "feeds/files/csv/records.hpp"
#include "feeds/files/fix/message.hpp"
#include "feeds/tables/formula_guard.hpp"

namespace deltamatch {
namespace {

constexpr std::uint32_t kMostTitles = 500;
constexpr std::size_t kMostColumns = 2 * kMaxAttributeColumns;

std::string describe(const Layout& layout, std::uint32_t line) {
  std::vector<std::string> shown;
  for (const std::string& name : layout.names) {
    if (shown.size() < 40) shown.push_back(in_quotes(name));
  }
  return fmt::format(
      "found no column for {} among {} on line {}: rename the columns, or map them in a --profile, which "
      "`deltamatch inspect` can start",
      fmt::join(layout.missing(), ", "), fmt::join(shown, ", "), line);
}

std::optional<CsvHeader> find_header(const FileStart& start, bool needs_time,
                                     std::optional<UnknownLayout>& why_not) {
  std::pair<std::size_t, std::size_t> likeliest;
  std::uint32_t lines = 0;
  std::uint32_t titles = 0;
  for (std::string_view rest = start.text; !rest.empty() && titles <= kMostTitles; ++lines) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.size() > kMaxRowBytes) {
      why_not.emplace(fmt::format("line {} is over 1 MiB long", lines + 1));
      return std::nullopt;
    }
    if (find_fix_message(line, 0) != std::string_view::npos) break;
    const bool blank = line.find_first_not_of(",;|\t\r ") == std::string_view::npos;
    for (const char delimiter : {',', ';', '\t', '|'}) {
      QuotedRecord record(delimiter, 0);
      if (blank || record.read(rest, false) != QuotedRecord::Outcome::kRead) continue;
      if (record.cells.size() > kMostColumns) {
        why_not.emplace(fmt::format("line {} has over {} columns", lines + 1, kMostColumns));
        return std::nullopt;
      }
      for (std::string_view& cell : record.cells) cell = unguarded(trim(cell));
      const Profile& profile = start.profile_for(record.cells);
      const auto fitted = Layout::of(record.cells, profile);
      const Layout& layout = *fitted;
      if (layout.missing(needs_time).empty()) {
        const auto inner_lines =
            static_cast<std::uint32_t>(std::ranges::count(rest.substr(0, record.size() - 1), '\n'));
        return CsvHeader{delimiter,
                         &profile,
                         fitted,
                         start.text.size() - rest.size() + record.size(),
                         lines + inner_lines + 1,
                         titles};
      }
      if (const std::pair likeness(layout.fields_found(), layout.names.size()); likeness > likeliest) {
        likeliest = likeness;
        why_not.emplace(describe(layout, lines + 1), layout.names);
      }
    }
    titles += static_cast<std::uint32_t>(!blank);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<CsvHeader> find_csv_header(const FileStart& start, std::optional<UnknownLayout>& why_not) {
  auto header = find_header(start, true, why_not);
  return header || !start.reading.undated ? header : find_header(start, false, why_not);
}

}  // namespace deltamatch
