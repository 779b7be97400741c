#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "feeds/fix/instrument.hpp"

namespace deltamatch {

/// What the reports of one log or session have shown, where one report alone cannot tell. For any thread.
class FixMemory {
 public:
  /// What suggests that `symbol` stands for two instruments, or this instrument for two symbols. Each doubt
  /// is given once.
  std::string doubt_about(const FixInstrument& instrument, std::string_view symbol);

  /// A leg that was booked from its spread's report.
  struct Leg {
    std::string id, account, symbol;
  };
  /// False, and they are to be cancelled, if the order's legs have reports of their own.
  bool take_legs(const std::string& order, const std::vector<Leg>& legs);
  /// Returns the legs that such reports now replace.
  std::vector<Leg> note_leg_report(const std::string& order);
  bool has_leg_reports(const std::string& order);
  bool has_any_leg_reports();
  /// Of the legs that were taken for this order, those whose id starts so.
  std::vector<Leg> legs_of(const std::string& order, const std::string& start);

 private:
  struct Spread {
    bool has_leg_reports = false;
    std::vector<Leg> legs;
  };
  Spread& spread_of(const std::string& order);

  std::mutex mutex_;
  /// Hashes, so that a report like an earlier one costs little.
  absl::flat_hash_set<std::size_t> instruments_seen_;
  /// The first value that was seen under each key.
  std::map<std::string, std::string> firsts_;
  std::set<std::string> doubts_;
  std::map<std::string, Spread> spreads_;
  std::deque<std::string> orders_by_age_;
  bool has_leg_reports_ = false;
};

}  // namespace deltamatch
