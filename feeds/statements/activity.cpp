#include "feeds/statements/activity.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace deltamatch {
namespace {

using Names = std::map<std::string, std::string, std::less<>>;

/// One column of the table of instruments, by symbol.
Names instruments_in(const std::vector<Section>& sections, std::string_view wanted) {
  Names found;
  for (const Section& section : sections) {
    for (const Section::Line& line : section.name == "Financial Instrument Information"
                                         ? section.lines
                                         : std::span<const Section::Line>()) {
      // An option trades under its description.
      found.emplace(section.cell(line, "Description"), section.cell(line, wanted));
      // One that was renamed has both symbols.
      const std::vector<std::string> symbols =
          absl::StrSplit(std::string(section.cell(line, "Symbol")), ", ");
      for (const std::string& symbol : symbols) found.emplace(symbol, section.cell(line, wanted));
    }
  }
  return found;
}

/// A bond's symbol ends in the yield of that one trade.
std::string without_yield(std::string_view symbol) {
  return std::string(symbol.ends_with('%') ? symbol.substr(0, symbol.rfind(' ')) : symbol);
}

void name_account(Section& section, const std::string& own_account) {
  for (Section::Line& line : section.lines) {
    const std::string named(section.cell(line, "Account"));
    line.cells.push_back(named.empty() ? own_account : named);
  }
  section.columns.emplace_back("Statement Account");
}

/// The rows have no ids, and a cancel repeats its trade with the other sign. So ids are made here, from the
/// content.
class Ids {
 public:
  /// The row's own id, and that of the trade that it undoes, if it does.
  std::pair<std::string, std::string> of(const std::string& trade, std::string_view quantity,
                                         bool is_marked) {
    const std::string own = trade + std::string(quantity);
    const std::string opposite =
        trade + (quantity.starts_with('-') ? std::string(quantity.substr(1)) : '-' + std::string(quantity));
    const std::string id = name(own, made_[own]++);
    if (!is_marked) return {id, ""};
    if (undone_[opposite] < made_[opposite]) return {id, name(opposite, undone_[opposite]++)};
    // The trade that is undone may bear the mark too. If it is in an earlier statement, the store has it.
    return {id, marked_[opposite] > 0 ? "" : name(opposite, undone_[opposite]++)};
  }
  void expect_marked(const std::string& trade, std::string_view quantity) {
    ++marked_[trade + std::string(quantity)];
  }

 private:
  static std::string name(const std::string& content, std::size_t twin) {
    return fmt::format("t{:016x}", hash_text(content, twin));
  }

  std::map<std::string, std::size_t> made_, undone_, marked_;
};

}  // namespace

std::string account_of_activity(const std::vector<Section>& sections) {
  for (const Section& section : sections) {
    for (const Section::Line& line : section.lines) {
      if (section.name != "Account Information" || section.cell(line, "Field Name") != "Account") continue;
      const std::string_view value = section.cell(line, "Field Value");
      return std::string(value.substr(0, value.find(' ')));
    }
  }
  return {};
}

void complete_activity_trades(std::vector<Section>& sections) {
  const std::string own_account = account_of_activity(sections);
  Names multipliers = instruments_in(sections, "Multiplier");
  Names contracts = instruments_in(sections, "Conid");
  Ids ids;
  for (Section& section : sections) {
    if (section.name == "Corporate Actions" || section.name == "Transfers" ||
        section.name.starts_with("Option"))
      name_account(section, own_account);
    if (section.name != "Trades") continue;
    const auto content = [&](const Section::Line& line) {
      return fmt::format("{}|{}|{}|{}|{}|", own_account, section.cell(line, "Account"),
                         section.cell(line, "Symbol"), section.cell(line, "Date/Time"),
                         section.cell(line, "T. Price"));
    };
    const auto is_marked = [&](const Section::Line& line) {
      const std::vector<std::string> codes = absl::StrSplit(std::string(section.cell(line, "Code")), ';');
      return std::ranges::count(codes, "Ca") > 0;
    };
    const auto is_execution = [&](std::size_t at) {
      const auto kind = [&](std::size_t row) {
        return row < section.lines.size() ? section.cell(section.lines[row], "DataDiscriminator") : "";
      };
      return kind(at) == "Trade" || (kind(at) == "Order" && kind(at + 1) != "Trade");
    };
    for (std::size_t at = 0; at < section.lines.size(); ++at) {
      const Section::Line& line = section.lines[at];
      if (is_execution(at) && is_marked(line))
        ids.expect_marked(content(line), section.cell(line, "Quantity"));
    }
    const bool has_account = std::ranges::count(section.columns, "Account") > 0;
    for (std::size_t at = 0; at < section.lines.size(); ++at) {
      Section::Line& line = section.lines[at];
      const auto [id, undone] = is_execution(at)
                                    ? ids.of(content(line), section.cell(line, "Quantity"), is_marked(line))
                                    : std::pair<std::string, std::string>();
      const std::string written(section.cell(line, "Symbol"));
      const std::string symbol = without_yield(written);
      std::ranges::replace(line.cells, written, symbol);
      const std::array<std::string, 6> more{
          id,
          undone,
          has_account ? std::string(section.cell(line, "Account")) : own_account,
          multipliers[symbol],
          contracts[symbol],
          symbol == written ? "" : written};
      line.cells.insert(line.cells.end(), more.begin(), more.end());
    }
    section.columns.insert(section.columns.end(), {"Execution", "Undoes", "Statement Account", "Multiplier",
                                                   "Conid", "Symbol with Yield"});
  }
}

}  // namespace deltamatch
