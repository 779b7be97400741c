#include "feeds/csv/table_choice.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "feeds/csv/footers.hpp"
#include "feeds/csv/header.hpp"
#include "feeds/csv/joins.hpp"
#include "feeds/csv/table_scan.hpp"
#include "feeds/statements/sections.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using SheetTables = std::vector<SheetTable*>;

constexpr const char* kAnotherTable = "another table";

bool is_named_by(const std::string& pattern, const std::string& name) {
  return same_ignoring_case(pattern, trim(name)) || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

std::string in_brief(std::vector<std::string> names) {
  constexpr std::size_t kMostListed = 12;
  if (names.size() > kMostListed) {
    names[kMostListed] = fmt::format("and {} more", names.size() - kMostListed);
    names.resize(kMostListed + 1);
  }
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

bool have_one_header(const SheetTable& left, const SheetTable& right) {
  return std::ranges::equal(left.names, right.names, {}, fold, fold);
}

/// The totals of a report, and its lines such as `Balance: 100`, which stand under its last table.
bool is_summary(const SheetTable& table, std::span<const std::string_view> cells) {
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  const auto is_empty = [&](Field field) { return table.cell(cells, field).empty(); };
  return first != cells.end() &&
         (first->ends_with(':') || std::ranges::all_of(std::array{Field::kId, Field::kSymbol, Field::kTime,
                                                                  Field::kTradeDate, Field::kPrice},
                                                       is_empty)) &&
         !table.may_hold(cells);
}

class TableChooser {
 public:
  TableChooser(std::span<const Sheet> sheets, const Reading& reading, TableKind kind)
      : sheets_(sheets), reading_(reading), kind_(kind), delimiter_(delimiter_of(sheets.front())) {
    if (kind == TableKind::kPositions && !reading.profile) reading_.profile = load_profile("positions");
  }

  std::optional<Excerpt> choose() {
    const Profile* chooser = reading_.profile.get();
    for (const Sheet& sheet : sheets_) {
      for (SheetTable& table : scans_.emplace_back(scan_tables(sheet, delimiter_, reading_)).tables) {
        table.sheet = scans_.size() - 1;
        const ReadOptions& brought = table.profile->defaults;
        if (chooser == nullptr && !sheet.is_hidden && !(brought.sheet + brought.table).empty())
          chooser = table.profile;
      }
    }
    const ReadOptions wanted =
        chooser == nullptr ? reading_.options : overlay(reading_.options, chooser->defaults);
    const std::vector<std::size_t> open = sheets_named(wanted.sheet);
    if (open.size() == 1 && wanted.table.empty() && kind_ == TableKind::kPositions) return whole(open[0]);
    if (open.size() == 1 && kind_of_document(sheets_[open[0]].text) != Document::kNone) return whole(open[0]);
    SheetTables all;
    for (const std::size_t sheet : open) {
      for (SheetTable& table : scans_[sheet].tables) all.push_back(&table);
    }
    SheetTables chosen = tables_named(all, wanted.table, chooser);
    if (chosen.empty()) return whole(open[0]);
    if (chooser != nullptr && reading_.options.table.empty() && reading_.options.sheet.empty()) {
      for (SheetTable* table : chosen) {
        if (table->profile->headers.empty()) table->fit(*chooser);
      }
    }
    if (keep_only_usual_table(chosen)) return excerpt_of(chosen);
    const bool is_of_kind = keep_of_kind(chosen);
    if (open.size() == 1 && wanted.table.empty() && chosen[0]->profile->joins.empty() &&
        (!is_of_kind || reads_as_one_table(all, *chosen[0])))
      return whole(open[0]);
    return excerpt_of(chosen);
  }

 private:
  [[nodiscard]] bool is_csv() const { return sheets_.front().width == 0; }

  [[nodiscard]] std::vector<std::size_t> sheets_named(const std::string& pattern) const {
    std::vector<std::size_t> named;
    std::vector<std::size_t> shown;
    std::vector<std::string> names;
    for (std::size_t at = 0; at < sheets_.size(); ++at) {
      const Sheet& sheet = sheets_[at];
      names.push_back(in_quotes(sheet.name) + (sheet.is_hidden ? " (hidden)" : ""));
      if (!sheet.is_hidden) shown.push_back(at);
      if (!pattern.empty() && is_named_by(pattern, sheet.name) && !(sheet.is_hidden && is_pattern(pattern)))
        named.push_back(at);
    }
    if (!named.empty()) return named;
    // A profile also serves for a copy of the one sheet, whatever that is called.
    const bool may_lack = pattern.empty() || is_csv() ||
                          (reading_.options.sheet.empty() && (shown.size() == 1 || !is_users_profile()));
    if (may_lack && !shown.empty()) return shown;
    throw InputError(fmt::format("no sheet {} has anything in it: give --sheet one of {}",
                                 pattern.empty() ? "that is shown" : "called " + in_quotes(pattern),
                                 in_brief(names)));
  }

  [[nodiscard]] bool is_users_profile() const {
    return reading_.profile && !is_built_in_profile(reading_.profile->name);
  }

  [[nodiscard]] std::string number_of(const SheetTable& table) const {
    return fmt::format("#{}", &table - scans_[table.sheet].tables.data() + 1);
  }

  [[nodiscard]] std::string list_of(const SheetTables& tables) const {
    std::vector<std::string> names;
    for (const SheetTable* table : tables) {
      const Sheet& sheet = sheets_[table->sheet];
      const std::string place =
          fmt::format("{} (line {})", in_quotes(table->title.empty() ? number_of(*table) : table->title),
                      sheet.row_of(table->header.line));
      const std::string of_sheet = "the sheet " + in_quotes(sheet.name);
      names.push_back(sheets_.size() == 1                       ? place
                      : scans_[table->sheet].tables.size() == 1 ? of_sheet
                                                                : fmt::format("{} of {}", place, of_sheet));
    }
    return in_brief(names);
  }

  SheetTables tables_named(const SheetTables& all, const std::string& pattern, const Profile* chooser) const {
    if (pattern.empty() || all.empty()) return all;
    const auto those = [&](auto wanted) {
      SheetTables found;
      std::ranges::copy_if(all, std::back_inserter(found), wanted);
      return found;
    };
    SheetTables named = those([&](const SheetTable* table) {
      return is_named_by(pattern, table->title) || pattern == number_of(*table);
    });
    if (!named.empty()) return named;
    // A plain file may be given beside a report, or be one table cut out of it.
    const bool is_from_flag = !reading_.options.table.empty();
    if (those([](const SheetTable* table) { return table->is_sure; }).size() <= 1 &&
        (!is_from_flag || all.back()->title.empty()))
      return all;
    if (!is_from_flag && !is_users_profile()) {
      // Titles change with the language and the version of a report.
      SheetTables recognised = those([&](const SheetTable* table) {
        return profile_for_header(std::vector<std::string_view>(table->names.begin(), table->names.end()))
                   .name == chooser->name;
      });
      if (!recognised.empty()) return recognised;
    }
    throw InputError(
        fmt::format("no table has the title {}: give --table one of {}", in_quotes(pattern), list_of(all)));
  }

  /// A CSV file that ends in its one table with the usual names is read by that, whatever the tables above it
  /// might be taken for. So a rarer name that is added never changes how a file was read.
  bool keep_only_usual_table(SheetTables& tables) const {
    const auto could_be = [](const SheetTable* table) { return table->layout->missing().empty(); };
    const auto is_usual = [&](const SheetTable* table) {
      return could_be(table) && !table->layout->has_rarer_names && !table->layout->has_opening_lots;
    };
    const auto usual = std::ranges::find_if(tables, is_usual);
    if (!is_csv() || kind_ != TableKind::kTrades || usual == tables.end() ||
        std::none_of(tables.begin(), usual, could_be) ||
        std::any_of(usual + 1, tables.end(), [](const SheetTable* table) { return table->is_sure; }))
      return false;
    tables = {*usual};
    return true;
  }

  /// Failing any, it keeps the likeliest and returns false, so that reading it says what it lacks.
  bool keep_of_kind(SheetTables& tables) const {
    const auto is_of_kind = [&](const Layout& layout, bool needs_time) {
      if (kind_ == TableKind::kTrades) return layout.missing(needs_time).empty();
      return layout.has(Field::kSymbol) && layout.has(Field::kQuantity) &&
             (!layout.has(Field::kTradeDate) || !layout.has(Field::kPrice) || layout.has(Field::kSeq));
    };
    SheetTables kept;
    for (const bool needs_time : {true, !reading_.undated}) {
      if (!kept.empty()) break;
      std::ranges::copy_if(tables, std::back_inserter(kept),
                           [&](const SheetTable* table) { return is_of_kind(*table->layout, needs_time); });
    }
    // A statement's open lots are what its trades left.
    const auto is_of_lots = [](const SheetTable* table) { return table->layout->has_opening_lots; };
    if (kind_ == TableKind::kTrades && !std::ranges::all_of(kept, is_of_lots))
      std::erase_if(kept, is_of_lots);
    if (kept.empty()) {
      tables = {std::ranges::max(tables, {},
                                 [](const SheetTable* table) { return table->layout->fields_found(); })};
      return false;
    }
    if (std::ranges::any_of(kept,
                            [&](const SheetTable* table) { return !have_one_header(*table, *kept[0]); })) {
      const bool shares_sheet = std::ranges::adjacent_find(kept, {}, &SheetTable::sheet) != kept.end();
      throw InputError(
          fmt::format("several tables could be {}, and their columns differ: {}. Choose one with {}",
                      kind_ == TableKind::kTrades ? "trades" : "positions", list_of(kept),
                      !shares_sheet                               ? "--sheet"
                      : kept.front()->sheet == kept.back()->sheet ? "--table"
                                                                  : "--sheet and --table"));
    }
    tables = kept;
    return true;
  }

  /// The reader of rows passes over titles, repeated headers and notes by itself.
  [[nodiscard]] static bool reads_as_one_table(const SheetTables& all, const SheetTable& first) {
    return first.header.line <= kMostTitles && std::ranges::none_of(all, [&](const SheetTable* table) {
             const bool is_same = table->names == first.names && table->title.empty();
             return table > &first && table->is_sure && !is_same;
           });
  }

  /// Counts and names all that is on other sheets, or in other tables.
  [[nodiscard]] Excerpt leaving_out(const SheetTables& chosen, std::optional<std::size_t> whole_sheet) {
    Excerpt excerpt;
    const absl::flat_hash_set<const SheetTable*> is_chosen(chosen.begin(), chosen.end());
    SheetTables others;
    std::vector<std::string> unread_sheets;
    for (std::size_t at = 0; at < sheets_.size(); ++at) {
      const Sheet& sheet = sheets_[at];
      SheetScan& scan = scans_[at];
      excerpt.sheets.push_back(sheets_.size() > 1 ? legible(sheet.name) : "");
      const bool is_read =
          at == whole_sheet || std::ranges::binary_search(chosen, at, {}, &SheetTable::sheet);
      if (is_read) excerpt.notes.insert(excerpt.notes.end(), sheet.notes.begin(), sheet.notes.end());
      if (at == whole_sheet) continue;
      if (!is_read) unread_sheets.push_back(in_quotes(sheet.name) + (sheet.is_hidden ? " (hidden)" : ""));
      excerpt.skipped["title"] += scan.titles;
      excerpt.skipped[is_read ? "repeated header" : "title"] += scan.repeated_headers;
      excerpt.skipped[kAnotherTable] += scan.rows_without_header;
      for (SheetTable& table : scan.tables) {
        if (is_chosen.contains(&table)) continue;
        ++excerpt.skipped["title"];
        excerpt.has_other_tables = excerpt.has_other_tables || table.is_sure;
        excerpt.skipped[kAnotherTable] += table.rows.size();
        if (is_read && !table.rows.empty()) others.push_back(&table);
      }
    }
    if (!unread_sheets.empty())
      excerpt.notes.push_back("sheets that were not read (--sheet): " + in_brief(unread_sheets));
    if (!others.empty()) excerpt.notes.push_back("tables that were not read (--table): " + list_of(others));
    return excerpt;
  }

  [[nodiscard]] std::optional<Excerpt> whole(std::size_t sheet) {
    if (is_csv()) return std::nullopt;
    Excerpt excerpt = leaving_out({}, sheet);
    append(excerpt, sheets_[sheet].text, sheet, 0);
    std::erase_if(excerpt.skipped, [](const auto& count) { return count.second == 0; });
    return excerpt;
  }

  /// `text` ends a line. Past its `own_size` it is from joined rows, whose lines do not count.
  void append(Excerpt& excerpt, std::string_view text, std::size_t sheet, std::uint32_t line,
              std::size_t own_size = std::string_view::npos) const {
    for (std::size_t at = 0; at < text.size(); at = text.find('\n', at) + 1) {
      excerpt.places.push_back({static_cast<std::uint32_t>(excerpt.text.size() + at),
                                sheets_[sheet].row_of(line), static_cast<std::uint32_t>(sheet)});
      line += static_cast<std::uint32_t>(text.find('\n', at) < own_size);
    }
    excerpt.text += text;
    if (excerpt.text.size() > kMostExcerptBytes)
      throw InputError("its tables come to over 1 GiB when put together: export a shorter period");
  }

  [[nodiscard]] Excerpt excerpt_of(const SheetTables& chosen) {
    Excerpt excerpt = leaving_out(chosen, std::nullopt);
    const SheetTable& first = *chosen[0];
    excerpt.profile = first.profile;
    excerpt.skipped["repeated header"] += chosen.size() - 1;
    std::vector<std::string> names = first.names;
    names.resize(std::ranges::max(chosen, {}, &SheetTable::width)->width);

    std::vector<std::string> texts;
    std::vector<std::pair<std::size_t, std::uint32_t>> origins;
    for (const SheetTable* table : chosen) {
      QuotedRecord record(delimiter_, 0);
      for (const SheetRow& row : table->rows) {
        if (row.follows_title || is_summary(*table, cells_of_row(record, row.text))) {
          ++excerpt.skipped[row.follows_title ? kAnotherTable : "total"];
          continue;
        }
        texts.emplace_back(without_line_end(row.text)).append(names.size() - table->width, delimiter_);
        origins.emplace_back(table->sheet, row.line);
      }
    }
    const RowJoiner joiner(names, *first.profile, texts, delimiter_);
    excerpt.joined_columns = joiner.added_columns();
    std::ranges::copy(joiner.notes(), std::back_inserter(excerpt.notes));
    append(excerpt, joiner.header() + '\n', first.sheet, first.header.line, 0);
    for (std::size_t at = 0; at < texts.size(); ++at) {
      if (joiner.is_joined_to_another(at)) {
        ++excerpt.skipped["joined to another row"];
      } else {
        append(excerpt, joiner.row(at) + '\n', origins[at].first, origins[at].second, texts[at].size());
      }
    }
    std::erase_if(excerpt.skipped, [](const auto& count) { return count.second == 0; });
    return excerpt;
  }

  static std::string_view without_line_end(std::string_view row) {
    return row.substr(0, row.find_last_not_of("\r\n") + 1);
  }

  static constexpr std::size_t kMostExcerptBytes = std::size_t{1} << 30;

  std::span<const Sheet> sheets_;
  Reading reading_;
  TableKind kind_;
  char delimiter_;
  /// Of each sheet.
  std::vector<SheetScan> scans_;
};

}  // namespace

std::optional<Excerpt> choose_tables(std::span<const Sheet> sheets, const Reading& reading, TableKind kind) {
  return sheets.empty() ? std::nullopt : TableChooser(sheets, reading, kind).choose();
}

}  // namespace deltamatch
