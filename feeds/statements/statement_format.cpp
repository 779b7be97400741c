#include <algorithm>

#include "feeds/brokers/brokers.hpp"
#include "feeds/conventions.hpp"
#include "feeds/formats.hpp"
#include "feeds/row_decoder.hpp"
#include "feeds/statements/activity.hpp"
#include "feeds/statements/history.hpp"

namespace deltamatch {
namespace {

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool has_column(const Section& section, std::string_view name) {
  return std::ranges::count(section.columns, name) > 0;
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
  if (is_one_of(section.name, {"Trades", "Trade", "TradeConfirm", "TRNT", "TCNF", "Transaction History"}) ||
      (has_column(section, "Exec Time") && has_column(section, "Spread")))
    return Table::kTrades;
  if (is_cash_or_total(section, line)) return Table::kOther;
  if (is_one_of(section.name, {"Corporate Actions", "CorporateAction", "CORP"}))
    return Table::kCorporateActions;
  return is_one_of(section.name, {"Transfers", "Transfer", "TRFR"}) ? Table::kTransfers : Table::kOther;
}

/// Exercises and cash, which repeat the trades but alone have the cash settlements, or thinkorswim's fees.
bool tells_of_trades(const Section& section, const Section::Line& line) {
  return is_one_of(section.name, {"OptionEAE", "Option Cash Settlement"}) ||
         has_column(section, "Transaction Type") || has_column(section, "TransactionType") ||
         has_column(section, "Commissions & Fees") ||
         section.cell(line, "activityDescription").starts_with("Option Cash") ||
         section.cell(line, "ActivityDescription").starts_with("Option Cash");
}

struct Dialect {
  const char* name;
  const char* profile;
  void (*complete)(std::vector<Section>& sections) = nullptr;
  void (*rewrite)(std::span<BrokerRow> rows) = rewrite_ibkr;
  const char* caveat = nullptr;
};

Dialect dialect_of(Document kind, std::string_view text) {
  if (kind == Document::kThinkorswim)
    return {"thinkorswim's account statement", "thinkorswim", nullptr, rewrite_thinkorswim};
  if (kind == Document::kFlexXml) return {"Interactive Brokers' Flex XML", "ibkr-flex"};
  if (kind == Document::kFlexCsv) return {"Interactive Brokers' Flex CSV in sections", "ibkr-flex"};
  if (text.find("Transaction History,Header") != std::string_view::npos)
    return {"Interactive Brokers' Transaction History", "ibkr-history", complete_history, rewrite_ibkr,
            "it has no times or ids, and may lack splits and expiries: a Flex query has them"};
  return {"Interactive Brokers' Activity Statement", "ibkr-activity", complete_activity_trades};
}

/// The whole document is one block.
class StatementFormat final : public Format {
 public:
  StatementFormat(const FileStart& start, Document kind)
      : dialect_(dialect_of(kind, start.text)),
        profile_(start.reading.profile ? start.reading.profile : load_profile(dialect_.profile)),
        source_(*profile_, start.reading) {
    wants_whole_file = true;
    if (start.is_growing)
      throw InputError(
          "a statement in sections is read whole, so it cannot be followed: put it in a drop folder");
    if (!start.whole_file) return;
    text_ = start.text;
    sections_ = read_sections(text_, kind);
    if (dialect_.complete != nullptr) dialect_.complete(sections_);
    hold_rows();
    source_.has_accounts = kind != Document::kThinkorswim;
    dialect_.rewrite(rows_);
    may_be_reversed = profile_->ties == Profile::Ties::kNewestFirst;
    preamble.size = text_.size();
    notes = {"read with the profile " + profile_->name};
    if (dialect_.caveat != nullptr) notes.emplace_back(dialect_.caveat);
    if (source_.options.timezone.empty())
      notes.emplace_back("times and trade dates with no zone are UTC's (--timezone)");
  }

  [[nodiscard]] Description describe() const override {
    return {dialect_.name, &source_, first_layout_.get()};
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
        } else if (row != nullptr && (row->table() != Table::kOther || row->rewrite.replaces_rules())) {
          RowDecoder(source_, row->layout(), block).decode(row->cells(), in_block(line.record), row->rewrite);
        } else if (table_of(section, line) != Table::kOther) {
          block.reject(line.record, {"", "", "has a broken quote, or more or fewer cells than its header"});
        } else if (!is_cash_or_total(section, line) && is_one_of(section.name, {"TradeTransfer", "TRTR"})) {
          block.reject(line.record, {"", "",
                                     "is in " + section.name +
                                         ", and moves a position: book it from a second file, as trades or a "
                                         "transfer (see events.md)"});
        } else {
          if (row != nullptr && !row->rewrite.warning.empty()) block.warn(line.record, row->rewrite.warning);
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
            (table == Table::kOther && !tells_of_trades(section, line)))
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

  Dialect dialect_;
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
  // Its table of trades is plain CSV too, which can be followed, or read by another profile.
  if (const Profile* own = start.reading.profile.get();
      kind == Document::kThinkorswim &&
      (start.is_growing ||
       (own != nullptr && (own->base != nullptr ? own->base : own)->name != "thinkorswim")))
    return nullptr;
  return kind == Document::kNone ? nullptr : std::make_unique<StatementFormat>(start, kind);
}

}  // namespace deltamatch
