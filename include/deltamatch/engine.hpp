#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "deltamatch/settings.hpp"
#include "deltamatch/tables.hpp"
#include "deltamatch/trade.hpp"

namespace deltamatch {

class Core;

/// Running counts of the matching done, which show what a trade or an edit cost.
struct Work {
  std::uint64_t books = 0;
  /// Books that were matched again from an earlier state.
  std::uint64_t reloads = 0;
  std::uint64_t rows = 0;
  /// Lots closed in whole or part, split, or put back by a reload.
  std::uint64_t lots = 0;
};

/// A batch that is decided but not yet applied. Destroying it leaves the engine as it was.
/// It must not outlive its engine.
class Prepared {
 public:
  [[nodiscard]] const Receipt& receipt() const { return receipt_; }

 private:
  friend class Engine;
  struct Discard {
    void operator()(Core* core) const;
  };
  Prepared(Core& core, Receipt receipt) : core_(&core), receipt_(std::move(receipt)) {}

  std::unique_ptr<Core, Discard> core_;
  Receipt receipt_;
};

/// The Daily Table and its Delta Table, in memory. Const calls may run on several threads at once; any
/// other call needs the engine to itself.
class Engine {
 public:
  using Subscriber = std::function<void(const ChangeSet&)>;
  enum class Subscription : std::uint64_t {};

  /// Throws `std::invalid_argument` for a multiplier that is out of range.
  explicit Engine(Settings settings = {});
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  /// Books the rows that it can, and says why it could not book the others.
  Receipt submit(std::span<const Trade> batch);
  Receipt submit(const Trade& trade) { return submit({&trade, 1}); }

  /// `submit` in two steps, so that a caller can see the receipt and refuse the whole batch. Until the
  /// result is applied or destroyed the tables are unchanged, and other writes throw `std::logic_error`.
  [[nodiscard]] Prepared prepare(std::span<const Trade> batch);
  Receipt apply(Prepared batch);

  /// Clears the account's unmatched rows and matches them again from the Daily Table.
  void reload(std::string_view account);

  /// `subscriber` is called on the writer's thread after each batch that accepts a row. It may read the
  /// engine but not write to it. If it throws, the batch stands, the others still hear, and the write
  /// rethrows.
  Subscription subscribe(Subscriber subscriber);
  void unsubscribe(Subscription subscription);

  /// Tables are ordered by account, symbol and currency, then by time and `seq`.
  [[nodiscard]] std::vector<Trade> unmatched(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Match> matches(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Position> positions(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Trade> daily(const Filter& filter = {}) const;
  [[nodiscard]] std::vector<Trade> pending(const Filter& filter = {}) const;
  /// In the order of their rows' times.
  [[nodiscard]] std::vector<Warning> warnings(const Filter& filter = {}) const;

  /// Each trade that has this id, or has an edit with it, and each edit that waits for it.
  [[nodiscard]] std::vector<Lineage> explain(std::string_view id) const;

  [[nodiscard]] Seq version() const;
  [[nodiscard]] Work work() const;

 private:
  friend Core& core_of(const Engine& engine);
  std::unique_ptr<Core> core_;
};

}  // namespace deltamatch
