#pragma once

#include "store/desk_records.hpp"

namespace deltamatch {

/// A store's other side at one version: some or all of the statements' Daily Table, which is never matched.
/// Its rows take their `seq` from the same series as ours.
class Statements {
 public:
  /// Which trades to load. Each comes with its edits.
  struct Wanted {
    Seq after = 0;
    Seq last = ~Seq{0};
    std::int64_t first_date = std::numeric_limits<std::int64_t>::min();
    /// Is given the symbol as they spell it. It may be empty.
    std::function<bool(std::string_view)> symbol{};
    /// The versions of the only commits that have edits, if they are known.
    const std::vector<Seq>* commits_with_edits = nullptr;
  };

  Statements(Stored& stored, Seq version, const Wanted& wanted);
  static std::vector<Seq> commits_with_edits(Stored& stored, Seq version);

  /// Of the batch that `theirs` has just prepared, after version `before`. `stated` is a counterparty and a
  /// date that it covers.
  void record_batch(Seq before, Commit& commit,
                    const std::optional<std::pair<std::string, Date>>& stated) const;

  Core theirs;
  /// It has every trade from this date on.
  std::int64_t first_date;

 private:
  void play(const Commit& commit, Seq last, const Wanted& wanted);

  absl::flat_hash_set<Seq> amended_;
};

}  // namespace deltamatch
