#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/rows/batch.hpp"
#include "feeds/byte_scan.hpp"
#include "values/text_buffer.hpp"

namespace deltamatch {

/// Thrown while reading a row that cannot be read; its reader catches it and goes on to the next.
struct RowError : std::exception {
  RowError(std::string_view column, std::string_view value, std::string reason)
      : fault{std::string(column), std::string(value), std::move(reason)} {}
  [[nodiscard]] const char* what() const noexcept override { return fault.reason.c_str(); }
  Fault fault;
};

constexpr const char* kNotUtf8 = "is not UTF-8: name the file's encoding, as --encoding windows-1252";

/// Where a row stands in its block.
struct Record {
  /// From 0 at the block's start: until the blocks before are parsed, nobody knows their lines.
  std::uint32_t line;
  std::string_view text;
};

/// Counts of rows, by their own words for their kind, as `Type=Dividend`, and by what became of them.
using RowKinds = std::map<std::pair<std::string, std::string>, std::uint64_t>;

/// A run of whole records from a file, and all that parsing made of them. Blocks are parsed on any thread.
struct Block {
  TextBuffer text;
  /// The start of a line that was too long to take, and that came before `text`.
  std::string overlong;
  /// On a file's last block: why it should not end there.
  std::string_view unfinished;
  /// Whether a row with no line end is to be doubted.
  bool may_be_cut = false;

  Batch batch;
  Scratch<Record> added;
  /// Set if the records are not text.
  std::string (*text_of_record)(std::string_view record, const Batch& batch) = nullptr;
  std::vector<Reject> rejects;
  std::map<std::string, std::uint64_t, std::less<>> skipped;
  std::vector<Warning> warnings;
  /// Those that a file gets only once.
  std::vector<Warning> file_warnings;
  /// Not zero if any fee was written above zero; and the first row whose fee is below zero, with nothing to
  /// show what that means.
  std::int64_t positive_fees = 0;
  std::optional<std::uint32_t> doubted_rebate;
  /// Empty unless the reading `counts_kinds`.
  RowKinds kinds;
  bool is_last = false;
  std::uint64_t foreign_fees = 0;
  /// Of those added, the ones that took the short way.
  std::uint32_t plain_rows = 0;
  std::uint32_t lines = 0;
  std::uint32_t first_line = 0;
  bool valid_utf8 = true;
  /// Parsed and finished before it was handed out.
  bool is_ready = false;
  ByteScan scan;
  /// What booking it mapped for later rows, for the next thread that has it to warm.
  ColdMemory cold;

  void reset(std::string_view source);
  void skip(std::string_view reason);
  void reject(const Record& record, Fault fault);
  /// For a row that is not booked; one that is has `Remarks`. What follows a ` (` is that row's own detail.
  void warn(const Record& record, std::string_view message);
  void warn_once(const Record& record, std::string_view message);

  /// The text of the row that was added on this line of the file.
  [[nodiscard]] std::string text_on(std::uint64_t line) const;

  /// Throws a `RowError` if `value` is not UTF-8.
  void require_utf8(std::string_view column, std::string_view value) const;

  /// Keeps a fee that is not in the trade's currency as an attribute, where it stays out of P&L.
  void add_foreign_fee(std::string& attributes, std::string_view amounts);
  /// Throws a `RowError` past the limit on columns.
  AttributeColumn attribute_column(std::string_view name);

  [[nodiscard]] std::optional<Fault> add(TradeView& trade, const Record& record) {
    auto fault = batch.add(trade, record.line);
    if (!fault) added.append() = record;
    return fault;
  }
  template <class Load = LoadExactly>
  [[nodiscard]] bool add(const PlainTrade& trade, const Record& record) {
    if (!batch.add<Load>(trade, record.line)) return false;
    ++plain_rows;
    Record& kept = added.append();
    kept.line = record.line;
    kept.text = {record.text.data(), record.text.size()};
    return true;
  }
};

/// Adds to a list of amounts for `Block::add_foreign_fee`.
inline void note_foreign_fee(std::string& amounts, Decimal amount, std::string_view currency) {
  amounts.append(amounts.empty() ? "" : ";").append(amount.to_string()).append(" ").append(currency);
}

struct Layout;
struct Source;

/// One file format, as set up from the start of one file.
class Format {
 public:
  virtual ~Format() = default;

  /// How much of `text` is whole records. Called on a file's text in order, from one thread at a time.
  virtual std::size_t whole_records(std::string_view text) = 0;

  /// Whether a record that is too long ends at the next line end, so that reading can go on from there.
  [[nodiscard]] virtual bool has_lines() const { return true; }

  /// What is missing, if the file cannot rightly end with this character.
  [[nodiscard]] virtual std::string_view unfinished(char /*last_visible*/) const { return {}; }

  virtual void parse(Block& block) const = 0;

  /// What comes before the first record.
  struct Preamble {
    std::size_t size = 0;
    std::uint32_t lines = 0;
    std::uint32_t titles = 0;
  };
  Preamble preamble;

  /// What was assumed about the file, for the summary.
  std::vector<std::string> notes;
  /// Whether it could do better if it were set up again from all of the file.
  bool wants_whole_file = false;
  /// Whether the rows may be taken bottom-up, if they run newest first.
  bool may_be_reversed = false;

  /// How it reads the file, for a person.
  struct Description {
    std::string format;
    const Source* source = nullptr;
    const Layout* layout = nullptr;
  };
  [[nodiscard]] virtual Description describe() const = 0;
};

}  // namespace deltamatch
