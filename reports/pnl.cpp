#include "reports/pnl.hpp"

#include <absl/container/btree_map.h>
#include <fmt/format.h>

#include "reports/grouping.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kMostTasks = 16;

/// A sum that is unknown once any of its parts is.
struct KnownSum {
  void add(const std::optional<Decimal>& part) {
    is_known = is_known && part;
    sum += part.value_or(0);
  }
  void add(const KnownSum& other) { add(other.is_known ? std::optional(other.sum) : std::nullopt); }

  Decimal sum;
  bool is_known = true;
};

struct Sums {
  void add(const Sums& other) {
    for (const auto part : {&Sums::realized, &Sums::at_start, &Sums::at_end, &Sums::transferred})
      (this->*part).add(other.*part);
    has_closes = has_closes || other.has_closes;
  }

  KnownSum realized, at_start, at_end, transferred;
  bool has_closes = false;
};

/// For each group, by the number of the part of the period.
using Groups = std::map<std::vector<std::string>, absl::btree_map<std::size_t, Sums>>;

class BookPnl {
 public:
  BookPnl(const ReportScope& scope, const Grouping& grouping, Groups& groups)
      : scope_(scope), grouping_(grouping), groups_(groups) {}

  void add(KeyId key, LotPool& pool, Findings& findings) {
    const auto on_gain = [&](const Gain& gain) {
      Sums& sums = sums_of(gain.match.open, part_);
      sums.realized.add(gain.figures ? std::optional(gain.figures->proceeds - gain.figures->cost)
                                     : std::nullopt);
      sums.has_closes = true;
    };
    const auto on_transfer = [&](const Lot& lot, bool came, std::string_view other, Date date) {
      // The two halves would cancel, and so need no mark.
      if (!other.empty() && selects(scope_.options.filter.account, other) &&
          grouping_.puts_together(walk_->key.account, other))
        return;
      const std::optional<Decimal> worth = walk_->unrealized_in_transit(lot, date);
      sums_of(lot.slot, part_).transferred.add(worth && !came ? -*worth : worth);
    };
    BookWalk walk(scope_, key, pool, findings, {on_gain, on_transfer});
    walk_ = &walk;
    findings_ = &findings;
    const std::span<const Date> ends = grouping_.ends();
    for (std::size_t end = 0; end < ends.size(); part_ = end++) {
      walk.advance_to(ends[end]);
      for (const Lot& lot : walk.open_lots()) {
        const std::optional<Decimal> worth = walk.unrealized(lot, ends[end]);
        if (end > 0) sums_of(lot.slot, end - 1).at_end.add(worth);
        if (end + 1 < ends.size()) sums_of(lot.slot, end).at_start.add(worth);
      }
    }
    walk.finish();
  }

 private:
  Sums& sums_of(Slot opened_by, std::size_t part) {
    if (parts_ == nullptr || (grouping_.has_attributes() && opened_by != parts_slot_)) {
      parts_ =
          &groups_[grouping_.labels_of(walk_->key, opened_by, walk_->prices.report_currency(), *findings_)];
      parts_slot_ = opened_by;
    }
    return (*parts_)[part];
  }

  const ReportScope& scope_;
  const Grouping& grouping_;
  Groups& groups_;
  BookWalk* walk_ = nullptr;
  Findings* findings_ = nullptr;
  std::size_t part_ = 0;
  Groups::mapped_type* parts_ = nullptr;
  Slot parts_slot_ = kNoSlot;
};

PnlRow row_of(std::vector<std::string> labels, const Sums& sums) {
  PnlRow row{std::move(labels), {}, {}, {}, {}, {}};
  if (sums.realized.is_known) row.realized = sums.realized.sum;
  if (sums.transferred.is_known) row.transferred = sums.transferred.sum;
  if (!sums.at_start.is_known || !sums.at_end.is_known || !row.transferred) return row;
  row.unrealized = sums.at_end.sum;
  row.unrealized_change = sums.at_end.sum - sums.at_start.sum - sums.transferred.sum;
  if (row.realized) row.total = *row.realized + *row.unrealized_change;
  return row;
}

}  // namespace

std::vector<PnlRow> pnl_rows(const ReportScope& scope, const Executor& executor, Findings& findings) {
  const Grouping grouping(scope);
  const std::size_t tasks = std::min(kMostTasks, scope.books.size());
  std::vector<std::pair<Groups, Findings>> found(tasks);
  executor(tasks, [&](std::size_t task) {
    LotPool pool;
    const std::size_t count = scope.books.size();
    for (std::size_t at = count * task / tasks; at < count * (task + 1) / tasks; ++at) {
      scope.look_ahead(at);
      BookPnl(scope, grouping, found[task].first).add(scope.books[at], pool, found[task].second);
    }
  });

  Groups groups;
  for (auto& [own_groups, own_findings] : found) {
    findings.add(own_findings);
    groups.merge(own_groups);
    for (const auto& [labels, parts] : own_groups) {
      for (const auto& [part, sums] : parts) groups[labels][part].add(sums);
    }
  }
  std::vector<PnlRow> rows;
  for (const auto& [labels, parts] : groups) {
    for (const auto& [part, sums] : parts) {
      PnlRow row = row_of(grouping.with_dates(labels, part), sums);
      const bool is_still = !sums.has_closes && row.total == Decimal() && row.transferred == Decimal();
      // Weekends and holidays would otherwise each have their rows.
      if (!is_still || !grouping.is_daily() || part + 2 == grouping.ends().size())
        rows.push_back(std::move(row));
    }
  }
  std::ranges::sort(rows, {}, &PnlRow::labels);
  return rows;
}

}  // namespace deltamatch
