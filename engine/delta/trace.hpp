#pragma once

#include <functional>
#include <span>
#include <vector>

#include "deltamatch/engine.hpp"
#include "engine/delta/lot.hpp"

namespace deltamatch {

/// A match, with its text left in the Daily Table.
struct Pairing {
  Slot open;
  Slot close;
  Side open_side;
  Decimal quantity, open_price, close_price, fees, pnl;
  /// Of the closing leg: its part of `fees`, and its contract size.
  Decimal close_fee, multiplier;
};
using OnMatch = std::function<void(const Pairing&)>;

/// What an event did in one book.
struct EventResult {
  enum class Kind : std::uint8_t {
    kDone,
    /// A second copy of a split or a spin-off, which does nothing.
    kRepeated,
    // These did nothing.
    kNothingHeld,
    kOtherMultiplier,
    kTooLarge,
    // These acted, with something to say.
    kShortfall,
    kSecondRatio,
    kCashAtNoCost
  };

  Slot event;
  Kind kind = Kind::kDone;
  /// A conversion paid cash, and did not say what cost goes against it.
  bool lacks_cost_share = false;
  /// With `kShortfall`.
  Decimal held{}, asked{};
  /// What an expiry, an exercise or an assignment ended.
  Decimal longs_ended{}, shorts_ended{};
  /// The lots that it took or took from, and those that it made of them: one for each, or for an exercise one
  /// for all.
  std::vector<Lot> taken{}, sent{};
};
using OnEvent = std::function<void(const EventResult&)>;

struct LotChange {
  Lot lot;
  bool added;
};

/// What matching did to the books.
struct Effects {
  /// Each lot's comings and goings, in order within its book.
  std::vector<LotChange> lots;
  /// Of the rows that closed a lot or were matched again, with repeats.
  std::vector<std::int64_t> dates;

  void note_date(std::int64_t date) {
    if (dates.empty() || dates.back() != date) dates.push_back(date);
  }
};

/// What a caller wants to learn from matching. What it leaves null costs nothing.
struct Trace {
  Effects* effects = nullptr;
  const OnMatch* on_match = nullptr;
  const OnEvent* on_event = nullptr;
  Work work{};

  void record(const Lot& lot, bool added) const {
    if (effects != nullptr) [[unlikely]]
      effects->lots.push_back({lot, added});
  }
  void record_all(std::span<const Lot> lots, bool added) const {
    for (const Lot& lot : lots) record(lot, added);
  }
};

}  // namespace deltamatch
