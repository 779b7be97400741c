#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "deltamatch/settings.hpp"
#include "engine/daily/daily_table.hpp"
#include "engine/daily/overflow_bounds.hpp"
#include "engine/daily/undo_log.hpp"
#include "engine/rows/validation.hpp"

namespace deltamatch {

struct SavedBook;

/// What each book's trades have agreed on so far, against which the next is checked.
class BookTerms {
 public:
  struct alignas(64) Terms {
    /// Binding only while the book has trades, so that a wrong one can be cancelled and booked again. A book
    /// that has never had one has that of the lots that an event sends it, or 0.
    Decimal multiplier;
    Turnover turnover;
    /// Those not cancelled.
    std::uint32_t trades = 0;
    /// Of a holding: trades in its books that have a currency.
    std::uint32_t trades_with_currency = 0;
    KeyId holding = 0;
    Method method = Method::kFifo;
    /// Whether a trade with no multiplier of its own is known to take the book's, and to need no bound.
    bool is_plain = false;

    [[nodiscard]] bool pooled() const { return method == Method::kAverage; }
  };

  /// What some trade of the book has been, even if it is cancelled or sealed since.
  enum Past : std::uint8_t { kFromFormat1 = 1, kMayWarn = 2, kCurrencyImplied = 4, kCarried = 8 };

  BookTerms(const Settings& settings, const DailyTable& daily, UndoLog& undo)
      : settings_(settings), daily_(daily), undo_(undo) {}

  /// Must follow any growth of the keys.
  void cover_new_keys();
  void prefetch(KeyId key) const { deltamatch::prefetch(&terms_[key]); }
  [[nodiscard]] bool pooled(KeyId key) const { return terms_[key].pooled(); }
  [[nodiscard]] bool has_ever_traded(KeyId key) const { return terms_[key].turnover.quantity > 0; }
  /// Even if they have been cancelled since, or sealed.
  [[nodiscard]] bool has_events(KeyId scope) const { return magnifications_.contains(scope); }

  [[nodiscard]] const Terms& operator[](KeyId key) const { return terms_[key]; }
  [[nodiscard]] std::optional<Magnification> magnification_if_any(KeyId scope) const {
    return magnifications_.contains(scope) ? std::optional(magnification(scope)) : std::nullopt;
  }
  [[nodiscard]] bool says_anything(KeyId key) const {
    return key < terms_.size() && (terms_[key].trades_with_currency > 0 || magnifications_.contains(key));
  }
  [[nodiscard]] std::optional<MultiplierRange> mixed_multipliers(KeyId key) const {
    const auto found = mixed_.find(key);
    return found == mixed_.end() ? std::nullopt : std::optional(found->second);
  }
  [[nodiscard]] unsigned past(KeyId key) const {
    const auto found = pasts_.find(key);
    return found == pasts_.end() ? 0 : found->second;
  }
  /// The books that have any of these in their past, in order.
  [[nodiscard]] std::vector<KeyId> books_with(unsigned past) const;
  void restore(KeyId key, const SavedBook& saved);

  /// The terms of the everyday trade, which `check_trade` would pass with its book's multiplier; else null.
  [[nodiscard]] Terms* if_plainly_fits(const Row& trade) {
    Terms& terms = terms_[trade.key];
    if (!terms.is_plain || !is_small(trade) || mixes_currencies(trade.key, terms)) return nullptr;
    if (terms.multiplier == 1 && !trade.scaled) [[likely]]
      return &terms;
    // Worth less than 10^12 a unit of the multiplier.
    constexpr std::int64_t kModest = power_of_ten(15);
    const bool fits = (!trade.has_multiplier || trade.multiplier() == terms.multiplier) &&
                      terms.multiplier < 1'000'000 && trade.quantity < kModest &&
                      std::abs(trade.price) < kModest;
    return fits ? &terms : nullptr;
  }

  /// Whether a trade here would have its account hold the symbol both with and without a currency.
  [[nodiscard]] bool mixes_currencies(KeyId key) const { return mixes_currencies(key, terms_[key]); }
  /// The holding's books in which trades stand.
  [[nodiscard]] std::vector<KeyId> traded_in(KeyId holding) const;
  /// That of a book in the holding, else the one configured.
  [[nodiscard]] std::optional<Decimal> usual_multiplier(KeyId holding);
  [[nodiscard]] std::optional<Decimal> configured_multiplier(KeyId key);
  /// Decides the multiplier of a new trade, or says why the book cannot take it.
  std::optional<Fault> check_trade(const Row& trade, bool derivative, Decimal& multiplier);
  /// For an event, which takes the place of `replaced` if there is one.
  [[nodiscard]] std::optional<Fault> check_event(const Row& action, const Row* replaced) const;
  [[nodiscard]] std::optional<Fault> check_amended(const Row& before, const Row& after,
                                                   bool multiplier_given);

  void enter(const Row& row);
  /// For a trade that plainly fits.
  void enter_plain(const Row& trade, Terms& terms) {
    if (undo_.recording()) [[unlikely]]
      remember(terms);
    count(trade, terms);
  }
  void inherit_multiplier(KeyId from, KeyId to);
  void withdraw(const Row& row);

 private:
  /// Below 10^9 each, a quantity and a price cannot be worth too much.
  static bool is_small(const Row& trade) {
    constexpr std::int64_t kNanos = power_of_ten(18);
    return !trade.wide && trade.quantity < kNanos && trade.price < kNanos && trade.price > -kNanos;
  }
  [[nodiscard]] bool mixes_currencies(KeyId key, const Terms& terms) const {
    return terms.holding == key ? terms.trades_with_currency > 0 : terms_[terms.holding].trades > 0;
  }
  [[nodiscard]] std::optional<Fault> check_limits(const Row& trade, Decimal multiplier) const;
  [[nodiscard]] Magnification magnification(KeyId scope) const;
  void magnify(KeyId scope, const Magnification& next);
  /// Those that a pooled book would have had, after a trade with this one.
  [[nodiscard]] MultiplierRange multipliers_with(KeyId key, Decimal multiplier) const;
  void enter_multiplier(KeyId key, Decimal multiplier);
  void enter_event(const Row& action);
  void enter_past(KeyId key, const Row& trade);
  void count(const Row& trade, Terms& terms) {
    terms.turnover.add(trade, terms.multiplier);
    ++terms.trades;
    if (terms.holding != trade.key) ++changing(terms.holding).trades_with_currency;
  }
  void remember(Terms& terms);
  Terms& changing(KeyId key) {
    if (undo_.recording()) [[unlikely]]
      remember(terms_[key]);
    return terms_[key];
  }

  const Settings& settings_;
  const DailyTable& daily_;
  UndoLog& undo_;
  Chunks<Terms> terms_;
  absl::flat_hash_map<KeyId, Magnification> magnifications_;
  absl::flat_hash_map<KeyId, MultiplierRange> mixed_;
  absl::flat_hash_map<KeyId, std::uint8_t> pasts_;
  absl::flat_hash_map<KeyId, std::optional<Decimal>> configured_multipliers_;
};

}  // namespace deltamatch
