#include "engine/daily/id_index.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kScanLimit = 8;

}  // namespace

[[gnu::noinline]] void IdIndex::reserve_expected() {
  const std::size_t rows = std::max(daily_.slots(), slots_before_ + kSample) - slots_before_;
  entries_.reserve(std::exchange(expected_, 0) * kSample / rows);
}

/// A search of the rising ids costs about what hashing these few would. So where searches are common the ids
/// all end up hashed, and with no pause.
[[gnu::noinline]] void IdIndex::hash_lowest() {
  constexpr std::size_t kPerSearch = 8;
  std::array<std::pair<std::uint64_t, std::uint32_t>, kPerSearch> lowest;
  const std::span taken(lowest.data(), std::min(kPerSearch, rising_.size()));
  for (auto& [hash, value] : taken) {
    value = rising_.take_lowest();
    hash = hash_text(RisingName{this}(value));
    entries_.prefetch(hash);
  }
  for (const auto& [hash, value] : taken) insert(hash, value);
  rising_.searches = 0;
}

std::uint32_t* IdIndex::entry_of(std::string_view name, std::uint64_t hash) {
  std::uint32_t* hashed = entries_.find(hash, [&](std::uint32_t value) {
    if (value >= kCrowd) return crowds_[value - kCrowd].name == name;
    return daily_[value].id() == name || daily_.view(value).alias == name;
  });
  return hashed != nullptr ? hashed : rising_.find(name);
}

void IdIndex::enlist(Crowd& crowd, Slot trade) {
  crowd.members.push_back(trade);
  undo_.record([&crowd] { crowd.members.pop_back(); });
}

bool IdIndex::join_crowd(std::string_view name, std::uint64_t hash, Slot carrier) {
  std::uint32_t* entry = entry_of(name, hash);
  if (entry == nullptr) return false;
  const Slot trade = lineages_.trade_of(carrier);
  if (*entry < kCrowd) {
    const Slot first = *entry;
    if (lineages_.trade_of(first) == trade) return true;
    *entry = kCrowd + static_cast<std::uint32_t>(crowds_.size());
    crowds_.push_back({name, {lineages_.trade_of(first)}, {}});
    undo_.record([this, hash, first] {
      *entry_of(crowds_.back().name, hash) = first;
      crowds_.pop_back();
    });
  }
  if (trade != carrier) {
    const std::pair membership(*entry, trade);
    if (!enlisted_.insert(membership).second) return true;
    undo_.record([this, first = membership.first, second = membership.second] {
      enlisted_.erase({first, second});
    });
  }
  enlist(crowds_[*entry - kCrowd], trade);
  return true;
}

void IdIndex::refresh(std::string_view name, Slot trade) {
  const std::uint32_t* entry = entry_of(name, hash_text(name));
  if (entry == nullptr || *entry < kCrowd) return;
  Crowd& crowd = crowds_[*entry - kCrowd];
  if (!crowd.by_mask.empty()) enlist(crowd, trade);
}

bool IdIndex::fits(Slot trade, const Facets& wanted) const {
  if (wanted.mask == 0 || Facets(daily_.view(trade), wanted.mask) == wanted) return true;
  const Slot state = lineages_.standing(trade).state;
  return state != trade && Facets(daily_.view(state), wanted.mask) == wanted;
}

absl::Span<const Slot> IdIndex::candidates(Crowd& crowd, const Facets& wanted) {
  if (crowd.members.size() <= kScanLimit || wanted.mask == 0) return crowd.members;
  has_facet_indexes_ = true;
  FacetIndex& index = crowd.by_mask[wanted.mask];
  // What is indexed now may be a staged state; the index is cheaper to build again than to unpick.
  if (index.members_seen < crowd.members.size()) undo_.record([&crowd] { crowd.by_mask.clear(); });
  for (; index.members_seen < crowd.members.size(); ++index.members_seen) {
    const Slot trade = crowd.members[index.members_seen];
    for (const Slot state : {trade, lineages_.standing(trade).state}) {
      auto& alike = index.trades[Facets(daily_.view(state), wanted.mask).hash()];
      if (alike.empty() || alike.back() != trade) alike.push_back(trade);
    }
  }
  const auto found = index.trades.find(wanted.hash());
  return found == index.trades.end() ? absl::Span<const Slot>() : absl::MakeConstSpan(found->second);
}

void IdIndex::find(std::string_view name, const Facets& wanted, absl::FunctionRef<bool(Slot)> visit) {
  if (rising_.searches != 0) hash_lowest();
  const std::uint32_t* entry = entry_of(name, hash_text(name));
  if (entry == nullptr) return;
  if (*entry < kCrowd) {
    if (const Slot trade = lineages_.trade_of(*entry); fits(trade, wanted)) visit(trade);
    return;
  }
  for (const Slot trade : candidates(crowds_[*entry - kCrowd], wanted)) {
    if (fits(trade, wanted) && !visit(trade)) return;
  }
}

}  // namespace deltamatch
