#include "deltamatch/reconcile.hpp"

#include <algorithm>

#include "deltamatch/bytes.hpp"
#include "engine/rows/option_symbol.hpp"
#include "feeds/conventions.hpp"
#include "feeds/csv/footers.hpp"
#include "feeds/csv/table_choice.hpp"
#include "feeds/statements/activity.hpp"
#include "feeds/whole_text.hpp"
#include "feeds/workbook/workbook.hpp"
#include "values/formula_guard.hpp"

namespace deltamatch {
namespace {

/// The text of the file, or of the tables that were chosen from it.
Excerpt text_of_positions(ByteSource& bytes, const Reading& reading) {
  Sheet file{read_up_to(*open_text(bytes, reading.options.encoding), std::string::npos)};
  const ReadOptions options =
      reading.profile ? overlay(reading.options, reading.profile->defaults) : reading.options;
  if (is_workbook(file.text)) {
    return choose_tables(read_workbook(file.text, kMostTableBytes, options.decimal == "comma"), reading,
                         TableKind::kPositions)
        .value_or(Excerpt());
  }
  if (file.text.find('\n') == std::string::npos) std::ranges::replace(file.text, '\r', '\n');
  if (file.text.starts_with("\uFEFF")) file.text.erase(0, 3);
  auto chosen =
      options.table.empty() ? std::nullopt : choose_tables({&file, 1}, reading, TableKind::kPositions);
  return chosen ? std::move(*chosen) : Excerpt{.text = std::move(file.text)};
}

/// Lots and their summary say the same thing twice.
bool is_lot(const Section& section, const Section::Line& line) {
  return std::ranges::any_of(
      std::array{"levelOfDetail", "LevelOfDetail", "DataDiscriminator"},
      [&](const char* column) { return same_ignoring_case(section.cell(line, column), "lot"); });
}

class PositionRows {
 public:
  PositionRows(const std::string& path, const Reading& reading, ReplaySummary& summary)
      : path_(path),
        profile_(reading.profile ? reading.profile : load_profile("positions")),
        source_(*profile_, reading),
        summary_(summary) {
    source_.undated = reading.undated;
  }

  /// False if it is not a table of positions.
  bool read(const Section& section, const std::string& account) {
    const Layout layout(std::vector<std::string_view>(section.columns.begin(), section.columns.end()),
                        *profile_);
    const bool is_named_so =
        section.name.empty() ||
        std::ranges::count(std::array{"Open Positions", "OpenPosition", "POST"}, section.name) > 0;
    const bool has_trades = section.name.empty() && layout.has(Field::kTradeDate) &&
                            layout.has(Field::kPrice) && !layout.has(Field::kSeq) && !dates_lots(layout);
    if (!is_named_so || has_trades || !layout.has(Field::kSymbol) || !layout.has(Field::kQuantity))
      return false;
    Conventions seen;
    for (const Section::Line& line : section.lines) seen.see(layout, cells_of(section, line));
    seen.apply_to(source_, DecimalMark::kLikelyPoint);
    for (const Section::Line& line : section.lines) {
      ++summary_.read;
      try {
        read_row(layout, cells_of(section, line), line.cells.size() == section.columns.size(),
                 is_lot(section, line), account);
      } catch (const RowError& error) {
        summary_.rejects.push_back(to_reject(error.fault, path_, line.record.line + 1));
        summary_.rejects.back().text = legible(trim(line.record.text));
      }
    }
    return true;
  }

  HeldPositions take() {
    for (auto& [book, total] : totals_) {
      if (total.lots.empty() && lots_.contains(book)) total.lots = lots_[book].lots;
    }
    totals_.merge(lots_);
    return std::move(totals_);
  }

 private:
  static std::vector<std::string_view> cells_of(const Section& section, const Section::Line& line) {
    std::vector<std::string_view> cells(section.columns.size() + 1);
    for (std::size_t at = 0; at < std::min(section.columns.size(), line.cells.size()); ++at)
      cells[at] = unguarded(line.cells[at]);
    return cells;
  }

  void read_row(const Layout& layout, const std::vector<std::string_view>& cells, bool is_whole, bool is_lot,
                const std::string& account) {
    const auto cell = [&](Field field) { return cells[layout.cell(field)]; };
    const bool lacks_figures = !is_whole || cell(Field::kSymbol).empty() || cell(Field::kQuantity).empty();
    if (const std::string_view footer = kind_of_footer(cells);
        footer == "total" ? cell(Field::kSymbol).empty() || cell(Field::kSymbol) == cells[0]
                          : !footer.empty() && lacks_figures)
      return void(++summary_.skipped[std::string(footer)]);
    if (!is_whole) throw RowError("", "", "has a broken quote, or more or fewer cells than its header");
    if (cell(Field::kSymbol).empty()) throw RowError(layout.name(Field::kSymbol), "", "is required");
    const auto quantity =
        read_written_number(cell(Field::kQuantity), source_.decimal_mark, layout.name(Field::kQuantity));
    if (!quantity) throw RowError(layout.name(Field::kQuantity), "", "is required");
    const auto side = profile_->sides.find(fold_word(cell(Field::kSide)));
    if (side == profile_->sides.end() && !cell(Field::kSide).empty())
      throw RowError(layout.name(Field::kSide), cell(Field::kSide), "is not long or short");
    TradeView row;
    row.account = cell(Field::kAccount).empty() ? account : cell(Field::kAccount);
    row.symbol = cell(Field::kSymbol);
    row.currency = cell(Field::kCurrency);
    source_.complete(row);
    const bool is_short = side != profile_->sides.end() && side->second.side == Side::kSell;
    const Holdings::key_type book{row.account.empty() ? "default" : legible(row.account), legible(row.symbol),
                                  legible(row.currency)};
    const Field dated = layout.has(Field::kTime) ? Field::kTime : Field::kTradeDate;
    // A file with `seq` is a table of unmatched rows, where each lot has its own date.
    const bool may_differ_in_date =
        is_lot || layout.has(Field::kSeq) || (dated == Field::kTradeDate && dates_lots(layout));
    if (!may_differ_in_date && dates_.try_emplace(book, cell(dated)).first->second != cell(dated)) {
      throw RowError(layout.name(dated), cell(dated),
                     "is a second date for this position: keep one date's rows, or if they are lots, call "
                     "the column \"date acquired\"");
    }
    const auto as_of =
        source_.undated && !may_differ_in_date ? date_in(cell(dated), layout.name(dated)) : std::nullopt;
    if (as_of && as_of != source_.undated)
      throw RowError(layout.name(dated), cell(dated),
                     "is not the statement's date, " + to_string(source_.undated.value_or(Date())));
    add_to((is_lot ? lots_ : totals_)[book], is_short ? -abs(*quantity) : *quantity, layout, cells);
    ++summary_.accepted;
  }

  /// Past the last column if there is none.
  [[nodiscard]] std::size_t lot_column(const Layout& layout, Field field) const {
    for (const std::string& name : profile_->lot_columns[static_cast<std::size_t>(field)]) {
      const auto column = std::ranges::find(layout.names, name, fold);
      if (column != layout.names.end()) return static_cast<std::size_t>(column - layout.names.begin());
    }
    return layout.names.size();
  }

  [[nodiscard]] bool dates_lots(const Layout& layout) const {
    return lot_column(layout, Field::kTradeDate) == layout.cell(Field::kTradeDate);
  }

  void add_to(HeldPosition& position, Decimal quantity, const Layout& layout,
              std::span<const std::string_view> cells) const {
    const auto named = [&](Field field) { return lot_column(layout, field); };
    const auto figure = [&](std::size_t at) {
      const auto value = at < layout.names.size()
                             ? read_written_number(cells[at], source_.decimal_mark, layout.names[at])
                             : std::nullopt;
      if (value && abs(*value) >= kFigureLimit)
        throw RowError(layout.names[at], cells[at], "must be below 10^15");
      return value;
    };
    std::optional<Decimal> cost =
        figure(layout.has(Field::kTotalCost) ? layout.cell(Field::kTotalCost) : named(Field::kTotalCost));
    if (const auto each = cost ? std::nullopt : figure(named(Field::kPrice))) {
      const bool is_option = OptionSymbol::parse(cells[layout.cell(Field::kSymbol)]).has_value();
      const auto units = try_scale(abs(quantity),
                                   abs(figure(layout.cell(Field::kMultiplier))
                                           .value_or(is_option ? OptionSymbol::kUsualMultiplier : 1)),
                                   1);
      cost = units ? try_scale(*units, abs(*each), 1) : std::nullopt;
    }
    if (cost) cost = quantity < 0 ? -abs(*cost) : abs(*cost);
    const std::size_t acquired = named(Field::kTradeDate);
    const auto day = date_in(cells[acquired], "the day acquired");
    constexpr Decimal kLargestSum = 9'000'000'000'000'000'000;
    if (abs(position.quantity) >= kLargestSum || abs(quantity) >= kLargestSum ||
        abs(position.cost.value_or(0)) >= kLargestSum || abs(cost.value_or(0)) >= kLargestSum)
      throw InputError("the position in " + in_quotes(cells[layout.cell(Field::kSymbol)]) +
                       " is too large to compare");
    position.quantity += quantity;
    if (cost) position.cost = position.cost.value_or(0) + *cost;
    if (day) position.lots[*day].quantity += quantity;
  }

  /// Nothing for a word such as `Various`.
  [[nodiscard]] std::optional<Date> date_in(std::string_view text, std::string_view column) const {
    if (std::ranges::none_of(text, is_digit)) return std::nullopt;
    return read_stamp(text, source_.date_order, column).date;
  }

  const std::string& path_;
  std::shared_ptr<const Profile> profile_;
  Source source_;
  ReplaySummary& summary_;
  HeldPositions totals_, lots_;
  std::map<Holdings::key_type, std::string> dates_;
};

}  // namespace

Holdings read_positions(const std::string& path, const Reading& reading, ReplaySummary& summary) {
  std::unique_ptr<FileBytes> bytes;
  try {
    bytes = open_file(path);
  } catch (const InputError& error) {
    throw InputError(printable(path) + ": " + error.what());
  }
  Holdings holdings;
  for (const auto& [book, position] : read_held_positions(path, *bytes, reading, summary))
    holdings[book] += position.quantity;
  return holdings;
}

HeldPositions read_held_positions(const std::string& name, ByteSource& bytes, const Reading& reading,
                                  ReplaySummary& summary) {
  try {
    const Excerpt excerpt = text_of_positions(bytes, reading);
    const std::string& text = excerpt.text;
    const std::size_t earlier_rejects = summary.rejects.size();
    const std::vector<Section> sections = read_sections(text, kind_of_document(text));
    PositionRows rows(name, reading, summary);
    bool has_table = false;
    for (const Section& section : sections) {
      // A header with nothing under it says that nothing is held.
      const Section bare{"", section.columns.empty() && sections.size() == 1 ? section.lines.back().cells
                                                                             : std::vector<std::string>()};
      if (rows.read(section.columns.empty() ? bare : section, account_of_activity(sections))) {
        has_table = true;
      } else if (!section.columns.empty()) {
        summary.read += section.lines.size();
        summary.skipped["another table"] += section.lines.size();
      }
    }
    if (!has_table)
      throw InputError(
          "found no table of positions, which needs columns for symbol and quantity: rename them, or map "
          "them in a --theirs-profile");
    for (Reject& reject : std::span(summary.rejects).subspan(earlier_rejects)) {
      if (excerpt.places.empty()) break;
      const Excerpt::Place& place = excerpt.place_of(reject.line - 1);
      reject.file = source_name(name, excerpt.sheets[place.sheet]);
      reject.line = place.row;
    }
    for (const auto& [reason, count] : excerpt.skipped) {
      summary.read += count;
      summary.skipped[reason] += count;
    }
    summary.notes.insert(summary.notes.end(), excerpt.notes.begin(), excerpt.notes.end());
    return rows.take();
  } catch (const InputError& error) {
    throw InputError(printable(name) + ": " + error.what());
  }
}

}  // namespace deltamatch
