#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "reconcile/matching.hpp"
#include "reconcile/passes.hpp"

namespace deltamatch {
namespace {

using FillList = std::vector<const Fill*>;

constexpr Int128 kFar = Int128{1} << 100;

/// A fill and the number of its key.
using Keyed = std::pair<std::uint64_t, const Fill*>;

/// `two` are of one key, and one is of each side.
bool pair_if_same(Fills two, const Rules& rules, TakeOutcome take) {
  const Fills ours = two.subspan(static_cast<std::size_t>(two[0]->theirs), 1);
  const Fills theirs = two.subspan(static_cast<std::size_t>(two[1]->theirs), 1);
  if (two[0]->quantity != two[1]->quantity || two[0]->price != two[1]->price ||
      two[0]->date != two[1]->date || rules.time.count() >= 0)
    return false;
  take({Pass::kOneToOne, ours, theirs,
        ours[0]->carried ? 0 : lesser_differences(*ours[0], *theirs[0], rules)});
  return true;
}

/// Takes out the fills that have just one look-alike, on the other side. Under exact rules no other row has a
/// claim on them, and they are most of a day, so few are left to sort.
void pair_sole_look_alikes(std::vector<Keyed>& keyed, const Rules& rules, TakeOutcome take) {
  struct Alike {
    std::array<std::size_t, 2> places{};
    std::size_t count = 0;
  };
  // Rows that share only a hash are merely left to the sort.
  absl::flat_hash_map<std::uint64_t, Alike> groups(keyed.size() / 2);
  for (std::size_t at = 0; at < keyed.size(); ++at) {
    const auto [key, fill] = keyed[at];
    Alike& group = groups[absl::HashOf(key, static_cast<std::uint64_t>(fill->quantity.units()),
                                       static_cast<std::uint64_t>(fill->price.units()))];
    group.places[group.count++ % 2] = at;
  }
  for (const auto& [hash, group] : groups) {
    Keyed& first = keyed[group.places[0]];
    Keyed& second = keyed[group.places[1]];
    if (group.count == 2 && first.first == second.first && first.second->theirs != second.second->theirs &&
        pair_if_same(std::array{first.second, second.second}, rules, take))
      first.second = second.second = nullptr;
  }
  std::erase_if(keyed, [](const Keyed& one) { return one.second == nullptr; });
}

/// The fills under one key, from which each pass takes those that it pairs.
class KeyGroup {
 public:
  KeyGroup(const Rules& rules, TakeOutcome take) : rules_(rules), take_(take) {}

  /// Returns those that are left, of each side.
  const std::array<FillList, 2>& pair_singly(Fills fills) {
    for (FillList& side : sides_) side.clear();
    for (const Fill* fill : fills) sides_[static_cast<std::size_t>(fill->theirs)].push_back(fill);
    if (has_both_sides()) pair_one_to_one();
    return sides_;
  }

  void reconcile(Fills fills) {
    // Most keys of a day have one row a side, which agree.
    if (fills.size() == 2 && fills[0]->theirs != fills[1]->theirs && pair_if_same(fills, rules_, take_))
      return;
    pair_singly(fills);
    for (FillList& side : sides_) {
      std::erase_if(side, [](const Fill* fill) { return fill->carried; });
      std::ranges::sort(side, {}, &Fill::place);
    }
    using enum Bundling;
    for (const auto& [ours, theirs] : {std::pair(kOrders, kSingles),
                                       {kSingles, kOrders},
                                       {kDays, kSingles},
                                       {kSingles, kDays},
                                       {kOrders, kOrders},
                                       {kDays, kDays}}) {
      if (has_both_sides() && sides_[0].size() + sides_[1].size() > 2)
        pair_bundles(bundles(sides_[0], ours), bundles(sides_[1], theirs));
    }
    if (has_both_sides()) pair_near_misses();
    for (const Fill* const& fill : sides_[0]) take_({Pass::kNone, {&fill, 1}, {}});
    for (const Fill* const& fill : sides_[1]) take_({Pass::kNone, {}, {&fill, 1}});
  }

 private:
  enum class Bundling : std::uint8_t { kSingles, kOrders, kDays };
  struct Bundle {
    FillList fills;
    Fill sum;
  };

  [[nodiscard]] bool has_both_sides() const { return !sides_[0].empty() && !sides_[1].empty(); }
  [[nodiscard]] std::int64_t date_of(const Fill& fill) const { return rules_.has_date ? fill.date : 0; }
  [[nodiscard]] Point point_of(const Fill& fill) const {
    return {fill.quantity.units(), fill.price.units(), date_of(fill), fill.time};
  }

  [[nodiscard]] Box box_around(const Fill& fill, Decimal price_reach, Int128 time_reach) const {
    const Point reach{rules_.quantity.around(fill.quantity).units(), price_reach.units(), rules_.days.count(),
                      time_reach};
    Box box{point_of(fill), point_of(fill)};
    for (std::size_t axis = 0; axis < reach.size(); ++axis) {
      box.low[axis] -= reach[axis];
      box.high[axis] += reach[axis];
    }
    return box;
  }

  /// Both sides are in the order of their points. Of rows that are alike, those whose fees agree pair first:
  /// any other choice would report differences in fees that are only a difference in order.
  void pair_alike(std::vector<std::size_t>& partners) const {
    const auto kind = [&](const Fill* fill) {
      return std::tuple(fill->quantity, fill->price, date_of(*fill));
    };
    const auto& [ours, theirs] = sides_;
    std::vector<std::size_t> lefts;
    std::vector<std::size_t> rights;
    for (std::size_t left = 0, right = 0; left < ours.size() && right < theirs.size();
         lefts.clear(), rights.clear()) {
      const auto least = std::min(kind(ours[left]), kind(theirs[right]));
      while (left < ours.size() && kind(ours[left]) == least) lefts.push_back(left++);
      while (right < theirs.size() && kind(theirs[right]) == least) rights.push_back(right++);
      // `compare` is 0 for a pair, and below 0 if it is our row that can have none.
      const auto walk = [&](auto compare) {
        for (std::size_t l = 0, r = 0; l < lefts.size() && r < rights.size();) {
          const int order = compare(*ours[lefts[l]], *theirs[rights[r]]);
          if (order == 0) partners[lefts[l]] = std::exchange(rights[r], kUnpaired);
          l += static_cast<std::size_t>(order <= 0);
          r += static_cast<std::size_t>(order >= 0);
        }
      };
      if (rules_.time.count() < 0 && lefts.size() + rights.size() > 2) {
        std::ranges::stable_sort(lefts, {}, [&](std::size_t at) { return ours[at]->fee; });
        std::ranges::stable_sort(rights, {}, [&](std::size_t at) { return theirs[at]->fee; });
        walk([&](const Fill& our, const Fill& their) {
          return rules_.fee.allows(our.fee, their.fee) ? 0 : our.fee < their.fee ? -1 : 1;
        });
        std::erase_if(lefts, [&](std::size_t at) { return partners[at] != kUnpaired; });
        std::erase(rights, kUnpaired);
        std::ranges::sort(lefts);
        std::ranges::sort(rights);
      }
      walk([&](const Fill& our, const Fill& their) {
        const Int128 later = Int128{their.time} - our.time;
        return rules_.time.count() < 0       ? 0
               : later > rules_.time.count() ? -1
                                             : static_cast<int>(later < -rules_.time.count());
      });
    }
  }

  void pair_within_tolerance(std::vector<std::size_t>& partners) {
    std::vector<std::pair<const Fill*, std::size_t>> by_time;
    by_time.reserve(partners.size());
    for (std::size_t at = 0; at < partners.size(); ++at) by_time.emplace_back(sides_[0][at], partners[at]);
    std::ranges::sort(by_time, {}, [](const auto& entry) { return entry.first->place(); });
    std::vector<Box> boxes;
    for (std::size_t at = 0; at < partners.size(); ++at) {
      std::tie(sides_[0][at], partners[at]) = by_time[at];
      boxes.push_back(box_around(*sides_[0][at], rules_.price.around(sides_[0][at]->price),
                                 rules_.time.count() < 0 ? kFar : rules_.time.count()));
    }
    pair_with(boxes, sides_[1], partners);
  }

  void pair_with(const std::vector<Box>& boxes, const FillList& sorted,
                 std::vector<std::size_t>& partners) const {
    std::vector<Point> points;
    std::vector<Place> places;
    for (const Fill* fill : sorted) {
      points.push_back(point_of(*fill));
      places.push_back(fill->place());
    }
    pair_most(boxes, points, places, partners);
  }

  [[nodiscard]] bool is_before(const Fill& left, const Fill& right) const {
    if (left.quantity != right.quantity) return left.quantity < right.quantity;
    if (left.price != right.price) return left.price < right.price;
    return std::pair(date_of(left), left.place()) < std::pair(date_of(right), right.place());
  }

  void pair_one_to_one() {
    for (FillList& side : sides_)
      std::ranges::sort(side, [&](const Fill* left, const Fill* right) { return is_before(*left, *right); });
    partners_.assign(sides_[0].size(), kUnpaired);
    pair_alike(partners_);
    if (!is_exact(rules_) && std::ranges::count(partners_, kUnpaired) > 0) pair_within_tolerance(partners_);
    for (std::size_t at = 0; at < partners_.size(); ++at) {
      if (partners_[at] == kUnpaired) continue;
      const Fill*& ours = sides_[0][at];
      const Fill*& theirs = sides_[1][partners_[at]];
      take_({Pass::kOneToOne,
             {&ours, 1},
             {&theirs, 1},
             ours->carried ? 0 : lesser_differences(*ours, *theirs, rules_)});
      ours = theirs = nullptr;
    }
    for (FillList& side : sides_) std::erase(side, nullptr);
  }

  /// In the order of their first fills.
  [[nodiscard]] std::vector<Bundle> bundles(const FillList& fills, Bundling bundling) const {
    std::vector<Bundle> made;
    absl::flat_hash_map<std::pair<std::int64_t, std::string_view>, std::size_t> places;
    for (const Fill* fill : fills) {
      if (bundling == Bundling::kOrders && fill->order.empty()) continue;
      const std::pair name(date_of(*fill), bundling == Bundling::kOrders ? fill->order : "");
      const std::size_t at =
          bundling == Bundling::kSingles ? made.size() : places.try_emplace(name, made.size()).first->second;
      (at == made.size() ? made.emplace_back() : made[at]).fills.push_back(fill);
    }
    std::vector<Bundle> summed;
    for (Bundle& bundle : made) {
      if (bundle.fills.size() == 1 && bundling != Bundling::kSingles) continue;
      if (const auto sum = sum_of(bundle.fills)) summed.push_back({std::move(bundle.fills), *sum});
    }
    return summed;
  }

  void pair_bundles(const std::vector<Bundle>& ours, std::vector<Bundle> theirs) {
    if (ours.empty() || theirs.empty()) return;
    std::ranges::sort(
        theirs, [&](const Bundle& left, const Bundle& right) { return is_before(left.sum, right.sum); });
    FillList sums;
    Decimal multiplier;
    for (const Bundle& bundle : theirs)
      multiplier = std::max(multiplier, sums.emplace_back(&bundle.sum)->multiplier);
    std::vector<Box> boxes;
    for (const auto& [fills, sum] : ours) {
      // A side that does not know the contract's size has 1 for it.
      const Decimal size = multiplier == 1       ? sum.multiplier
                           : sum.multiplier == 1 ? multiplier
                                                 : std::max(multiplier, sum.multiplier);
      const Decimal by_average = rules_.average.around(sum.price);
      const auto each = try_scale(rules_.cash, 1, sum.quantity);
      const Decimal by_cash = (each ? try_scale(*each, 1, size) : std::nullopt).value_or(by_average);
      // The averages and this bound are each rounded in their last place.
      boxes.push_back(box_around(sum, std::min(by_average, by_cash) + Decimal::from_units(2), kFar));
    }
    std::vector<std::size_t> partners(ours.size(), kUnpaired);
    pair_with(boxes, sums, partners);

    FillList used;
    for (std::size_t at = 0; at < ours.size(); ++at) {
      if (partners[at] == kUnpaired) continue;
      const Bundle& our = ours[at];
      const Bundle& their = theirs[partners[at]];
      take_({our.fills.size() > 1 && their.fills.size() > 1 ? Pass::kManyToMany : Pass::kManyToOne, our.fills,
             their.fills, lesser_differences(our.sum, their.sum, rules_)});
      for (const Bundle* bundle : {&our, &their})
        used.insert(used.end(), bundle->fills.begin(), bundle->fills.end());
    }
    remove(used);
  }

  void remove(FillList& used) {
    std::ranges::sort(used);
    for (FillList& side : sides_)
      std::erase_if(side, [&](const Fill* fill) { return std::ranges::binary_search(used, fill); });
  }

  void pair_near_misses() {
    FillList used;
    const auto pair_if_alone = [&](const std::array<FillList, 2>& both) {
      const auto& [ours, theirs] = both;
      if (ours.size() != 1 || theirs.size() != 1 || !allows_dates(rules_, ours[0]->date, theirs[0]->date))
        return;
      take_({Pass::kNearMiss, ours, theirs, differences(*ours[0], *theirs[0], rules_)});
      used.insert(used.end(), {ours[0], theirs[0]});
    };
    if (rules_.days.count() > 0) {
      std::map<std::int64_t, std::array<FillList, 2>> by_date;
      for (const FillList& side : sides_) {
        for (const Fill* fill : side)
          by_date[date_of(*fill)][static_cast<std::size_t>(fill->theirs)].push_back(fill);
      }
      for (const auto& [date, both] : by_date) pair_if_alone(both);
      remove(used);
    }
    pair_if_alone(sides_);
    remove(used);
  }

  const Rules& rules_;
  TakeOutcome take_;
  /// Ours, then theirs.
  std::array<FillList, 2> sides_;
  std::vector<std::size_t> partners_;
};

}  // namespace

void pair_exactly(std::vector<const Fill*>& fills, const Rules& rules, TakeOutcome take) {
  KeyGroup group(rules, take);
  const auto& [ours, theirs] = group.pair_singly(fills);
  fills = ours;
  fills.insert(fills.end(), theirs.begin(), theirs.end());
}

void pair_by_key(std::vector<const Fill*>& fills, const Rules& rules, TakeOutcome take) {
  // Books are numbered first, so that sorting compares no text.
  absl::flat_hash_map<const BookKey*, std::uint64_t> numbers;
  absl::flat_hash_map<std::array<std::string_view, 3>, std::uint64_t> keys;
  std::vector<Keyed> keyed;
  keyed.reserve(fills.size());
  for (const Fill* fill : fills) {
    const auto [number, is_new] = numbers.try_emplace(fill->book);
    if (is_new) {
      const BookKey key = compared_book(rules, *fill->book);
      number->second = keys.try_emplace({key.account, key.symbol, key.currency}, keys.size()).first->second;
    }
    const auto date = static_cast<std::uint32_t>(spans_dates(rules) ? 0 : fill->date);
    keyed.emplace_back(number->second << 33 | std::uint64_t{fill->side == Side::kBuy} << 32 | date, fill);
  }
  if (is_exact(rules)) pair_sole_look_alikes(keyed, rules, take);
  std::ranges::sort(keyed, {}, &Keyed::first);
  std::ranges::transform(keyed, fills.begin(), &Keyed::second);
  KeyGroup group(rules, take);
  for (std::size_t begin = 0, end = 0; begin < keyed.size(); begin = end) {
    while (end < keyed.size() && keyed[end].first == keyed[begin].first) ++end;
    group.reconcile(std::span(fills).subspan(begin, end - begin));
  }
}

}  // namespace deltamatch
