#include "feeds/csv/joins.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "feeds/csv/table_scan.hpp"

namespace deltamatch {
namespace {

using JoinConditions = std::vector<Profile::Rule::Condition>;

std::vector<std::string> roles_of(const Profile& profile) {
  std::vector<std::string> roles;
  for (const Profile::Join& join : profile.joins) {
    for (const auto& [role, conditions] : join.with) {
      if (std::ranges::count(roles, role) == 0) roles.push_back(role);
    }
  }
  return roles;
}

/// Conditions, with the cells that they test.
struct RowTest {
  /// Nothing if a column is absent. They are found as a rule's are.
  static std::optional<RowTest> of(const JoinConditions& conditions, const std::vector<std::string>& names) {
    Profile one_rule;
    one_rule.rules.emplace_back().when = conditions;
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

/// The rows of one group that fit one role. Those before `next` are used.
struct RoleQueue {
  std::vector<std::uint32_t> rows;
  std::size_t next = 0;
};

}  // namespace

std::vector<std::string> with_joined_columns(std::vector<std::string> names, const Profile& profile) {
  const std::size_t own = names.size();
  for (const std::string& role : roles_of(profile)) {
    for (std::size_t at = 0; at < own; ++at) names.push_back(names[at].empty() ? "" : role + '.' + names[at]);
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
  JoinConditions key_columns;
  for (const std::string& column : join.by) key_columns.push_back({{column}, {}});
  const auto by = RowTest::of(key_columns, names_);
  const auto keep = RowTest::of(join.keep, names_);
  if (!by || !keep) {
    if (!is_built_in_profile(profile_.name))
      notes_.emplace_back("the file lacks a column of the profile's [[join]], so those rows were not joined");
    return;
  }
  std::vector<std::pair<RowTest, std::size_t>> roles;
  for (const auto& [role, conditions] : join.with) {
    if (auto test = RowTest::of(conditions, names_)) {
      roles.emplace_back(std::move(*test), std::ranges::find(roles_, role) - roles_.begin());
    } else if (!is_built_in_profile(profile_.name)) {
      notes_.push_back(fmt::format("the file lacks a column for {} in the profile's [[join]]", role));
    }
  }

  absl::flat_hash_map<std::string, std::size_t> groups;
  std::vector<RoleQueue> queues;
  std::vector<std::pair<std::uint32_t, std::size_t>> kept;
  QuotedRecord record(delimiter_, names_.size());
  for (std::uint32_t at = 0; at < rows_.size(); ++at) {
    if (states_[at] != State::kFree) continue;
    const auto cells = cells_of_row(record, rows_[at]);
    std::string key;
    for (const std::size_t cell : by->cells) key.append(cells[cell]) += '\0';
    // Rows that all lack a reference do not share one.
    if (!key.empty() && key.size() == by->cells.size()) continue;
    const std::size_t first_queue = groups.try_emplace(key, queues.size()).first->second;
    queues.resize(std::max(queues.size(), first_queue + roles.size()));
    if (keep->fits(cells)) kept.emplace_back(at, first_queue);
    for (std::size_t role = 0; role < roles.size(); ++role) {
      if (roles[role].first.fits(cells)) queues[first_queue + role].rows.push_back(at);
    }
  }

  for (const auto& [at, first_queue] : kept) {
    for (std::size_t role = 0; role < roles.size() && states_[at] != State::kTaken; ++role) {
      auto& [waiting, next] = queues[first_queue + role];
      while (next < waiting.size() && (waiting[next] == at || states_[waiting[next]] != State::kFree)) ++next;
      if (next == waiting.size()) continue;
      partners_[at * roles_.size() + roles[role].second] = waiting[next];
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
