#pragma once

#include "reconcile/acts.hpp"
#include "store/stored.hpp"

namespace deltamatch {

/// What a commit's `reconciling` starts with.
enum class RecordKind : std::uint8_t {
  kRows,
  kAct,
  kRules,
  kCounterparties,
  kSignOff,
  kPositions,
  kDatedRows,
  kSeveral
};

/// Visits the commits up to `version` that are `reconciling`, in order, and then one that straddles it.
void for_each_reconciling(Stored& stored, Seq version, absl::FunctionRef<void(const Commit&)> visit);

/// All of a store's reconciliation at one version, but for the statements' rows. It is small.
class DeskRecords {
 public:
  DeskRecords() = default;
  DeskRecords(Stored& stored, Seq version);

  /// These make a commit's `reconciling`, and `play` takes it in.
  static std::string record_of(Rules rules);
  static std::string record_of(std::vector<Counterparty> counterparties);
  static std::string record_of(Act act);
  static std::string record_of(SignOff sign_off);
  static std::string record_of(PositionStatement statement);
  void play(const Commit& commit);
  /// One record of what outlasts retention: the settings and the sign-offs.
  [[nodiscard]] std::string lasting_record() const;

  /// Null if there is none of this name.
  [[nodiscard]] const Counterparty* counterparty(std::string_view name) const;
  [[nodiscard]] Act* act(Seq seq);

  Rules rules;
  std::vector<Counterparty> counterparties;
  /// In order.
  std::vector<Act> acts;
  std::vector<SignOff> sign_offs;
  /// By counterparty and date.
  std::map<std::string, std::map<Date, PositionStatement>> positions;
  /// The latest that a statement of each counterparty said it covers.
  std::map<std::string, Date> stated_dates;
  bool has_statements = false;

 private:
  void play(std::string_view record, const Commit& commit);
};

}  // namespace deltamatch
