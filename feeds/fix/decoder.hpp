#pragma once

#include <span>
#include <string>

#include "deltamatch/settings.hpp"
#include "engine/rows/remarks.hpp"
#include "feeds/block.hpp"
#include "feeds/fix/memory.hpp"
#include "feeds/fix/message.hpp"
#include "feeds/source.hpp"

namespace deltamatch {

/// Turns execution reports (35=8) and trade capture reports (35=AE), of FIX 4.1 to 5.0, into a block's
/// trades, skips and rejects. docs/fix.md has the rules.
class FixDecoder {
 public:
  FixDecoder(const Source& source, const Settings& settings, FixMemory& memory, Block& block)
      : source_(source),
        settings_(settings),
        memory_(memory),
        block_(block),
        clock_(source, absl::UTCTimeZone()) {}

  void decode(const FixMessage& message, const Record& record);

 private:
  using Fields = std::span<const FixField>;

  struct Names {
    std::string_view id, ref, alias;
  };
  struct Leg {
    Fields fields;
    bool is_first = true;
    bool is_reversed = false;
    std::string_view doubt;
  };

  /// A report has some tags once for each side, and others for each leg; those of the one in hand come first.
  [[nodiscard]] std::string_view tag(int number) const;
  [[nodiscard]] std::optional<Decimal> number(int number) const;

  std::optional<Action> execution_action();
  std::optional<Action> capture_action();
  [[nodiscard]] Names capture_names(Action action) const;
  void decode_sides(Action action, const Record& record);
  void add_report(Action action, const Names& names, const Record& record);
  /// The result's text is valid until the next call.
  TradeView add(Action action, const Names& names, const Record& record);
  void read_instrument(TradeView& trade, const Record& record);
  void read_multiplier(TradeView& trade);
  void note_earlier_reading(const TradeView& trade);
  void read_side(TradeView& trade);
  void read_when(TradeView& trade);
  void read_fee(TradeView& trade);
  [[nodiscard]] Decimal fee_by_basis(const TradeView& trade, const FixField& amount, char basis) const;

  void look_ahead_for_leg_reports(const Record& record);
  void replace_legs(const FixMessage& leg_report, const Record& record);
  void cancel_leg(const FixMemory::Leg& leg, const Record& record);
  void add_spread(Action action, const Names& names, const Record& record);
  void add_legs(Action action, const Names& names, std::span<const Fields> legs, const Record& record);
  void orient(std::span<const Fields> legs, Leg& leg) const;
  [[nodiscard]] std::optional<Decimal> leg_quantity();

  const Source& source_;
  const Settings& settings_;
  FixMemory& memory_;
  Block& block_;
  SourceClock clock_;
  Fields fields_;
  /// The fields of one side, or all of an execution report.
  Fields side_;
  const FixMessage* message_ = nullptr;
  /// Null unless a leg is in hand.
  const Leg* leg_ = nullptr;
  bool has_looked_ahead_ = false;
  FixInstrument instrument_;
  std::string symbol_;
  std::string earlier_symbol_;
  Remarks remarks_;
  std::string packed_remarks_;
  std::string attributes_;
};

}  // namespace deltamatch
