#include <fmt/format.h>

#include <algorithm>

#include "feeds/brokers/brokers.hpp"
#include "feeds/conventions.hpp"
#include "feeds/formats.hpp"
#include "feeds/row_decoder.hpp"
#include "feeds/statements/activity.hpp"

namespace deltamatch {
namespace {

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

using Table = BrokerRow::Table;

bool is_cash_or_total(const Section& section, const Section::Line& line) {
  return std::ranges::any_of(std::array{"Asset Category", "assetCategory", "AssetClass"},
                             [&](const char* column) {
                               return same_ignoring_case(section.cell(line, column), "cash") ||
                                      section.cell(line, column).starts_with("Total");
                             });
}

Table table_of(const Section& section, const Section::Line& line) {
  if (is_one_of(section.name, {"Trades", "Trade", "TradeConfirm", "TRNT", "TCNF"})) return Table::kTrades;
  if (is_cash_or_total(section, line)) return Table::kOther;
  if (is_one_of(section.name, {"Corporate Actions", "CorporateAction", "CORP"}))
    return Table::kCorporateActions;
  return is_one_of(section.name, {"Transfers", "Transfer", "TRFR"}) ? Table::kTransfers : Table::kOther;
}

/// Exercises, assignments and expirations, which repeat the trades but alone have the cash settlements.
bool tells_of_options(const Section& section) {
  return section.name == "OptionEAE" || std::ranges::count(section.columns, "Transaction Type") > 0 ||
         std::ranges::count(section.columns, "TransactionType") > 0;
}

/// The whole document is one block.
class StatementFormat final : public Format {
 public:
  StatementFormat(const FileStart& start, Document kind)
      : kind_(kind),
        profile_(start.reading.profile
                     ? start.reading.profile
                     : load_profile(kind == Document::kActivity ? "ibkr-activity" : "ibkr-flex")),
        source_(*profile_, start.reading) {
    wants_whole_file = true;
    if (start.is_growing)
      throw InputError(
          "a statement in sections is read whole, so it cannot be followed: put it in a drop folder");
    if (!start.whole_file) return;
    text_ = start.text;
    sections_ = read_sections(text_, kind);
    if (kind == Document::kActivity) complete_activity_trades(sections_);
    hold_rows();
    rewrite_ibkr(rows_);
    preamble.size = text_.size();
    notes = {"read with the profile " + profile_->name};
  }

  [[nodiscard]] Description describe() const override {
    const char* name = kind_ == Document::kFlexXml   ? "Flex XML"
                       : kind_ == Document::kFlexCsv ? "Flex CSV in sections"
                                                     : "Activity Statement";
    return {fmt::format("Interactive Brokers' {}", name), &source_, first_layout_.get()};
  }

  std::size_t whole_records(std::string_view text) override { return text.size(); }

  void parse(Block& block) const override {
    if (text_.empty()) throw InputError("the statement is too large to read whole: export a shorter period");
    block.text.append(text_);
    block.valid_utf8 = is_utf8(text_);
    const auto in_block = [&](const Record& record) {
      return Record{record.line,
                    block.text.view().substr(static_cast<std::size_t>(record.text.data() - text_.data()),
                                             record.text.size())};
    };
    for (const Section& section : sections_) {
      for (const Section::Line& line : section.lines) {
        const auto held = row_of_.find(&line);
        const BrokerRow* row = held == row_of_.end() ? nullptr : &rows_[held->second];
        if (section.columns.empty()) {
          block.skip("heading or total");
        } else if (row != nullptr && (row->table() != Table::kOther || !row->rewrite.reject.empty())) {
          RowDecoder(source_, row->layout(), block).decode(row->cells(), in_block(line.record), row->rewrite);
        } else if (table_of(section, line) != Table::kOther) {
          block.reject(line.record, {"", "", "has a broken quote, or more or fewer cells than its header"});
        } else if (!is_cash_or_total(section, line) && is_one_of(section.name, {"TradeTransfer", "TRTR"})) {
          block.reject(line.record, {"", "",
                                     "is in " + section.name +
                                         ", and moves a position: book it from a second file, as trades or a "
                                         "transfer (see events.md)"});
        } else {
          block.skip("another section");
        }
      }
    }
  }

 private:
  void hold_rows() {
    Conventions seen;
    for (const Section& section : sections_) {
      std::shared_ptr<const Layout> layout;
      for (const Section::Line& line : section.lines) {
        const Table table = table_of(section, line);
        if (line.cells.size() != section.columns.size() ||
            (table == Table::kOther && !tells_of_options(section)))
          continue;
        if (!layout)
          layout = Layout::of(std::vector<std::string_view>(section.columns.begin(), section.columns.end()),
                              *profile_);
        row_of_[&line] = rows_.size();
        rows_.emplace_back(source_, layout, line.cells, table);
        if (table != Table::kTrades) continue;
        if (!first_layout_) first_layout_ = layout;
        seen.see(*layout, rows_.back().cells());
      }
    }
    seen.apply_to(source_, DecimalMark::kPoint);
  }

  Document kind_;
  std::shared_ptr<const Profile> profile_;
  Source source_;
  std::string text_;
  std::vector<Section> sections_;
  std::vector<BrokerRow> rows_;
  absl::flat_hash_map<const Section::Line*, std::size_t> row_of_;
  std::shared_ptr<const Layout> first_layout_;
};

}  // namespace

std::unique_ptr<Format> open_statement(const FileStart& start) {
  const Document kind = kind_of_document(start.text);
  return kind == Document::kNone ? nullptr : std::make_unique<StatementFormat>(start, kind);
}

}  // namespace deltamatch
