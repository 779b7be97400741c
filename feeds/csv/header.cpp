#include "feeds/csv/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "feeds/csv/footers.hpp"
#include "feeds/csv/records.hpp"
#include "feeds/fix/message.hpp"
#include "values/formula_guard.hpp"
#include "values/nearest.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

std::string describe(const Layout& layout, const Profile& profile, std::uint32_t line) {
  std::vector<std::string> shown;
  for (const std::string& name : layout.names) {
    if (shown.size() < 40) shown.push_back(in_quotes(name));
  }
  if (!layout.unmet.empty() && !is_built_in_profile(profile.name)) {
    return fmt::format("found no column for {} among {} on line {}, which lacks the profile's {}",
                       fmt::join(layout.missing(), ", "), fmt::join(shown, ", "), line,
                       fmt::join(layout.unmet, ", "));
  }
  std::string guesses;
  for (const std::string_view field : layout.missing()) {
    if (const std::string near = nearest(field, layout.names); !near.empty())
      guesses += fmt::format(" --column '{}={}'", field, printable(near));
  }
  if (!guesses.empty()) guesses = ". Did you mean" + guesses + '?';
  return fmt::format(
      "found no column for {} among {} on line {}: name each, as --column {}=HEADER, or map them in a "
      "--profile, which "
      "`deltamatch inspect` can start{}",
      fmt::join(layout.missing(), ", "), fmt::join(shown, ", "), line, layout.missing().front(), guesses);
}

/// A column that was named may be absent from one of several files, but not while one nearly like it is
/// there.
void require_no_slip(const Layout& layout, const ReadOptions& options) {
  for (const std::string_view choice : options.columns) {
    const std::string_view header = trim(choice.substr(choice.find('=') + 1));
    const auto is_it = [&](const std::string& name) { return fold(name) == fold(header); };
    if (header.starts_with('#') || std::ranges::any_of(layout.names, is_it)) continue;
    if (const std::string near = nearest(header, layout.names); !near.empty())
      throw InputError(
          fmt::format("it has no column {}. Did you mean {}?", in_quotes(header), in_quotes(near)));
  }
}

std::shared_ptr<const Layout> without_joined_attributes(std::shared_ptr<const Layout> layout,
                                                        const FileStart& start) {
  if (start.joined_columns() == 0) return layout;
  auto own = std::make_shared<Layout>(*layout);
  const auto is_joined = [&](std::size_t cell) { return cell + start.joined_columns() >= own->names.size(); };
  std::erase_if(own->attributes, [&](const Layout::Attribute& column) { return is_joined(column.cell); });
  std::erase_if(own->unread, [&](const Layout::Unread& column) { return is_joined(column.cell); });
  return own;
}

std::shared_ptr<const Layout> with_title(std::shared_ptr<const Layout> layout, std::string_view above) {
  if (std::ranges::none_of(layout->rules, [](const auto& rule) { return rule.title_source.has_value(); }))
    return layout;
  auto titled = std::make_shared<Layout>(*layout);
  above.remove_prefix(std::min(above.find_first_not_of(",;|\t\r\n \""), above.size()));
  titled->title = above.substr(0, above.find_first_of("\"\r\n"));
  return titled;
}

/// A column called Type holds the side in some files, and the kind of asset or of order in others.
std::shared_ptr<const Layout> with_side_found(std::shared_ptr<const Layout> layout, const Profile& profile,
                                              std::string_view rows, char delimiter) {
  if (layout->has_side() || profile.signed_quantity) return layout;
  constexpr int kMostRowsSeen = 200;
  QuotedRecord row(delimiter, layout->names.size());
  for (int seen = 0; seen < kMostRowsSeen && !rows.empty(); ++seen, rows.remove_prefix(row.size())) {
    if (row.read(rows, false) != QuotedRecord::Outcome::kRead) break;
    const auto side = std::ranges::find_if(layout->attributes, [&](const Layout::Attribute& column) {
      const std::string name = fold(column.name);
      return (name.ends_with("type") || name == "transaction" || name == "activity" ||
              layout->has_rarer_names) &&
             column.cell < row.cells.size() && profile.spells_out_side(row.cells[column.cell]);
    });
    if (side == layout->attributes.end()) continue;
    auto found = std::make_shared<Layout>(*layout);
    found->cells[static_cast<std::size_t>(Field::kSide)] = side->cell;
    found->attributes.erase(found->attributes.begin() + (side - layout->attributes.begin()));
    return found;
  }
  return layout;
}

bool is_blank_line(std::string_view line) {
  return line.find_first_not_of(",;|\t\r ") == std::string_view::npos;
}

/// A file that was sorted, or emptied under its writer, has rows where titles would be.
std::optional<Format::Preamble> before_first_row(std::string_view above, char delimiter, std::size_t width) {
  Format::Preamble passed;
  QuotedRecord record(delimiter, width);
  for (std::size_t end = 0; (end = above.find('\n', passed.size)) != std::string_view::npos;
       passed.size = end + 1) {
    const std::string_view line = above.substr(passed.size, end - passed.size);
    if (looks_like_row(line) && record.read(line, false) == QuotedRecord::Outcome::kRead &&
        record.cells.size() == width)
      return passed;
    ++passed.lines;
    passed.titles += static_cast<std::uint32_t>(!is_blank_line(line));
  }
  return std::nullopt;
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
    const bool blank = is_blank_line(line);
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
        const std::string_view above = start.text.substr(0, start.text.size() - rest.size());
        const Format::Preamble with_header{above.size() + record.size(), lines + inner_lines + 1, titles};
        require_no_slip(layout, start.reading.options);
        return CsvHeader{delimiter, &profile,
                         with_side_found(without_joined_attributes(with_title(fitted, above), start), profile,
                                         rest.substr(record.size()), delimiter),
                         start.line_for_user(with_header.lines),
                         before_first_row(above, delimiter, layout.names.size()).value_or(with_header)};
      }
      if (const std::pair likeness(layout.fields_found(), layout.names.size()); likeness > likeliest) {
        likeliest = likeness;
        why_not.emplace(describe(layout, profile, start.line_for_user(lines + 1)), layout.names);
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
