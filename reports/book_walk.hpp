#pragma once

#include <absl/functional/function_ref.h>

#include <set>

#include "engine/core.hpp"
#include "engine/delta/lot_pool.hpp"
#include "reports/book_prices.hpp"

namespace deltamatch {

/// What a report is asked, of an engine that has all the rows of the period.
struct ReportScope {
  /// Most books are a few rows, scattered over the table, so a loop that is at `books[at]` asks for those of
  /// the next.
  void look_ahead(std::size_t at) const;

  const Core& core;
  ReportOptions options;
  Date from, to;
  std::vector<KeyId> books;
  /// By what `--instruments` says: nothing if it names no kind.
  std::function<std::optional<bool>(std::string_view symbol)> is_future;
  /// The symbols that have books in more than one currency.
  std::set<std::string_view> in_several_currencies{};
  /// The splits and spin-offs of each symbol that any book has had. They change its price for all.
  std::map<std::string_view, std::vector<TakenEvent>> events{};
};

/// A piece of a lot that was closed, in the report's currency. Without a rate it has no figures.
struct Gain {
  struct Figures {
    Decimal proceeds, cost, of_currency;
  };
  const Pairing& match;
  Date closed;
  std::optional<Figures> figures;
};

/// Takes one book through the period, matching its rows again.
class BookWalk {
 public:
  struct Listener {
    absl::FunctionRef<void(const Gain&)> on_gain;
    /// A lot came from another account or from outside, or went there. `other` is empty for outside.
    absl::FunctionRef<void(const Lot& lot, bool came, std::string_view other, Date date)> on_transfer;
  };

  /// The listener hears only of the period. `pool` and `findings` must outlive the walk.
  BookWalk(const ReportScope& scope, KeyId key, LotPool& pool, Findings& findings, Listener listener);

  /// Through the rows of this date.
  void advance_to(Date date);
  /// Those that are open now, oldest first. They last until the next call.
  std::span<const Lot> open_lots();
  /// Market value less cost, in the report's currency.
  std::optional<Decimal> unrealized(const Lot& lot, Date date);
  /// The same for a lot that is being transferred. The day's mark comes after the day's later splits, and the
  /// lot does not.
  std::optional<Decimal> unrealized_in_transit(Lot lot, Date date);
  /// Warns of the period's closes that found nothing to close.
  void finish();

  const BookKey key;
  BookPrices prices;

 private:
  /// What an average pool cost, in the book's currency and in the report's. The second is absent for want of
  /// a rate.
  struct PoolCost {
    Decimal own;
    std::optional<Decimal> converted;
  };

  [[nodiscard]] bool needs_a_step(const Row& row, Slot slot) const;
  /// Null unless the event sends lots to this book.
  [[nodiscard]] const Crossing* arriving_at(Slot event) const;
  void step(const Row& row, Slot slot);
  void run_to(std::size_t end);
  Date paid_on(const Pairing& match);
  void close(const Pairing& match);
  void tell_of_transfer(const EventResult& result);
  std::optional<Decimal> convert_opening(Decimal amount, Slot slot, Side side);
  void blend_pools(Slot slot);
  void check_splits_had(const Lot& oldest, Date date);
  void doubt_pool(Slot payer);
  bool is_future(Slot slot);

  const ReportScope& scope_;
  const DailyTable& daily_;
  KeyId key_id_;
  const Book& book_;
  Findings& findings_;
  Listener listener_;
  BookReplay replay_;
  OnMatch on_match_ = [this](const Pairing& match) { close(match); };
  OnEvent on_event_ = [this](const EventResult& result) { tell_of_transfer(result); };
  /// The date that the rows being matched count on.
  Date today_ = Date::min();
  Slot dated_by_ = kNoSlot;
  bool has_pools_;
  std::optional<bool> is_listed_future_;
  /// Long, then short.
  std::array<std::optional<PoolCost>, 2> pools_;
  /// During an event that sends lots here, for each side: those yet to close against it, and how much of the
  /// first has.
  std::array<std::pair<std::span<const Lot>, Decimal>, 2> arrivals_;
  std::vector<Lot> lots_;
  std::optional<std::pair<Date, std::optional<Decimal>>> last_mark_;
};

}  // namespace deltamatch
