#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <deque>

#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/rows/remarks.hpp"
#include "feeds/block.hpp"
#include "feeds/layout.hpp"
#include "feeds/rewrite.hpp"
#include "feeds/source.hpp"

namespace deltamatch {

/// The start of a row in CSV text that has been scanned, and which has `TextBuffer::kPadding` after it.
struct CsvPlace {
  std::string_view text;
  std::size_t row;
  std::uint32_t line;
  /// The next of `ByteScan`'s marks, and their end; and a stop that is not past the next.
  std::uint32_t* mark;
  std::uint32_t* marks_end;
  const std::uint32_t* stop;
};

/// The figures of a row that came as numbers, in units of 10^-9. One is negative if it is not plain.
struct TypedCells {
  std::int64_t quantity, price, fee;
  bool has_fee;
  /// Nothing if it is to be read from its cell.
  std::optional<Time> time;
};

/// Turns rows of cells, from CSV, JSON or a frame, into a block's trades, skips and rejects.
class RowDecoder {
 public:
  RowDecoder(const Source& source, const Layout& layout, Block& block);

  /// `cells` are trimmed, and end in the layout's empty cell.
  void decode(std::span<const std::string_view> cells, const Record& record);
  void decode(std::span<const std::string_view> cells, const Record& record, const Rewrite& rewrite);
  /// Takes everyday trades straight from their marks, up to the first row that is not one.
  void decode_plain_run(CsvPlace& at);
  /// Takes an everyday trade without the text of the cells that `typed` has. False leaves the row to
  /// `decode`.
  bool decode_typed(const std::string_view* cells, const TypedCells& typed, const Record& record);
  /// Whether it ever does. Columns that check a trade are compared with its text.
  [[nodiscard]] bool takes_typed() const { return may_be_plain_ && !has_checks_; }

 private:
  /// A column holds a handful of words many times over, so each is folded and looked up once.
  class WordCache {
   public:
    explicit WordCache(const Words& words) : words_(words) {}
    /// Null for a word that means nothing.
    const Meaning* find(std::string_view word) { return seen<LoadExactly>(word).meaning; }

    struct Seen {
      std::uint64_t bytes = 0;
      const Meaning* meaning = nullptr;
      /// Whether it means a new trade and nothing more, as an action; and as a side.
      bool is_plain_action = false, is_plain_side = false;
      Side side = Side::kNone;
      Effect effect = Effect::kNone;
    };
    template <class Load>
    const Seen& seen(std::string_view word) {
      if (word.size() >= sizeof(std::uint64_t)) [[unlikely]]
        return look_up(word, 0, long_word_);
      const std::uint64_t bytes = Load()(word) | word.size() << 56;
      Seen& known = seen_[bytes * 0x9E37'79B9'7F4A'7C15 >> 59];
      return known.bytes == bytes ? known : look_up(word, bytes, known);
    }

   private:
    const Seen& look_up(std::string_view word, std::uint64_t bytes, Seen& place) const;

    Seen long_word_;
    const Words& words_;
    std::array<Seen, 32> seen_{};
  };

  [[nodiscard]] std::string_view cell(Field field) const {
    return cells_[at_[static_cast<std::size_t>(field)]];
  }
  [[noreturn]] void fail(Field field, const char* reason) const;

  void plan_plain_rows();
  /// A short way for the everyday trade. False leaves the row to `decode_any`, which alone finds faults.
  template <class Load, bool IsTyped = false, class Cell>
  bool decode_plain(Cell cell_at, const Record& record, const TypedCells* typed = nullptr);
  bool decode_plain_cells(const Record& record);
  /// Whether the columns that only check a trade have nothing against this one.
  template <class Cell>
  bool is_plainly_sound(Cell cell_at, const PlainTrade& trade, const Record& record);
  void decode_any(std::span<const std::string_view> cells, const Record& record);

  /// What has been gathered of the trade in hand, besides its fields.
  struct Draft {
    Remarks remarks;
    /// The coin or share that is traded, and what its price is in, where a symbol is a pair of them.
    std::string_view asset, quote;
    /// Fees that were paid in those.
    Decimal asset_fee, quote_fee;
    /// Fees that are left out, being in the amount's currency and not the trade's.
    Decimal fees_in_amount;
    /// The fee if each of its parts is a charge, whatever its sign.
    Decimal fee_as_charges;
    /// Of an order: its own quantity times its limit.
    std::optional<Decimal> ordered_worth;
    /// Of a coin-for-coin trade: its worth in the account's currency.
    std::optional<Decimal> value;
    std::string_view value_currency;
    std::string_view quantity_text, price_text;
    bool is_future = false;
  };

  void decode_trade(TradeView& trade, const Record& record);
  /// False if it was rejected.
  bool add(TradeView& trade, const Remarks& remarks, const Record& record);
  void skip(std::string_view reason);
  void reject(const Record& record, Fault fault);
  void count_kind(std::string_view outcome);
  /// Holds text until the next row.
  std::string_view keep(std::string text) { return made_.emplace_back(std::move(text)); }

  // rules.cpp
  bool passes_rules(TradeView& trade, const Record& record);
  bool fits(const Layout::Rule& rule);
  void apply(const Layout::Rule& rule, std::span<const Profile::Rule::Setting> settings);
  void decode_second_trade(const TradeView& first, const Record& record);

  // trade_cells.cpp
  bool has_traded(const Record& record);
  void read_instrument(TradeView& trade);
  void read_option_terms(TradeView& trade);
  void read_currency(TradeView& trade);
  void read_order_figures(TradeView& trade);
  void read_opening_lot(TradeView& trade);
  void note_lot_name(TradeView& trade);
  void note_earlier_time(const TradeView& trade);
  void note_reading_by_usual_names(const TradeView& trade);
  [[nodiscard]] Decimal likely_multiplier(const TradeView& trade) const;

  // money_cells.cpp
  [[nodiscard]] std::optional<Decimal> figure_in(std::string_view text, std::string_view column) const;
  [[nodiscard]] std::string_view coin_after(std::string_view text) const;
  /// By a column of its own, the cell or the header.
  [[nodiscard]] std::string_view currency_of(Field money, Field own_column) const;
  void read_fee(TradeView& trade);
  void add_fee(TradeView& trade, Decimal amount, std::string_view currency);
  [[nodiscard]] std::optional<StatedAmount> stated_amount(const TradeView& trade, Field field) const;
  void check_amount(TradeView& trade, const Record& record);
  void settle_fee_sign(TradeView& trade, const std::optional<StatedAmount>& stated, const Record& record);

  // doubted_cells.cpp
  [[nodiscard]] bool is_doubtful_status(std::string_view status) const;
  [[nodiscard]] bool has_doubtful_status() const;
  bool is_harmless_kind(std::size_t at, std::string_view word);
  Side side_in_kind(std::size_t at);
  /// Gives the trade in hand a warning that quotes this cell.
  void assume(std::string_view doubt, std::size_t at);
  void doubt_kind(const TradeView& trade);
  /// `read` is the cell of the column's rival.
  void doubt_unread(const Layout::Unread& column, std::string_view text, std::string_view read,
                    const Record& record);

  // coin_cells.cpp
  void read_value(const TradeView& trade);
  void add_coin_trades(TradeView& trade, const Record& record);
  bool add_coin_leg(TradeView& leg, Decimal coin_fee, const TradeView& written, bool is_first,
                    const Record& record);

  /// False for a row that moves only cash.
  bool read_words(TradeView& trade);
  bool skip_cash(Field field);
  [[nodiscard]] std::string_view read_id(Field field) const;
  void move_to_end_of_day(TradeView& trade);
  void read_when(TradeView& trade);
  void read_unusual_when(TradeView& trade);
  void read_figures(TradeView& trade);
  void read_sign(TradeView& trade);
  void read_ratio(TradeView& trade) const;
  void read_event_columns(TradeView& trade);
  void add_option_terms(std::string_view symbol, std::map<std::string_view, std::string>& given) const;
  void read_attributes();
  void add_attribute(std::size_t index, std::string_view value);

  const Source& source_;
  const Layout& layout_;
  Block& block_;
  SourceClock clock_;
  WordCache actions_, sides_, effects_;
  std::vector<std::optional<AttributeColumn>> attribute_columns_;
  std::string attributes_;
  std::string foreign_fee_;
  std::string last_date_text_;
  std::optional<Date> last_date_;
  const std::string_view* cells_ = nullptr;
  /// Each field's cell. Under rules the row is copied to `ruled_`, and the fields follow it, to be changed.
  std::array<std::size_t, kFieldNames.size()> at_;
  std::vector<std::string_view> ruled_;
  std::string tested_;
  /// Of the row in hand, if it has one.
  const Rewrite* rewrite_ = nullptr;
  /// The row as the file has it.
  const std::string_view* written_ = nullptr;
  std::deque<std::string> made_;
  Draft draft_;
  /// For each unread column: its first value, and whether it has had its warning.
  absl::flat_hash_map<std::size_t, std::pair<std::string, bool>> unread_seen_;
  std::set<std::string, std::less<>> harmless_kinds_;
  std::string last_sound_status_;
  /// The rule that makes a second trade of the row in hand, and what the rules assumed of it.
  const Layout::Rule* second_trade_ = nullptr;
  std::string_view assumption_;
  bool is_future_by_rule_ = false;
  bool has_checks_ = false;
  bool at_end_of_day_ = false;
  bool may_be_plain_ = false;
  bool is_fee_negated_ = false;
  /// The default account and currency, padded as cells are.
  std::string usual_;
  std::string_view usual_account_, usual_currency_;
  absl::InlinedVector<std::size_t, 8> empty_if_plain_;
  std::size_t fee_cell_ = 0;
};

}  // namespace deltamatch
