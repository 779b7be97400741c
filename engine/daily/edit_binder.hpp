#pragma once

#include <absl/container/btree_set.h>

#include <optional>
#include <variant>
#include <vector>

#include "deltamatch/tables.hpp"
#include "engine/daily/ledger.hpp"

namespace deltamatch {

struct Accepted {};
struct Duplicate {};
using Verdict = std::variant<Accepted, Duplicate, Fault>;

/// Decides which trade each edit belongs to, and whether it can apply.
class EditBinder {
 public:
  EditBinder(Ledger& ledger, std::vector<Reject>& late_rejects)
      : ledger_(ledger), late_rejects_(late_rejects) {}

  /// Binds the edit, holds it as pending, or refuses it.
  Verdict admit(const Row& row);

  /// Books an edit whose trade is known. With `revive`, an amendment may bring a cancelled trade back.
  Verdict admit_for(Slot trade, const TradeView& edit, const Row& origin, bool revive = false);

  /// Applies the edits that were waiting for a trade just booked.
  void release_for(Slot trade);

 private:
  struct Candidates {
    std::optional<Slot> first;
    bool several = false;
  };

  Candidates candidates(const TradeView& edit, unsigned mask);
  Candidates choose(const TradeView& edit);
  Verdict judge(const TradeView& edit, Slot trade, bool revive = false);
  Verdict judge_amended(const TradeView& after, Slot before, bool multiplier_given);
  void bind(Slot edit, Slot trade);
  void take_waiting(std::string_view name, Slot trade);
  void drain(Slot trade);

  Ledger& ledger_;
  std::vector<Reject>& late_rejects_;
  std::vector<Slot> taken_;
  /// Edits whose trade has come, in `seq` order.
  absl::btree_set<Slot> ready_;
  /// Those that waited on an amendment just applied, which go first. A stack, since a chain has no limit.
  std::vector<Slot> following_;
};

}  // namespace deltamatch
