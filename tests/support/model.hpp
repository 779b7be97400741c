#pragma once

#include <map>
#include <string>
#include <vector>

#include "deltamatch/tables.hpp"
#include "tests/support/random_rows.hpp"

/// docs/matching.md done the slow, obvious way: lists, linear searches, GMP's fractions, and every book
/// matched from nothing each time it is asked. It shares no arithmetic and no identity code with the engine.
namespace deltamatch::test {

/// One line of text a row.
struct Tables {
  std::vector<std::string> unmatched, matches, positions;
  friend bool operator==(const Tables&, const Tables&) = default;
};

struct Booked {
  Seq seq;
  TextRow first;
  TextRow now;
  std::vector<std::string> names;
  bool cancelled = false;
};

/// Matches the trades that stand.
Tables match_from_nothing(const std::vector<Booked>& trades, const Settings& settings);

/// Decides identity and binds edits.
class Model {
 public:
  enum class Fate : std::uint8_t { kAccepted, kDuplicate, kRejected };

  explicit Model(Settings settings) : settings_(std::move(settings)) {}

  Fate submit(TextRow row);

  [[nodiscard]] Tables tables() const { return match_from_nothing(trades, settings_); }
  [[nodiscard]] std::vector<Seq> pending() const;

  Seq version = 0;
  std::size_t accepted = 0;
  std::size_t late_rejects = 0;
  std::vector<Booked> trades;

 private:
  Fate submit_trade(TextRow row);
  Fate submit_edit(const TextRow& edit);
  std::optional<Fate> resend(const TextRow& row);
  Fate judge(const TextRow& edit, const Booked& trade) const;
  void apply(const TextRow& edit, Booked& trade);
  void release(Booked& trade, const std::vector<std::string>* names);
  [[nodiscard]] bool allowed(const TextRow& row) const;
  [[nodiscard]] bool mixes_currencies(const TextRow& row) const;
  [[nodiscard]] std::string book_multiplier(const TextRow& row) const;

  Settings settings_;
  std::vector<TextRow> edits_;
  std::map<Seq, TextRow> pending_;
  std::map<std::string, std::string> multipliers_;
};

inline int date_of(const TextRow& row) {
  return row.day.value_or(row.hour.value_or(0) / 24);
}

inline std::string book_of(const TextRow& row) {
  return row.account + ' ' + row.symbol + ' ' + row.currency;
}

}  // namespace deltamatch::test
