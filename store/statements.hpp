#pragma once

#include "reconcile/reconcile.hpp"
#include "store/stored.hpp"

namespace deltamatch {

/// A store's other side at one version: the statements' Daily Table, which is never matched, with the rules
/// and the resolutions. Its rows take their `seq` from the same series as ours, and it is all in memory.
class Statements {
 public:
  Statements(Stored& stored, Seq version);

  /// These make a commit's `reconciling`.
  static std::string record_of(const Rules& rules);
  static std::string record_of(const Resolution& resolution);
  /// Of the batch that `theirs` has just prepared, after version `before`.
  void record_batch(Seq before, Commit& commit) const;

  /// The rules, for no date that a vacuum has forgotten.
  [[nodiscard]] Rules rules_above(const Horizon& floor) const;
  /// The `seq` of each resolution that still stands, and of each of its rows. `ours` has all its rows in
  /// memory.
  [[nodiscard]] absl::flat_hash_set<Seq> resolved_rows(const Core& ours) const;
  /// Worked out from nothing, likewise.
  [[nodiscard]] std::vector<Break> breaks(const Core& ours) const;

  Core theirs;
  Rules rules;
  std::vector<Resolution> resolutions;
  bool has_rows = false;

 private:
  void play(const Commit& commit, Seq last);
};

}  // namespace deltamatch
