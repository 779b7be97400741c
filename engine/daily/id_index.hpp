#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <deque>
#include <string_view>
#include <vector>

#include "engine/daily/daily_table.hpp"
#include "engine/daily/hash_index.hpp"
#include "engine/daily/identifiers.hpp"
#include "engine/daily/lineages.hpp"
#include "engine/daily/rising_ids.hpp"

namespace deltamatch {

/// Finds trades by any name that they carry: their id, an amendment's, or an alias of either.
///
/// Nearly every name belongs to one trade and costs one entry. Trades that share a name form a `SharedId`,
/// and a large one is indexed by whichever identifiers are asked of it, so that no search is linear.
class IdIndex {
 public:
  IdIndex(const DailyTable& daily, const Lineages& lineages, UndoLog& undo)
      : daily_(daily), lineages_(lineages), undo_(undo) {}

  void prefetch(std::uint64_t hash) const { entries_.prefetch(hash); }
  /// A hint that this many more ids are coming.
  void expect(std::size_t more) {
    expected_ = more;
    hashed_ = 0;
    slots_before_ = daily_.slots();
  }

  /// What is known of a name before its row is added.
  enum class Novelty : std::uint8_t { kMayBeHeld, kNew, kNewAndHighest };
  /// True of a name that `novelty` would find new and highest, without its hash.
  [[nodiscard]] bool surely_rises(std::string_view name) const {
    return rising_.would_rise(name) && (ceiling_.empty() || rising_.is_below(name, ceiling_));
  }
  [[nodiscard]] Novelty novelty(std::string_view name, std::uint64_t hash) {
    if (rising_.searches != 0) [[unlikely]]
      hash_lowest();
    if (surely_rises(name)) return Novelty::kNewAndHighest;
    if (rising_.end() > rising_at_insert_) hash_strays_above(name);
    if (entries_.find(hash, [](std::uint32_t) { return true; }) != nullptr) return Novelty::kMayBeHeld;
    if (rising_.would_rise(name)) return Novelty::kNewAndHighest;
    return rising_.find(name) != nullptr ? Novelty::kMayBeHeld : Novelty::kNew;
  }

  /// `carrier` is the trade or bound amendment whose row holds `name`.
  void add(std::string_view name, std::uint64_t hash, Slot carrier) {
    if (share_id(name, hash, carrier)) return;
    insert(hash, carrier);
    if (surely_rises(name)) ceiling_ = name;
  }
  /// For a trade's own id, which has just been found to be new.
  void add_new(Novelty novelty, std::string_view id, std::uint64_t hash, Slot trade) {
    novelty == Novelty::kNewAndHighest ? rising_.push(id, trade) : insert(hash, trade);
  }

  /// Whether `refresh` could have anything to do.
  [[nodiscard]] bool has_identifier_indexes() const { return has_identifier_indexes_; }
  /// To be called when an identifier of `trade`, which carries `name`, has changed.
  void refresh(std::string_view name, Slot trade);

  /// Whether the trade has these identifiers as first booked, or as it stands.
  [[nodiscard]] bool fits(Slot trade, const Identifiers& wanted) const;

  /// Visits the trades that carry `name` and fit, some perhaps twice, until `visit` returns false.
  void find(std::string_view name, const Identifiers& wanted, absl::FunctionRef<bool(Slot)> visit);

 private:
  struct IdentifierIndex {
    std::size_t members_seen = 0;
    absl::flat_hash_map<std::size_t, absl::InlinedVector<Slot, 2>> trades;
  };

  struct SharedId {
    std::string_view name;
    absl::InlinedVector<Slot, 4> members;
    absl::flat_hash_map<unsigned, IdentifierIndex> by_mask;
  };

  /// Marks an entry's value as a shared id's number and not a slot.
  static constexpr std::uint32_t kShared = 1U << 31;
  /// So many hashed names show what share of those expected will be.
  static constexpr std::size_t kSample = 8192;

  struct RisingName {
    const IdIndex* index;
    std::string_view operator()(std::uint32_t value) const {
      return value >= kShared ? index->shared_ids_[value - kShared].name : index->daily_[value].id();
    }
  };

  void insert(std::uint64_t hash, std::uint32_t value) {
    entries_.insert(hash, value);
    rising_at_insert_ = rising_.end();
    undo_.record([this, hash, value] { entries_.erase(hash, value); });
    if (expected_ != 0 && ++hashed_ == kSample) [[unlikely]]
      reserve_expected();
  }
  void reserve_expected();
  void hash_lowest();
  void hash_strays_above(std::string_view name);
  [[nodiscard]] std::uint32_t* entry_of(std::string_view name, std::uint64_t hash);
  bool share_id(std::string_view name, std::uint64_t hash, Slot carrier);
  void enlist(SharedId& shared, Slot trade);
  absl::Span<const Slot> candidates(SharedId& shared, const Identifiers& wanted);

  const DailyTable& daily_;
  const Lineages& lineages_;
  UndoLog& undo_;
  /// A name is in one of these two.
  HashIndex entries_;
  RisingIds<RisingName> rising_{{this}, undo_};
  /// No hashed name lies above the rising ones and below this; if it is empty, none lies above them.
  std::string ceiling_;
  /// The rising ids from here on came after every hashed name, so the ceiling holds without them.
  std::size_t rising_at_insert_ = 0;
  std::size_t expected_ = 0;
  std::size_t hashed_ = 0;
  std::size_t slots_before_ = 0;
  std::deque<SharedId> shared_ids_;
  /// (shared id, trade) for names gained by amendment, so that amending under one name enlists a trade once.
  absl::flat_hash_set<std::pair<std::uint32_t, Slot>> enlisted_;
  bool has_identifier_indexes_ = false;
};

}  // namespace deltamatch
