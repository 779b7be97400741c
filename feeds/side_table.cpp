#include "feeds/side_table.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "feeds/block.hpp"
#include "feeds/csv/records.hpp"
#include "feeds/profile.hpp"
#include "feeds/whole_text.hpp"
#include "feeds/workbook/package.hpp"
#include "feeds/workbook/workbook.hpp"
#include "values/formula_guard.hpp"

namespace deltamatch {
namespace {

std::vector<Sheet> sheets_in(ByteSource& bytes, const ReadOptions& options) {
  std::string text = read_up_to(*open_text(bytes, options.encoding), kMostTableBytes);
  if (text.size() > kMostTableBytes) throw InputError("it is over 256 MiB");
  if (is_workbook(text)) {
    const auto zipped = text.starts_with("PK") ? Package(text, kMostTableBytes).only_csv() : std::nullopt;
    if (!zipped) return read_workbook(text, kMostTableBytes, options.decimal == "comma");
    text = *zipped;
  }
  if (!is_utf8(text) || text.find('\0') != std::string::npos)
    throw InputError("it is not UTF-8 text: save it as CSV in UTF-8");
  return {{absl::StrReplaceAll(text, {{"\uFEFF", ""}, {"\r\n", "\n"}, {"\r", "\n"}})}};
}

/// The delimiter under which the line at the start of `text` is the header, if it is.
std::optional<char> header_delimiter(std::string_view text, std::span<const std::string_view> keys) {
  const auto is_key = [&](std::string_view cell) { return std::ranges::count(keys, fold(cell)) > 0; };
  for (const char delimiter : {',', ';', '\t', '|'}) {
    QuotedRecord record(delimiter, 0);
    if (record.read(text, false) == QuotedRecord::Outcome::kRead && record.cells.size() > 1 &&
        std::ranges::any_of(record.cells, is_key))
      return delimiter;
  }
  return std::nullopt;
}

void add_line(SideTable& table, std::uint32_t number, std::span<const std::string_view> cells) {
  SideTable::Line line{number, {}};
  for (const std::string_view cell : cells) line.cells.emplace_back(unguarded(trim(cell)));
  if (table.header.cells.empty()) return void(table.header = std::move(line));
  const std::size_t width = table.header.cells.size();
  for (std::size_t at = width; at < line.cells.size(); ++at) {
    if (!line.cells[at].empty()) throw InputError(in_quotes(line.cells[at]) + " is under no column's name");
  }
  line.cells.resize(width);
  // Files that were joined have their header again.
  if (line.cells != table.header.cells && !std::ranges::all_of(line.cells, &std::string::empty))
    table.rows.push_back(std::move(line));
}

std::optional<SideTable> table_in(const Sheet& sheet, std::string source, std::string_view decimal,
                                  std::span<const std::string_view> keys) {
  std::size_t line = 0;
  std::string_view rest = sheet.text;
  std::optional<char> delimiter;
  for (; !rest.empty() && !(delimiter = header_delimiter(rest, keys)); ++line)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  if (!delimiter) return std::nullopt;
  SideTable table{.source = std::move(source), .header = {}, .sheet = sheet.name};
  if (delimiter == ';') table.mark = DecimalMark::kUnknown;
  if (!decimal.empty()) table.mark = decimal == "comma" ? DecimalMark::kComma : DecimalMark::kPoint;
  // Short lines are filled out to the header's width, which must not take far more memory than the text.
  const std::size_t most_cells = rest.size() + (std::size_t{1} << 20);
  for (QuotedRecord record(*delimiter, 0); !rest.empty(); rest.remove_prefix(record.size())) {
    table.on_line(sheet.row_of(line), [&] {
      if (record.read(rest, false) != QuotedRecord::Outcome::kRead) throw InputError("a quote is not closed");
      add_line(table, sheet.row_of(line), record.cells);
      if (table.rows.size() * table.header.cells.size() > most_cells)
        throw InputError(
            fmt::format("the header has {} columns, and the lines far fewer", table.header.cells.size()));
    });
    line += 1 + static_cast<std::size_t>(std::ranges::count(rest.substr(0, record.size() - 1), '\n'));
  }
  return table;
}

}  // namespace

void SideTable::on_line(std::uint32_t number, absl::FunctionRef<void()> read) const {
  try {
    read();
  } catch (const RowError& error) {
    throw InputError(to_string(to_reject(error.fault, source, number)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", printable(source), number, error.what()));
  }
}

std::unique_ptr<FileBytes> open_side_file(const std::string& path) try {
  return open_file(path);
} catch (const InputError& error) {
  throw InputError(printable(path) + ": " + error.what());
}

std::vector<SideTable> read_side_tables(const std::string& name, ByteSource& bytes,
                                        const ReadOptions& options, std::span<const std::string_view> keys) {
  std::vector<Sheet> sheets;
  try {
    sheets = sheets_in(bytes, options);
  } catch (const InputError& error) {
    throw InputError(printable(name) + ": " + error.what());
  }
  std::vector<SideTable> tables;
  for (const Sheet& sheet : sheets) {
    if (sheet.is_hidden) continue;
    if (auto table =
            table_in(sheet, source_name(name, sheets.size() > 1 ? sheet.name : ""), options.decimal, keys))
      tables.push_back(std::move(*table));
  }
  if (tables.empty())
    throw InputError(
        fmt::format("{}: found no header with {} and another column: it must be CSV or a workbook, with that "
                    "name for one column",
                    printable(name), keys.front()));
  return tables;
}

}  // namespace deltamatch
