#include <fmt/format.h>

#include <algorithm>

#include "feeds/conventions.hpp"
#include "feeds/formats.hpp"
#include "feeds/row_decoder.hpp"
#include "feeds/statements/activity.hpp"

namespace deltamatch {
namespace {

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool holds_trades(const Section& section) {
  return is_one_of(section.name, {"Trades", "Trade", "TradeConfirm", "TRNT", "TCNF"});
}

bool moves_positions(const Section& section, const Section::Line& line) {
  const bool is_cash = std::ranges::any_of(std::array{"Asset Category", "assetCategory", "AssetClass"},
                                           [&](const char* column) {
                                             return same_ignoring_case(section.cell(line, column), "cash") ||
                                                    section.cell(line, column).starts_with("Total");
                                           });
  return !is_cash && is_one_of(section.name, {"Corporate Actions", "Transfers", "CorporateAction", "Transfer",
                                              "TradeTransfer", "CORP", "TRFR", "TRTR"});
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
    Conventions seen;
    for_each_trade([&](const Layout& layout, std::span<const std::string_view> cells,
                       const Record& /*record*/) { seen.see(layout, cells); });
    seen.apply_to(source_, DecimalMark::kPoint);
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
        if (section.columns.empty()) {
          block.skip("heading or total");
        } else if (moves_positions(section, line)) {
          block.reject(line.record, {"", "",
                                     "is in " + section.name +
                                         ", and moves a position: book it from a second file, as trades or a "
                                         "split (see files.md)"});
        } else if (!holds_trades(section)) {
          block.skip("another section");
        } else if (line.cells.size() != section.columns.size()) {
          block.reject(line.record, {"", "", "has a broken quote, or more or fewer cells than its header"});
        }
      }
    }
    for_each_trade([&](const Layout& layout, std::span<const std::string_view> cells, const Record& record) {
      RowDecoder(source_, layout, block).decode(cells, in_block(record));
    });
  }

 private:
  template <class Visit>
  void for_each_trade(Visit visit) const {
    for (const Section& section : sections_) {
      if (!holds_trades(section)) continue;
      const auto layout = Layout::of(
          std::vector<std::string_view>(section.columns.begin(), section.columns.end()), *profile_);
      if (!first_layout_) first_layout_ = layout;
      for (const Section::Line& line : section.lines) {
        std::vector<std::string_view> cells(line.cells.begin(), line.cells.end());
        cells.emplace_back();
        if (line.cells.size() == section.columns.size()) visit(*layout, cells, line.record);
      }
    }
  }

  Document kind_;
  std::shared_ptr<const Profile> profile_;
  Source source_;
  std::string text_;
  std::vector<Section> sections_;
  mutable std::shared_ptr<const Layout> first_layout_;
};

}  // namespace

std::unique_ptr<Format> open_statement(const FileStart& start) {
  const Document kind = kind_of_document(start.text);
  return kind == Document::kNone ? nullptr : std::make_unique<StatementFormat>(start, kind);
}

}  // namespace deltamatch
