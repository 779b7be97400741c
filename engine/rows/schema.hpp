#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "deltamatch/trade.hpp"
#include "values/words.hpp"

/// The columns of a row. The readers, the tables, the packed row, the journal, the wire form and the hashes
/// all go by `kSchema`, so a new column needs its lines here, its rule and its test.
namespace deltamatch {

constexpr bool is_edit(Action action) {
  return action == Action::kAmend || action == Action::kCancel;
}

constexpr bool is_event(Action action) {
  return action != Action::kNew && !is_edit(action);
}

constexpr bool is_delivery(Action action) {
  return action == Action::kExercise || action == Action::kAssign;
}

/// A `Trade` that borrows its text. A column that is not given has the value that it starts with here.
struct TradeView {
  /// Not `= default`, or g++ clears all 400 bytes with a string instruction that takes longer than a row's
  /// parse.
  TradeView() {}  // NOLINT(modernize-use-equals-default)

  Action action = Action::kNew;
  Side side = Side::kNone;
  Effect effect = Effect::kNone;
  bool derivative = false;
  bool correction = false;
  bool whole_row = false;
  /// The date was worked out from the time, so it is weaker evidence than one that the source gave.
  bool date_implied = false;
  /// It was booked in a store of format 1: by older readers, and when every split applied, even a second
  /// copy.
  bool from_format_1 = false;
  /// Its multiplier of 1 was given, and is no mere default.
  bool states_unit_size = false;
  std::optional<Time> time;
  std::optional<Date> trade_date;
  std::string_view id, ref, account, symbol, currency, lot, order, alias;
  /// Packed as remarks.hpp says.
  std::string_view remarks;
  /// Packed as attributes.hpp says.
  std::string_view attributes;
  std::optional<Decimal> quantity, price, fee, multiplier, original_quantity;
  std::optional<Ratio> ratio;

  /// The name by which an edit looks for its trade.
  [[nodiscard]] std::string_view target() const { return ref.empty() ? id : ref; }
  [[nodiscard]] bool has_own_id() const { return !id.empty() && id != target(); }

  /// An edit that gave only a time did not claim its trade's date, and tables must not say that it did.
  [[nodiscard]] std::optional<Date> stated_date() const {
    return is_edit(action) && date_implied ? std::nullopt : trade_date;
  }

  friend bool operator==(const TradeView&, const TradeView&) = default;
};

namespace column {
enum Trait : unsigned {
  /// A file may have it, under this name or one that a profile gives.
  kRead = 1,
  /// A column of `daily` and `pending`.
  kDaily = 2,
  /// A column of `unmatched`, and so part of a row's hash.
  kUnmatched = 4,
  /// An amendment that gives it replaces it.
  kAmended = 8,
  /// It takes no memory in a row that does not give it.
  kRare = 16,
  /// It is near its value in the row before, so it is stored as the difference.
  kWalks = 32,
  /// It says how to admit the row, and is not kept.
  kPassing = 64,
  kShown = kRead | kDaily | kUnmatched
};
}  // namespace column

/// `Own` is its member in the public `Trade`, if it has one there.
template <auto View, auto Own, unsigned Traits, int SinceFormat = 1>
struct SchemaColumn {
  using Value = std::remove_cvref_t<decltype(TradeView().*View)>;
  static constexpr int kSinceFormat = SinceFormat;
  static constexpr bool kIsPublic = !std::is_null_pointer_v<decltype(Own)>;

  static constexpr bool is(unsigned traits) { return (Traits & traits) != 0; }
  static constexpr Value& in(TradeView& row) { return row.*View; }
  static constexpr const Value& in(const TradeView& row) { return row.*View; }
  static constexpr auto& in(Trade& row) { return row.*Own; }
  static constexpr const auto& in(const Trade& row) { return row.*Own; }

  std::string_view name;
};

/// In the tables' order.
inline constexpr auto kSchema = [] {
  using namespace column;
  using V = TradeView;
  using T = Trade;
  return std::tuple{SchemaColumn<&V::action, &T::action, kRead | kDaily>{"action"},
                    SchemaColumn<&V::id, &T::id, kShown>{"id"},
                    SchemaColumn<&V::ref, &T::ref, kRead | kDaily | kRare>{"ref"},
                    SchemaColumn<&V::time, &T::time, kShown>{"time"},
                    SchemaColumn<&V::trade_date, &T::trade_date, kShown>{"trade_date"},
                    SchemaColumn<&V::account, &T::account, kShown | kAmended>{"account"},
                    SchemaColumn<&V::symbol, &T::symbol, kShown | kAmended>{"symbol"},
                    SchemaColumn<&V::currency, &T::currency, kShown | kAmended>{"currency"},
                    SchemaColumn<&V::side, &T::side, kShown | kAmended>{"side"},
                    SchemaColumn<&V::quantity, &T::quantity, kShown | kAmended>{"quantity"},
                    SchemaColumn<&V::price, &T::price, kShown | kAmended | kWalks>{"price"},
                    // A file may give it in several parts, which a profile lists.
                    SchemaColumn<&V::fee, &T::fee, kDaily | kUnmatched | kAmended>{"fee"},
                    SchemaColumn<&V::multiplier, &T::multiplier, kShown | kAmended>{"multiplier"},
                    SchemaColumn<&V::effect, &T::effect, kShown | kAmended>{"effect"},
                    SchemaColumn<&V::lot, &T::lot, kShown | kAmended | kRare>{"lot"},
                    SchemaColumn<&V::order, &T::order, kShown | kAmended | kRare>{"order"},
                    SchemaColumn<&V::ratio, &T::ratio, kRead | kDaily | kAmended | kRare>{"ratio"},
                    SchemaColumn<&V::original_quantity, &T::original_quantity, kRead | kUnmatched | kRare>{
                        "original_quantity"},
                    SchemaColumn<&V::alias, &T::alias, kRead | kRare>{"alias"},
                    SchemaColumn<&V::derivative, &T::derivative, kPassing>{"derivative"},
                    SchemaColumn<&V::correction, &T::correction, kRare>{"correction"},
                    SchemaColumn<&V::whole_row, &T::whole_row, kRare>{"whole_row"},
                    SchemaColumn<&V::date_implied, nullptr, 0>{"date_implied"},
                    SchemaColumn<&V::from_format_1, nullptr, kRare, 2>{"from_format_1"},
                    SchemaColumn<&V::states_unit_size, nullptr, kRare, 2>{"states_unit_size"},
                    SchemaColumn<&V::remarks, &T::remarks, kRare, 2>{"remarks"}};
}();

/// The columns that only an event has. They are kept, sent and hashed as attributes, which is what they are
/// on a trade, and what a released client takes them for.
struct EventColumns {
  std::string_view to_account, to_symbol, underlying, right, premium_rule;
  std::optional<Decimal> to_quantity, cost_share, amount, strike, to_multiplier;
};

constexpr unsigned set_of(std::same_as<Action> auto... actions) {
  return ((1U << static_cast<unsigned>(actions)) | ...);
}

struct EventColumn {
  std::string_view name;
  /// Those that read it.
  unsigned actions;
  /// It has one of these.
  std::string_view EventColumns::*text = nullptr;
  std::optional<Decimal> EventColumns::*figure = nullptr;

  [[nodiscard]] constexpr bool is_of(Action action) const { return (actions & set_of(action)) != 0; }
};

inline constexpr auto kEventColumns = [] {
  using enum Action;
  using E = EventColumns;
  constexpr unsigned kToNewSymbol = set_of(kConvert, kSpinoff);
  constexpr unsigned kDeliveries = set_of(kExercise, kAssign);
  return std::to_array<EventColumn>({{"to_account", set_of(kTransfer) | kToNewSymbol, &E::to_account},
                                     {"to_symbol", set_of(kTransfer) | kToNewSymbol, &E::to_symbol},
                                     {"to_quantity", set_of(kSplit) | kToNewSymbol, nullptr, &E::to_quantity},
                                     {"cost_share", kToNewSymbol, nullptr, &E::cost_share},
                                     {"amount", set_of(kCashInLieu), nullptr, &E::amount},
                                     {"underlying", kDeliveries, &E::underlying},
                                     {"right", kDeliveries, &E::right},
                                     {"strike", kDeliveries, nullptr, &E::strike},
                                     {"to_multiplier", kDeliveries, nullptr, &E::to_multiplier},
                                     {"premium_rule", kDeliveries, &E::premium_rule}});
}();

/// The attribute of a lot that names the last event to have moved or made it.
constexpr std::string_view kMovedBy = "moved_by";

/// Visits the columns that have any of `Traits`; with none, all.
template <unsigned Traits = 0, class Visit>
[[gnu::always_inline]] constexpr void for_each_column(Visit visit) {
  const auto offer = [&](const auto& column) __attribute__((always_inline)) {
    if constexpr (Traits == 0 || std::remove_cvref_t<decltype(column)>::is(Traits)) visit(column);
  };
  std::apply(
      [&](const auto&... columns) __attribute__((always_inline)) { (offer(columns), ...); }, kSchema);
}

template <unsigned Traits = 0>
constexpr std::size_t kColumnCount = [] {
  std::size_t count = 0;
  for_each_column<Traits>([&](auto /*column*/) { ++count; });
  return count;
}();

template <unsigned Traits>
constexpr auto kColumnNames = [] {
  std::array<std::string_view, kColumnCount<Traits>> names;
  auto next = names.begin();
  for_each_column<Traits>([&](auto column) { *next++ = column.name; });
  return names;
}();

template <class Value>
constexpr bool is_given(const Value& value) {
  if constexpr (requires { value.has_value(); }) {
    return value.has_value();
  } else {
    return value != Value{};
  }
}

/// Whether the tables already have a column of this name.
constexpr bool is_reserved_column(std::string_view name) {
  return name == "seq" || std::ranges::count(kColumnNames<column::kDaily | column::kUnmatched>, name) != 0;
}

}  // namespace deltamatch
