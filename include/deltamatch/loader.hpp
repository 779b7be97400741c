#pragma once

#include "deltamatch/engine.hpp"
#include "deltamatch/rows.hpp"
#include "deltamatch/store.hpp"

namespace deltamatch {

/// Books many runs of rows, and then matches each book once. It has its engine or store to itself while it
/// lasts.
class Loader {
 public:
  explicit Loader(Engine& engine);
  explicit Loader(Store& store);
  ~Loader();

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] Seq version() const;
  /// Whether a reader doubted any row that is booked. Its warning is there once the loader is finished.
  [[nodiscard]] bool has_doubts() const;

  /// A hint that about this many rows are coming.
  void expect(std::size_t rows);
  /// The receipt has only the rejects that booking adds.
  Receipt book(Rows& rows);
  /// Readies the memory that later rows will fill. Any thread may call it, on rows that were booked and are
  /// about to be read into again. It changes no result.
  void warm(Rows& rows);

  /// Syncs a store, matches, and tells the subscribers. Until then only `daily`, `pending` and `reconcile`
  /// see the rows. `threads` of 0 is one for each processor.
  void finish(unsigned threads = 0);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Where an engine or a store stands.
struct Overview {
  Seq version = 0;
  std::size_t unmatched = 0;
  /// Of those, the closing legs that found nothing to close.
  std::size_t unmatched_closes = 0;
  std::size_t pending = 0;
  /// The rows up to `seq` `most`, unless they are sealed, and as many of the pending edits.
  std::vector<Lineage::Received> first_rows{}, first_pending{};
  /// Of the events that are in memory, which in a store are those of the open day.
  std::vector<Warning> warnings{};
};
Overview overview_of(const Engine& engine, std::size_t most);
Overview overview_of(Store& store, std::size_t most);

}  // namespace deltamatch
