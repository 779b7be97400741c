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

[[gnu::noinline]] void IdIndex::hash_strays_above(std::string_view name) {
  for (std::size_t count = rising_.strays_above(name, rising_at_insert_); count > 0; --count) {
    const std::uint32_t value = rising_.take_highest();
    const std::string_view stray = RisingName{this}(value);
    insert(hash_text(stray), value);
    if (ceiling_.empty() || rising_.is_below(stray, ceiling_)) ceiling_ = stray;
  }
}

std::uint32_t* IdIndex::entry_of(std::string_view name, std::uint64_t hash) {
  std::uint32_t* hashed = entries_.find(hash, [&](std::uint32_t value) {
    if (value >= kShared) return shared_ids_[value - kShared].name == name;
    return daily_[value].id() == name || daily_.view(value).alias == name;
  });
  return hashed != nullptr ? hashed : rising_.find(name);
}

void IdIndex::enlist(SharedId& shared, Slot trade) {
  shared.members.push_back(trade);
  undo_.record([&shared] { shared.members.pop_back(); });
}

bool IdIndex::share_id(std::string_view name, std::uint64_t hash, Slot carrier) {
  std::uint32_t* entry = entry_of(name, hash);
  if (entry == nullptr) return false;
  const Slot trade = lineages_.trade_of(carrier);
  if (*entry < kShared) {
    const Slot first = *entry;
    if (lineages_.trade_of(first) == trade) return true;
    *entry = kShared + static_cast<std::uint32_t>(shared_ids_.size());
    shared_ids_.push_back({name, {lineages_.trade_of(first)}, {}});
    undo_.record([this, hash, first] {
      *entry_of(shared_ids_.back().name, hash) = first;
      shared_ids_.pop_back();
    });
  }
  if (trade != carrier) {
    const std::pair membership(*entry, trade);
    if (!enlisted_.insert(membership).second) return true;
    undo_.record([this, first = membership.first, second = membership.second] {
      enlisted_.erase({first, second});
    });
  }
  enlist(shared_ids_[*entry - kShared], trade);
  return true;
}

void IdIndex::refresh(std::string_view name, Slot trade) {
  const std::uint32_t* entry = entry_of(name, hash_text(name));
  if (entry == nullptr || *entry < kShared) return;
  SharedId& shared = shared_ids_[*entry - kShared];
  if (!shared.by_mask.empty()) enlist(shared, trade);
}

bool IdIndex::fits(Slot trade, const Identifiers& wanted) const {
  if (wanted.mask == 0 || Identifiers(daily_.view(trade), wanted.mask) == wanted) return true;
  const Slot state = lineages_.standing(trade).state;
  return state != trade && Identifiers(daily_.view(state), wanted.mask) == wanted;
}

absl::Span<const Slot> IdIndex::candidates(SharedId& shared, const Identifiers& wanted) {
  if (shared.members.size() <= kScanLimit || wanted.mask == 0) return shared.members;
  has_identifier_indexes_ = true;
  IdentifierIndex& index = shared.by_mask[wanted.mask];
  // What is indexed now may be a staged state; the index is cheaper to build again than to unpick.
  if (index.members_seen < shared.members.size()) undo_.record([&shared] { shared.by_mask.clear(); });
  for (; index.members_seen < shared.members.size(); ++index.members_seen) {
    const Slot trade = shared.members[index.members_seen];
    for (const Slot state : {trade, lineages_.standing(trade).state}) {
      auto& alike = index.trades[Identifiers(daily_.view(state), wanted.mask).hash()];
      if (alike.empty() || alike.back() != trade) alike.push_back(trade);
    }
  }
  const auto found = index.trades.find(wanted.hash());
  return found == index.trades.end() ? absl::Span<const Slot>() : absl::MakeConstSpan(found->second);
}

void IdIndex::find(std::string_view name, const Identifiers& wanted, absl::FunctionRef<bool(Slot)> visit) {
  if (rising_.searches != 0) hash_lowest();
  const std::uint32_t* entry = entry_of(name, hash_text(name));
  if (entry == nullptr) return;
  if (*entry < kShared) {
    if (const Slot trade = lineages_.trade_of(*entry); fits(trade, wanted)) visit(trade);
    return;
  }
  for (const Slot trade : candidates(shared_ids_[*entry - kShared], wanted)) {
    if (fits(trade, wanted) && !visit(trade)) return;
  }
}

}  // namespace deltamatch
