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

namespace toml {
inline namespace v3 {
class table;
}
}  // namespace toml

namespace deltamatch {

/// What a column can mean, besides a part of the fee. A table that is read again has a `seq`, which is
/// dropped.
/// An event's own columns come last.
constexpr std::size_t kFirstEventField = kColumnCount<column::kRead> + 1;
constexpr auto kFieldNames = [] {
  std::array<std::string_view, kFirstEventField + kEventColumns.size()> names{};
  auto* next = std::ranges::copy(kColumnNames<column::kRead>, names.begin()).out;
  *next++ = "seq";
  std::ranges::transform(kEventColumns, next, &EventColumn::name);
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
  kCostShare = field_number("cost_share")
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

/// Lower case, with only letters and digits kept: the form in which names are compared.
std::string fold(std::string_view name);

/// The same for the words in cells, except that `+` and `-`, or `1` and `-1`, stay apart.
std::string fold_word(std::string_view word);

/// Folded names for one column; the first that a file has is used.
using ColumnNames = std::vector<std::string>;

/// What a word in an action, side or effect column says.
struct Meaning {
  Action action = Action::kNew;
  Side side = Side::kNone;
  Effect effect = Effect::kNone;
  /// A database's change, which gives the whole row.
  bool whole_row = false;
  /// A dividend, a deposit or the like.
  bool is_cash = false;
};
using Words = absl::flat_hash_map<std::string, Meaning>;

/// How one source writes its rows. docs/files.md describes the TOML that it is read from.
struct Profile {
  struct FeePart {
    ColumnNames column;
    ColumnNames currency;
    bool negated = false;
  };

  /// What to do with the rows that meet all its conditions.
  struct Rule {
    struct Condition {
      ColumnNames column;
      /// Shell patterns, of which one must fit, in any case.
      std::vector<std::string> patterns;
    };
    /// A field's new text, or the column that it is to be taken from.
    struct Setting {
      Field field;
      std::string text;
      ColumnNames column;
    };
    std::vector<Condition> when;
    /// Reasons.
    std::string skip, reject;
    std::vector<Setting> set;
    bool derivative = false;
    bool end_of_day = false;
    /// No later rule is tried.
    bool stop = false;
  };

  /// Several rows that are read as one.
  struct Join {
    ColumnNames by;
    /// Of the row that is read.
    std::vector<Rule::Condition> keep;
    /// The rows that it takes in, in order, each under the name that goes before its columns'.
    std::vector<std::pair<std::string, std::vector<Rule::Condition>>> with;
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
  std::vector<FeePart> fee;
  bool own_fee = false;
  Words actions, sides, effects;
  /// A letter or two may be any code.
  [[nodiscard]] bool spells_out_side(std::string_view cell) const {
    const std::string word = fold_word(cell);
    return word.size() > 2 && sides.contains(word);
  }
  std::vector<Rule> rules;
  std::vector<Join> joins;

  ReadOptions defaults;
  std::optional<std::chrono::minutes> session_start;
  bool signed_quantity = false;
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
  /// `precise`, `string` or `double`; empty leaves it to the schema.
  std::string database_decimals;
  /// The places of precise decimals that come with no schema, by folded name.
  absl::flat_hash_map<std::string, int> database_scales;
};

/// A built-in profile by its name, or else a file.
std::shared_ptr<const Profile> load_profile(const std::string& name_or_path);

/// The built-in profile that recognises these column names, or the one of usual names.
const Profile& profile_for_header(std::span<const std::string_view> names);

}  // namespace deltamatch
