#pragma once

#include <span>
#include <string>

#include "deltamatch/settings.hpp"
#include "feeds/block.hpp"
#include "feeds/fix/message.hpp"
#include "feeds/source.hpp"

namespace deltamatch {

/// Turns execution reports (35=8) and trade capture reports (35=AE), of FIX 4.1 to 5.0, into a block's
/// trades, skips and rejects. docs/fix.md has the rules.
class FixDecoder {
 public:
  FixDecoder(const Source& source, const Settings& settings, Block& block)
      : source_(source), settings_(settings), block_(block), clock_(source, absl::UTCTimeZone()) {}

  void decode(const FixMessage& message, const Record& record);

 private:
  using Fields = std::span<const FixField>;

  /// A trade capture report has some tags once for each side; those of the side in hand come first.
  [[nodiscard]] std::string_view tag(int number) const;
  [[nodiscard]] std::optional<Decimal> number(int number) const;

  std::optional<Action> execution_action();
  std::optional<Action> capture_action();
  void decode_sides(Action action, const Record& record);
  void add(Action action, std::string_view id, std::string_view ref, const Record& record);
  void read_symbol(TradeView& trade);
  void read_side(TradeView& trade) const;
  void read_when(TradeView& trade);
  void read_fee(TradeView& trade);
  [[nodiscard]] Decimal fee_by_basis(const TradeView& trade, const FixField& amount, char basis) const;

  const Source& source_;
  const Settings& settings_;
  Block& block_;
  SourceClock clock_;
  Fields fields_;
  /// The fields of one side, or all of an execution report.
  Fields side_;
  const FixMessage* message_ = nullptr;
  std::string symbol_;
  std::string attributes_;
};

}  // namespace deltamatch
