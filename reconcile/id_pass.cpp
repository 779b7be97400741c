#include <algorithm>
#include <bit>

#include "reconcile/passes.hpp"

namespace deltamatch {
namespace {

void pair_namesakes(std::vector<const Fill*>& alike, const Rules& rules, TakeOutcome take,
                    std::vector<const Fill*>& left) {
  const auto key = [&](const Fill* fill) {
    return std::tuple(compared_book(rules, *fill->book), fill->side, rules.has_date ? fill->date : 0);
  };
  const bool one_each = alike.size() == 2 && alike[0]->theirs != alike[1]->theirs;
  if (one_each && alike[0]->theirs) std::swap(alike[0], alike[1]);
  if (!one_each)
    std::ranges::sort(alike, {},
                      [&](const Fill* fill) { return std::tuple(key(fill), fill->theirs, fill->place()); });
  for (auto begin = alike.begin(); begin != alike.end();) {
    const auto end = one_each ? alike.end() : std::find_if(begin, alike.end(), [&](const Fill* fill) {
      return key(fill) != key(*begin);
    });
    const auto middle = std::find_if(begin, end, [](const Fill* fill) { return fill->theirs; });
    auto theirs = middle;
    for (; begin != middle && theirs != end; ++begin, ++theirs)
      take({Pass::kId,
            {begin, 1},
            {theirs, 1},
            (*begin)->carried ? 0 : differences(**begin, **theirs, rules)});
    left.insert(left.end(), begin, middle);
    left.insert(left.end(), theirs, end);
    begin = end;
  }
}

}  // namespace

unsigned lesser_differences(const Fill& ours, const Fill& theirs, const Rules& rules) {
  const bool fee_differs = ours.has_fee && theirs.has_fee && !rules.fee.allows(ours.fee, theirs.fee);
  const bool size_differs =
      ours.states_multiplier && theirs.states_multiplier && ours.multiplier != theirs.multiplier;
  return (fee_differs ? bit_of(Break::Field::kFee) : 0) |
         (size_differs ? bit_of(Break::Field::kMultiplier) : 0);
}

unsigned differences(const Fill& ours, const Fill& theirs, const Rules& rules) {
  const BookKey our_key = compared_book(rules, *ours.book);
  const BookKey their_key = compared_book(rules, *theirs.book);
  const std::array agree{our_key.account == their_key.account,
                         our_key.currency == their_key.currency,
                         ours.side == theirs.side,
                         allows_dates(rules, ours.date, theirs.date),
                         rules.time.count() < 0 || (Int128{ours.time} - theirs.time <= rules.time.count() &&
                                                    Int128{theirs.time} - ours.time <= rules.time.count()),
                         rules.quantity.allows(ours.quantity, theirs.quantity),
                         rules.price.allows(ours.price, theirs.price)};
  unsigned differs = lesser_differences(ours, theirs, rules);
  for (std::size_t field = 0; field < agree.size(); ++field)
    differs |= static_cast<unsigned>(!agree[field]) << field;
  return differs;
}

void pair_by_id(std::vector<const Fill*>& fills, const Rules& rules, TakeOutcome take) {
  if (!rules.by_id) return;
  std::vector<std::pair<std::uint64_t, const Fill*>> by_hash;
  by_hash.reserve(fills.size());
  std::erase_if(fills, [&](const Fill* fill) {
    return fill->has_source_id() && (by_hash.emplace_back(hash_text(fill->id), fill), true);
  });
  // Where the sides have ids of their own, a bit for each hash spares nearly all the sorting.
  const std::size_t bits = std::bit_ceil(16 * by_hash.size());
  std::array<std::vector<bool>, 2> seen{std::vector<bool>(bits), std::vector<bool>(bits)};
  for (const auto& [hash, fill] : by_hash)
    seen[static_cast<std::size_t>(fill->theirs)][hash & (bits - 1)] = true;
  std::erase_if(by_hash, [&](const auto& entry) {
    const auto& [hash, fill] = entry;
    return !seen[static_cast<std::size_t>(!fill->theirs)][hash & (bits - 1)] && (fills.push_back(fill), true);
  });
  const auto name = [](const Fill* fill) { return std::pair(fill->id, fill->book->symbol); };
  std::ranges::sort(by_hash, [&](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : name(left.second) < name(right.second);
  });
  std::vector<const Fill*> alike;
  for (std::size_t at = 0; at < by_hash.size(); alike.clear()) {
    const auto [hash, first] = by_hash[at];
    do {
      alike.push_back(by_hash[at++].second);
    } while (at < by_hash.size() && by_hash[at].first == hash && name(by_hash[at].second) == name(first));
    alike.size() == 1 ? fills.push_back(first) : pair_namesakes(alike, rules, take, fills);
  }
}

}  // namespace deltamatch
