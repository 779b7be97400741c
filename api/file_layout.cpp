#include <fmt/format.h>

#include <ranges>

#include "feeds/formats.hpp"
#include "feeds/layout.hpp"
#include "feeds/starter_profile.hpp"
#include "feeds/trade_file.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostKindsShown = 60;
/// Those that a profile can give a column, but for the fee, which follows them.
constexpr auto kNamedFields = static_cast<std::size_t>(Field::kFee);

std::string use_of(std::size_t cell, const Layout& layout) {
  std::vector<std::string> uses;
  for (std::size_t field = 0; field < layout.cells.size(); ++field) {
    if (layout.cells[field] == cell && layout.reads(static_cast<Field>(field)))
      uses.emplace_back(kFieldNames[field]);
  }
  for (const Layout::FeePart& part : layout.fee) {
    if (part.amount == cell) uses.emplace_back(part.negated ? "fee, with its sign turned" : "fee");
    if (part.currency == cell) uses.emplace_back("a fee's currency");
  }
  const auto is_in = [&](const Layout::Rule& rule) {
    return std::ranges::count(rule.tested, cell) + std::ranges::count(rule.copied, cell) > 0;
  };
  if (std::ranges::any_of(layout.rules, is_in)) uses.emplace_back("the profile's rules");
  if (std::ranges::count(layout.attributes, cell, &Layout::Attribute::cell) > 0)
    uses.emplace_back("an attribute");
  return uses.empty() ? "not kept" : fmt::format("{}", fmt::join(uses, ", and "));
}

void describe_columns(const Layout& layout, FileLayout& found) {
  found.fields.assign(kFieldNames.begin(), kFieldNames.begin() + kNamedFields + 1);
  for (std::size_t cell = 0; cell < layout.names.size(); ++cell) {
    FileLayout::Column& column =
        found.by_column.emplace_back(FileLayout::Column{layout.names[cell], use_of(cell, layout), ""});
    for (std::size_t field = kNamedFields; field-- > 0;) {
      if (layout.cells[field] == cell && layout.reads(static_cast<Field>(field)))
        column.field = kFieldNames[field];
    }
    if (std::ranges::count(layout.fee, cell, &Layout::FeePart::amount) > 0) column.field = "fee";
    found.columns.push_back(fmt::format("{:>2} {}: {}", cell + 1, in_quotes(column.name), column.use));
  }
}

RowKinds kinds_in(TradeFile& file) {
  RowKinds kinds;
  for (Block block; file.next(block);) {
    file.parse(block);
    file.finish(block);
    for (const auto& [kind, count] : block.kinds) kinds[kind] += count;
  }
  return kinds;
}

std::vector<std::string> describe_kinds(const RowKinds& kinds) {
  std::vector<std::pair<RowKinds::key_type, std::uint64_t>> commonest(kinds.begin(), kinds.end());
  std::ranges::stable_sort(commonest, std::greater(), [](const auto& kind) { return kind.second; });
  std::vector<std::string> lines;
  for (const auto& [kind, count] : commonest | std::views::take(kMostKindsShown))
    lines.push_back(
        printable(fmt::format("{:>5} {}: {}", count,
                              kind.first.empty() ? "with no word for their kind" : kind.first, kind.second)));
  if (kinds.size() > lines.size())
    lines.push_back(fmt::format("and {} rarer kinds", kinds.size() - lines.size()));
  return lines;
}

}  // namespace

FileLayout layout_of(const std::string& path, const Reading& reading, const Settings& settings) {
  return layout_of(path, *open_file(path), reading, settings);
}

FileLayout layout_of(const std::string& name, ByteSource& bytes, const Reading& reading,
                     const Settings& settings) try {
  Reading counting = reading;
  counting.counts_kinds = true;
  TradeFile file(name, bytes, counting, settings);
  const RowKinds kinds = kinds_in(file);
  const auto [format, source, layout] = file.describe();
  FileLayout found{format, true, source != nullptr ? starter_conventions(*source) : ""};
  for (const std::string& note : file.notes()) found.notes.push_back(printable(note));
  if (layout == nullptr) return found;
  found.profile += starter_columns(*layout, source != nullptr ? source->profile : profile_for_header({})) +
                   starter_words(kinds);
  describe_columns(*layout, found);
  found.kinds = describe_kinds(kinds);
  return found;
} catch (const UnknownLayout& unknown) {
  if (unknown.columns.empty()) throw;
  const std::vector<std::string_view> columns(unknown.columns.begin(), unknown.columns.end());
  const Profile& profile = profile_for_header(columns, reading);
  const Layout layout(columns, profile);
  FileLayout found{unknown.what(), false, starter_columns(layout, profile)};
  describe_columns(layout, found);
  return found;
}

}  // namespace deltamatch
