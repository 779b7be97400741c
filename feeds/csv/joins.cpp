#include "feeds/csv/joins.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "feeds/block.hpp"
#include "feeds/csv/table_scan.hpp"

namespace deltamatch {
namespace {

using JoinConditions = std::vector<Profile::Rule::Condition>;

std::vector<std::string> roles_of(const Profile& profile) {
  std::vector<std::string> roles;
  for (const Profile::Join& join : profile.joins) {
    for (const Profile::Join::Role& role : join.with) {
      if (std::ranges::count(roles, role.name) == 0) roles.push_back(role.name);
    }
  }
  return roles;
}

/// Conditions, with the cells that they test.
struct RowTest {
  /// Nothing if a column is absent. They are found as a rule's are.
  static std::optional<RowTest> of(const JoinConditions& conditions, const std::vector<std::string>& names) {
    Profile one_rule = profile_for_header({});
    one_rule.rules.assign(1, {});
    one_rule.rules.front().when = conditions;
    const Layout layout(std::vector<std::string_view>(names.begin(), names.end()), one_rule);
    if (layout.rules.empty()) return std::nullopt;
    return RowTest{conditions, layout.rules.front().tested};
  }

  [[nodiscard]] bool fits(std::span<const std::string_view> row) const {
    return std::ranges::equal(conditions, cells, [&](const auto& condition, std::size_t cell) {
      const std::string text(row[cell]);
      return std::ranges::any_of(condition.patterns, [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
      });
    });
  }

  JoinConditions conditions;
  std::vector<std::size_t> cells;
};

std::optional<RowTest> cells_called(std::span<const ColumnNames> columns,
                                    const std::vector<std::string>& names) {
  JoinConditions conditions;
  for (const ColumnNames& column : columns) conditions.push_back({column, {}});
  return RowTest::of(conditions, names);
}

/// A role fitted to a file. Two rows can be partners if they give it the same key.
struct RoleTest {
  /// Nothing if a column is absent.
  static std::optional<RoleTest> of(const Profile::Join::Role& role, const std::vector<std::string>& names,
                                    DecimalMark mark) {
    std::vector<ColumnNames> compared;
    compared.reserve(role.equal.size());
    for (const auto& [column, formula] : role.equal) compared.push_back(column);
    auto when = RowTest::of(role.when, names);
    const auto own = cells_called(compared, names);
    const auto sources = cells_called(role.sources, names);
    if (!when || !own || !sources) return std::nullopt;
    return RoleTest{&role, std::move(*when), own->cells, sources->cells, mark};
  }

  [[nodiscard]] std::string key_offered(std::span<const std::string_view> row) const {
    std::string key;
    for (const std::size_t cell : compared) key += comparable(row[cell]) + '\0';
    return key;
  }

  /// Nothing if a formula cannot be worked out from the kept row.
  [[nodiscard]] std::optional<std::string> key_wanted(std::span<const std::string_view> row) const try {
    const auto source_cell = [&](std::size_t source) { return Formula::Cell{{}, row[sources[source]]}; };
    std::string key;
    for (const auto& [column, formula] : role->equal)
      key += comparable(formula.value(source_cell, mark, false)) + '\0';
    return key;
  } catch (const RowError&) {
    return std::nullopt;
  }

  /// A number counts by its size, since the two sides of an event have opposite signs.
  [[nodiscard]] std::string comparable(std::string_view text) const try {
    const auto figure = read_written_number(text, mark_shown_by(text).value_or(mark), {});
    return figure ? abs(*figure).to_string() : std::string(text);
  } catch (const RowError&) {
    return std::string(text);
  }

  const Profile::Join::Role* role;
  RowTest when;
  std::vector<std::size_t> compared, sources;
  DecimalMark mark;
};

/// The rows of one group that fit one role. Those before `next` are used.
struct RoleQueue {
  std::vector<std::uint32_t> rows;
  std::size_t next = 0;
};

}  // namespace

std::vector<std::string> with_joined_columns(std::vector<std::string> names, const Profile& profile) {
  const std::size_t own = names.size();
  for (const std::string& role : roles_of(profile)) {
    for (std::size_t at = 0; at < own; ++at)
      names.push_back(names[at].empty() && at > 0 ? "" : role + '.' + names[at]);
  }
  return names;
}

RowJoiner::RowJoiner(const std::vector<std::string>& names, const Profile& profile,
                     std::span<std::string> rows, char delimiter)
    : names_(names),
      profile_(profile),
      rows_(rows),
      delimiter_(delimiter),
      roles_(roles_of(profile)),
      states_(rows.size()),
      partners_(rows.size() * roles_.size(), kNoRow) {
  if (roles_.empty()) return;
  even_out_rows();
  for (const Profile::Join& join : profile.joins) apply(join);
}

/// By the rules that the reader of rows has, which cannot apply them once there are more cells at the end.
void RowJoiner::even_out_rows() {
  const std::size_t width = names_.size();
  std::size_t named = width;
  while (names_[named - 1].empty()) --named;
  QuotedRecord record(delimiter_, width);
  std::vector<std::size_t> counts;
  bool all_end_in_delimiter = rows_.size() > 1;
  for (const std::string& row : rows_) {
    const std::size_t count = counts.emplace_back(cells_of_row(record, row).size());
    if (count >= named) all_end_in_delimiter &= count == width + 1 && row.ends_with(delimiter_);
  }
  for (std::size_t at = 0; at < rows_.size(); ++at) {
    if (counts[at] >= named && counts[at] <= width) {
      rows_[at].append(width - counts[at], delimiter_);
    } else if (counts[at] > width && all_end_in_delimiter) {
      rows_[at].pop_back();
    } else {
      states_[at] = State::kDamaged;
    }
  }
}

void RowJoiner::apply(const Profile::Join& join) {
  const auto by = cells_called(join.by, names_);
  const auto keep = RowTest::of(join.keep, names_);
  if (!by || !keep) {
    if (!is_built_in_profile(profile_.name))
      notes_.emplace_back("the file lacks a column of the profile's [[join]], so those rows were not joined");
    return;
  }
  const DecimalMark mark = profile_.defaults.decimal == "comma" ? DecimalMark::kComma : DecimalMark::kPoint;
  std::vector<RoleTest> roles;
  for (const Profile::Join::Role& role : join.with) {
    if (auto test = RoleTest::of(role, names_, mark)) {
      roles.push_back(std::move(*test));
    } else if (!is_built_in_profile(profile_.name)) {
      notes_.push_back(fmt::format("the file lacks a column for {} in the profile's [[join]]", role.name));
    }
  }

  std::vector<absl::flat_hash_map<std::string, RoleQueue>> queues(roles.size());
  std::vector<std::pair<std::uint32_t, std::string>> kept;
  absl::flat_hash_map<std::string, std::size_t> kept_in_group;
  QuotedRecord record(delimiter_, names_.size());
  for (std::uint32_t at = 0; at < rows_.size(); ++at) {
    if (states_[at] != State::kFree) continue;
    const auto cells = cells_of_row(record, rows_[at]);
    std::string group;
    for (const std::size_t cell : by->cells) group.append(cells[cell]) += '\0';
    // Rows that all lack a reference do not share one.
    if (!group.empty() && group.size() == by->cells.size()) continue;
    if (keep->fits(cells)) ++kept_in_group[kept.emplace_back(at, group).second];
    for (std::size_t role = 0; role < roles.size(); ++role) {
      if (roles[role].when.fits(cells))
        queues[role][group + roles[role].key_offered(cells)].rows.push_back(at);
    }
  }

  for (const auto& [at, group] : kept) {
    if (join.unique && kept_in_group[group] > 1) continue;
    const auto cells = cells_of_row(record, rows_[at]);
    for (std::size_t role = 0; role < roles.size() && states_[at] != State::kTaken; ++role) {
      const auto key = roles[role].key_wanted(cells);
      if (!key) continue;
      auto& [waiting, next] = queues[role][group + *key];
      while (next < waiting.size() && (waiting[next] == at || states_[waiting[next]] != State::kFree)) ++next;
      if (next == waiting.size()) continue;
      const auto place =
          static_cast<std::size_t>(std::ranges::find(roles_, roles[role].role->name) - roles_.begin());
      partners_[at * roles_.size() + place] = waiting[next];
      states_[waiting[next]] = State::kTaken;
      states_[at] = State::kKept;
    }
  }
}

std::string RowJoiner::header() const {
  std::string text;
  for (const std::string& name : with_joined_columns(names_, profile_))
    text += '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"' + delimiter_;
  text.pop_back();
  return text;
}

std::string RowJoiner::row(std::size_t at) const {
  std::string text = rows_[at];
  for (const std::uint32_t partner : std::span(partners_).subspan(at * roles_.size(), roles_.size()))
    partner == kNoRow ? text.append(names_.size(), delimiter_)
                      : text.append(1, delimiter_).append(rows_[partner]);
  return text;
}

}  // namespace deltamatch
