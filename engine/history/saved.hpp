#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/daily/book_terms.hpp"
#include "engine/delta/lot.hpp"

/// The engine's state as values that mean the same in another engine: by `seq` and text, never by slot.
/// They borrow their text.
namespace deltamatch {

/// A prepared row. With `since` it is also the decision on an edit, and may repeat a row given earlier.
struct SavedRow {
  /// Its `key` and `source` mean nothing here.
  Row row{};
  BookKey key;
  std::string_view source;
  std::size_t tail_size = 0;
  /// The trade that the edit was bound to; 0 if it could not apply.
  Seq trade = 0;
  Seq since = 0;

  /// The version from which it counts.
  [[nodiscard]] Seq version() const { return std::max(row.seq, since); }
};

/// What is kept of one key when its rows are not.
struct SavedBook {
  BookKey key;
  BookTerms::Terms terms;
  std::optional<Magnification> magnification;
  std::optional<MultiplierRange> mixed_multipliers;
  /// Of `BookTerms::Past`.
  std::uint8_t past = 0;
  /// False for a key that is only a scope.
  bool is_book = false;
  /// The state covers the rows up to `last`. Those up to `opened` were unchanged since it was saved before.
  Place last;
  Place opened;
  /// The lots' slots mean nothing here: `rows` has the row of each.
  BookState state;
  std::vector<SavedRow> rows;
};

}  // namespace deltamatch
