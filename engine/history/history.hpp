#pragma once

#include <absl/functional/function_ref.h>

#include <span>

#include "engine/history/coverage.hpp"
#include "engine/history/saved.hpp"

namespace deltamatch {

/// The engine's only way to rows that are no longer in memory. They lie in **days**, oldest first.
///
/// A day has the whole lineage of each trade that was booked or edited in it: the trade's row, then its edits
/// in the order applied. So the newest day to have a trade has all of it. Any call may throw.
class History {
 public:
  /// Whole lineages, and edits that belong to none.
  using Rows = absl::FunctionRef<void(std::span<const SavedRow>)>;

  virtual ~History() = default;

  [[nodiscard]] virtual std::size_t days() const = 0;
  /// Of every state of that day's trades.
  [[nodiscard]] virtual const Coverage& coverage(std::size_t day) const = 0;
  /// What has been forgotten.
  [[nodiscard]] virtual Horizon floor() const = 0;

  /// False only if no row of the day has this id or alias.
  virtual bool may_name(std::size_t day, std::string_view name) = 0;
  virtual void named(std::size_t day, std::string_view name, Rows take) = 0;
  /// The trades that have ever been in this holding.
  virtual void held(std::size_t day, const BookKey& holding, Rows take) = 0;
  virtual void all(std::size_t day, Rows take) = 0;

  /// The newest saved state that ends before `place`, and that no later row or edit has reached into.
  virtual void book_before(const BookKey& key, Place place,
                           absl::FunctionRef<void(const SavedBook&)> take) = 0;
};

}  // namespace deltamatch
