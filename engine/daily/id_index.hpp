#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <deque>
#include <string_view>
#include <vector>

#include "engine/daily/daily_table.hpp"
#include "engine/daily/facets.hpp"
#include "engine/daily/hash_index.hpp"
#include "engine/daily/lineages.hpp"

namespace deltamatch {

/// Finds trades by any name that they carry: their id, an amendment's, or an alias of either.
///
/// Nearly every name belongs to one trade and costs one entry. Trades that share a name form a **crowd**,
/// and a large crowd is indexed by whichever facets are asked of it, so that no search is linear.
class IdIndex {
 public:
  IdIndex(const DailyTable& daily, const Lineages& lineages, UndoLog& undo)
      : daily_(daily), lineages_(lineages), undo_(undo) {}

  void prefetch(std::uint64_t hash) const { entries_.prefetch(hash); }
  void reserve(std::size_t more) { entries_.reserve(more); }

  /// False only if no trade carries a name with this hash.
  [[nodiscard]] bool may_hold(std::uint64_t hash) const {
    return entries_.find(hash, [](std::uint32_t) { return true; }) != nullptr;
  }

  /// `carrier` is the trade or bound amendment whose row holds `name`.
  void add(std::string_view name, std::uint64_t hash, Slot carrier) {
    if (!may_hold(hash) || !join_crowd(name, hash, carrier)) add_unshared(hash, carrier);
  }
  /// For a name of which `may_hold` has just said no.
  void add_unshared(std::uint64_t hash, Slot carrier) {
    entries_.insert(hash, carrier);
    undo_.record([this, hash, carrier] { entries_.erase(hash, carrier); });
  }

  /// Whether `refresh` could have anything to do.
  [[nodiscard]] bool has_facet_indexes() const { return has_facet_indexes_; }
  /// To be called when a facet of `trade`, which carries `name`, has changed.
  void refresh(std::string_view name, Slot trade);

  /// Whether the trade has these facets as first booked, or as it stands.
  [[nodiscard]] bool fits(Slot trade, const Facets& wanted) const;

  /// Visits the trades that carry `name` and fit, some perhaps twice, until `visit` returns false.
  void find(std::string_view name, const Facets& wanted, absl::FunctionRef<bool(Slot)> visit);

 private:
  struct FacetIndex {
    std::size_t members_seen = 0;
    absl::flat_hash_map<std::size_t, absl::InlinedVector<Slot, 2>> trades;
  };

  struct Crowd {
    std::string_view name;
    absl::InlinedVector<Slot, 4> members;
    absl::flat_hash_map<unsigned, FacetIndex> by_mask;
  };

  /// Marks an entry's value as a crowd's number and not a slot.
  static constexpr std::uint32_t kCrowd = 1U << 31;

  [[nodiscard]] std::uint32_t* entry_of(std::string_view name, std::uint64_t hash) const;
  bool join_crowd(std::string_view name, std::uint64_t hash, Slot carrier);
  void enlist(Crowd& crowd, Slot trade);
  absl::Span<const Slot> candidates(Crowd& crowd, const Facets& wanted);

  const DailyTable& daily_;
  const Lineages& lineages_;
  UndoLog& undo_;
  HashIndex entries_;
  std::deque<Crowd> crowds_;
  /// (crowd, trade) for names gained by amendment, so that amending under one name enlists a trade once.
  absl::flat_hash_set<std::pair<std::uint32_t, Slot>> enlisted_;
  bool has_facet_indexes_ = false;
};

}  // namespace deltamatch
