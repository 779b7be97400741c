#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "reconcile/finding.hpp"

namespace deltamatch {

/// The open breaks, each with its cause. That may lie in another break, so a change is followed to the breaks
/// that look like it.
class Causes {
 public:
  /// Our signed position now, in a book as it is compared.
  using Held = absl::FunctionRef<Decimal(const BookKey&)>;

  /// `rules` must outlive it.
  explicit Causes(const Rules& rules) : rules_(rules) {}

  void put(Seq name, Finding finding);
  void erase(Seq name);
  /// Our position in this symbol may have changed.
  void touch(std::string_view symbol);
  /// Returns the names that were put, erased or explained anew since the last call.
  absl::btree_set<Seq> update(Held held);

  [[nodiscard]] Finding* find(Seq name) {
    const auto found = findings_.find(name);
    return found == findings_.end() ? nullptr : &found->second.finding;
  }

 private:
  struct Filed {
    Finding finding;
    std::vector<std::uint64_t> shelves;
  };
  /// One loose row of a finding.
  struct Loose {
    const Finding* finding = nullptr;
    const Fill* fill = nullptr;
  };
  struct Explanation {
    Break::Cause cause = Break::Cause::kNone;
    std::vector<Trade> fixes{};
  };

  [[nodiscard]] std::uint64_t key_shelf(const Fill& fill) const;
  [[nodiscard]] std::vector<const Finding*> on_shelf(std::uint64_t shelf) const;
  /// Their loose rows for ours, and ours for theirs.
  [[nodiscard]] std::vector<Loose> others_on(std::uint64_t shelf, const Loose& row) const;
  [[nodiscard]] std::vector<Loose> candidates(const Loose& row) const;
  [[nodiscard]] Loose partner(const Loose& row) const;
  [[nodiscard]] bool has_rival(const Loose& row) const;
  /// Their one row that delivers what this finding's closes: null if there is none, nothing if it is unclear.
  [[nodiscard]] std::optional<const Finding*> delivery_for(const Finding& closed) const;
  [[nodiscard]] Explanation explain_ending(const Finding& finding, Held held) const;
  [[nodiscard]] Explanation explain_row(const Loose& row, Held held) const;
  [[nodiscard]] Explanation explain(const Finding& finding, Held held) const;

  const Rules& rules_;
  absl::node_hash_map<Seq, Filed> findings_;
  /// Findings that share a quantity and a price, a key, an option or its delivery. Two that share only a hash
  /// are merely compared.
  absl::flat_hash_map<std::uint64_t, absl::btree_set<Seq>> shelves_;
  absl::btree_set<std::uint64_t> stirred_;
  absl::btree_set<Seq> changed_;
};

}  // namespace deltamatch
