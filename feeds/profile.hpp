#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "deltamatch/reading.hpp"
#include "engine/rows/schema.hpp"
#include "feeds/column_names.hpp"
#include "feeds/formula.hpp"

namespace toml {
inline namespace v3 {
class table;
}
}  // namespace toml

namespace deltamatch {

/// What a column can mean, besides a part of the fee. A table that is read again has a `seq`, which is
/// dropped.
/// An event's own columns follow, and then those that only help to read a row. All of these stay attributes
/// too. The last two can only be set by a rule.
constexpr auto kHelpingFields =
    std::to_array<std::string_view>({"expiry", "amount_currency", "rate", "filled", "average_price", "status",
                                     "total_cost", "value", "value_currency", "fee", "fee_currency"});
constexpr std::size_t kFirstEventField = kColumnCount<column::kRead> + 1;
constexpr auto kFieldNames = [] {
  std::array<std::string_view, kFirstEventField + kEventColumns.size() + kHelpingFields.size()> names{};
  auto* next = std::ranges::copy(kColumnNames<column::kRead>, names.begin()).out;
  *next++ = "seq";
  std::ranges::copy(kHelpingFields, std::ranges::transform(kEventColumns, next, &EventColumn::name).out);
  return names;
}();

consteval std::uint8_t field_number(std::string_view name) {
  return static_cast<std::uint8_t>(
      &kFieldNames.at(std::ranges::find(kFieldNames, name) - kFieldNames.begin()) - kFieldNames.data());
}

/// A place in `kFieldNames`. Those that have a rule of their own are named here.
enum class Field : std::uint8_t {
  kAction = field_number("action"),
  kId = field_number("id"),
  kRef = field_number("ref"),
  kTime = field_number("time"),
  kTradeDate = field_number("trade_date"),
  kAccount = field_number("account"),
  kSymbol = field_number("symbol"),
  kCurrency = field_number("currency"),
  kSide = field_number("side"),
  kQuantity = field_number("quantity"),
  kPrice = field_number("price"),
  kMultiplier = field_number("multiplier"),
  kEffect = field_number("effect"),
  kLot = field_number("lot"),
  kOrder = field_number("order"),
  kRatio = field_number("ratio"),
  kAlias = field_number("alias"),
  kSeq = field_number("seq"),
  kToQuantity = field_number("to_quantity"),
  kCostShare = field_number("cost_share"),
  kAmount = field_number("amount"),
  kUnderlying = field_number("underlying"),
  kRight = field_number("right"),
  kStrike = field_number("strike"),
  kExpiry = field_number("expiry"),
  kAmountCurrency = field_number("amount_currency"),
  kRate = field_number("rate"),
  kFilled = field_number("filled"),
  kAveragePrice = field_number("average_price"),
  kStatus = field_number("status"),
  kTotalCost = field_number("total_cost"),
  kValue = field_number("value"),
  kValueCurrency = field_number("value_currency"),
  kFee = field_number("fee"),
  kFeeCurrency = field_number("fee_currency")
};

/// Visits each column of the schema that holds a `Value` and can be read, with its field.
template <class Value, class Visit>
[[gnu::always_inline]] inline void for_each_field(Visit visit) {
  std::uint8_t field = 0;
  for_each_column<column::kRead>([&]<class Column>(Column column) __attribute__((always_inline)) {
    if constexpr (std::is_same_v<typename Column::Value, Value>) visit(Field{field}, column);
    ++field;
  });
}

/// As `fold`, for the words in cells, except that `+` and `-`, or `1` and `-1`, stay apart.
std::string fold_word(std::string_view word);

/// Whether an order's status says that it did not trade in full.
bool is_unfilled(std::string_view status);

/// What a word in an action, side or effect column says.
struct Meaning {
  Action action = Action::kNew;
  Side side = Side::kNone;
  Effect effect = Effect::kNone;
  /// A database's change, which gives the whole row.
  bool whole_row = false;
  /// A dividend, a deposit or the like.
  bool is_cash = false;
  /// An insert that is never taken for a resend of its row's first state.
  bool replaces = false;
};
using Words = absl::flat_hash_map<std::string, Meaning>;

/// How one source writes its rows. docs/profiles.md describes the TOML that it is read from.
struct Profile {
  struct FeePart {
    ColumnNames column;
    ColumnNames currency;
    bool negated = false;
    bool absolute = false;
  };

  /// What to do with the rows that meet all its conditions.
  struct Rule {
    struct Condition {
      ColumnNames column;
      /// Shell patterns, of which one must fit, in any case.
      std::vector<std::string> patterns;
    };
    struct Setting {
      Field field;
      Formula value;
    };
    std::vector<Condition> when;
    /// Reasons.
    std::string skip, reject, warn;
    /// `also` makes a second trade of the row.
    std::vector<Setting> set, also;
    /// Those that its formulas take cells from.
    std::vector<ColumnNames> sources;
    bool derivative = false;
    bool future = false;
    bool end_of_day = false;
    /// No later rule is tried.
    bool stop = false;
  };

  /// Several rows that are read as one.
  struct Join {
    /// A row that the kept one takes in.
    struct Role {
      /// It goes before the names of that row's columns.
      std::string name;
      std::vector<Rule::Condition> when;
      /// Columns that must equal what a formula makes of the kept row, whose cells come from `sources`.
      std::vector<std::pair<ColumnNames, Formula>> equal;
      std::vector<ColumnNames> sources;
    };
    std::vector<ColumnNames> by;
    /// Of the row that is read.
    std::vector<Rule::Condition> keep;
    std::vector<Role> with;
    /// A group in which several rows fit `keep` is left alone.
    bool unique = false;
  };

  std::string name;
  /// The built-in profile that a file named to be laid over, if any.
  const Profile* base = nullptr;
  /// No other that was read has the same.
  std::uint64_t serial = 0;
  /// The profile is chosen for a header that has every name of one of these lists.
  std::vector<std::vector<std::string>> headers;
  std::array<ColumnNames, kFieldNames.size()> columns;
  /// Which of `columns` this profile set itself. They have first claim, ahead of the usual names.
  std::array<bool, kFieldNames.size()> own_columns{};
  /// Those again as they were written, to choose between headers that fold alike.
  std::array<std::vector<std::string>, kFieldNames.size()> exact_columns;
  /// Tried only for a file that `columns` cannot read, so that adding a name never changes how a file was
  /// read; and for a report of open lots.
  std::array<ColumnNames, kFieldNames.size()> more_columns, lot_columns;
  ColumnNames more_fee;
  std::vector<FeePart> fee;
  bool own_fee = false;
  Words actions, sides, effects;
  /// A letter or two may be any code, and `Short` a term or a kind of account.
  [[nodiscard]] bool spells_out_side(std::string_view cell) const {
    const std::string word = fold_word(cell);
    return word.size() > 2 && word != "short" && sides.contains(word);
  }
  std::vector<Rule> rules;
  std::vector<Join> joins;

  ReadOptions defaults;
  std::optional<std::chrono::minutes> session_start;
  bool signed_quantity = false;
  bool futures = false, pairs = false, opening_lots = false;
  /// The readers of format 1 had no such profile, and booked its files by the usual names.
  bool was_read_as_usual = false;
  std::optional<bool> amount_includes_fee;
  /// Whether it is, or is laid over, a broker's built-in one.
  bool is_of_broker = false;
  /// The order of rows that have one time, which their times cannot show.
  enum class Ties : std::uint8_t { kAsTheFileRuns, kOldestFirst, kNewestFirst };
  Ties ties = Ties::kAsTheFileRuns;
  /// Columns that are not kept as attributes.
  ColumnNames ignored;
  absl::flat_hash_map<std::string, std::string> account_aliases, symbol_aliases;

  /// Empty for the standard's: 55, then the contract's maturity, right and strike.
  std::vector<int> fix_symbol_tags;
  bool fix_ignore_effect = false;

  ColumnNames database_key;
  /// Older readers did not know the key, and derived each row's id.
  bool database_key_is_new = false;
  /// `precise`, `string` or `double`; empty leaves it to the schema.
  std::string database_decimals;
  /// The places of precise decimals that come with no schema, by folded name.
  absl::flat_hash_map<std::string, int> database_scales;
};

std::uint64_t new_profile_serial();

/// A built-in profile by its name, or else a file.
std::shared_ptr<const Profile> load_profile(const std::string& name_or_path);

/// The built-in profile that recognises these column names, or the one of usual names.
const Profile& profile_for_header(std::span<const std::string_view> names);
/// The same, or the reading's own, with the reading's columns.
const Profile& profile_for_header(std::span<const std::string_view> names, const Reading& reading);

/// One of `ReadOptions::columns`, taken apart. With no header, the field is not read.
struct ColumnChoice {
  /// A place in `kFieldNames`.
  std::size_t field;
  std::string_view header;
};
/// Throws an `InputError`.
ColumnChoice column_choice(std::string_view choice);

/// Lays the columns of `reading.options` over its profile, or over each built-in one. Throws an `InputError`.
void adapt_profiles(Reading& reading);

}  // namespace deltamatch
