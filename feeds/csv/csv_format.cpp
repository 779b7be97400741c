#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "feeds/brokers/brokers.hpp"
#include "feeds/conventions.hpp"
#include "feeds/csv/footers.hpp"
#include "feeds/csv/header.hpp"
#include "feeds/csv/records.hpp"
#include "feeds/row_decoder.hpp"
#include "values/formula_guard.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using Cells = std::span<const std::string_view>;

/// Splits text into rows. Those without quotes, which is most, are cut straight at the offsets of one scan.
class RowSplitter {
 public:
  RowSplitter(char delimiter, std::size_t width)
      : delimiter_(delimiter), width_(width), quoted_(delimiter, width), cells_(width + 1) {}

  /// Calls `visit(cells, count, record)` for each row, where `cells` has the header's width and an empty
  /// cell more, and `count` is how many the row had, or 0 if its quotes are broken. Returns the lines passed.
  /// `take_run` is offered each row first, and moves its place past as many as it takes.
  template <class Visit, class TakeRun>
  std::uint32_t split(std::string_view text, ByteScan& scan, Visit visit, TakeRun take_run) {
    const ByteScan::Found found_in = scan.find(text, delimiter_);
    const std::span<const std::uint32_t> marks = found_in.marks;
    CsvPlace at{
        text, 0, 0, found_in.marks.data(), found_in.marks.data() + marks.size(), found_in.stops.data()};
    for (; take_run(at), at.row < text.size(); ++at.line) {
      auto& [all, row, line, mark, marks_end, stop] = at;
      if (const std::size_t next = cut_plain_row(text, row, {mark, marks_end})) {
        visit(cells_, width_, Record{line, {text.data() + row, next - row}});
        mark += width_;
        row = next;
        continue;
      }
      std::size_t count = 0;
      std::size_t begin = row;
      char found = delimiter_;
      while (found == delimiter_) {
        const bool last = mark == marks_end;
        const std::size_t end = last ? text.size() : *mark++;
        found = last ? '\n' : text[end];
        keep(count, {text.data() + begin, end - begin});
        begin = end + 1;
      }
      Record record{line, text.substr(row, begin - row)};
      if (found == '"') [[unlikely]] {
        count = split_quoted(text.substr(row));
        record.text = text.substr(row, quoted_.size());
        const auto inner_lines = std::ranges::count(record.text.substr(0, record.text.size() - 1), '\n');
        if (inner_lines > 0 && takes_in_row(record.text)) count = 0;
        line += static_cast<std::uint32_t>(inner_lines);
        while (mark != marks_end && *mark < row + record.text.size()) ++mark;
      }
      visit(cells_, count, record);
      row += record.text.size();
    }
    return at.line;
  }

  /// Of the last row visited, if it had more cells than the header.
  bool has_text_past_header = false;

 private:
  /// Cuts a row that has no quotes and just the header's width, and returns where the next starts; else 0.
  std::size_t cut_plain_row(std::string_view text, std::size_t begin, std::span<const std::uint32_t> marks) {
    const std::size_t last = width_ - 1;
    if (marks.size() <= last || text[marks[last]] != '\n') return 0;
    const char delimiter = delimiter_;
    std::string_view* const cells = cells_.data();
    for (std::size_t i = 0; i <= last; ++i) {
      const std::size_t end = marks[i];
      if (text[end] != delimiter && i != last) return 0;
      std::string_view cell(text.data() + begin, end - begin);
      // Blanks, the guard and the bytes of a no-break space all compare low.
      if (!cell.empty() && std::min<signed char>(cell.front(), cell.back()) <= '\'')
        cell = unguarded(trim(cell));
      cells[i] = cell;
      begin = end + 1;
    }
    return begin;
  }

  void keep(std::size_t& count, std::string_view cell) {
    cell = unguarded(trim(cell));
    if (count < width_) cells_[count] = cell;
    has_text_past_header = (count > width_ && has_text_past_header) || (count >= width_ && !cell.empty());
    ++count;
  }

  /// Two stray quotes make well-formed CSV of all the rows between them. Those cannot simply be booked, since
  /// a user's note may hold what looks like a row.
  [[nodiscard]] bool takes_in_row(std::string_view record) const {
    std::string_view second = record.substr(record.find('\n') + 1);
    second = second.substr(0, second.find('\n'));
    return std::cmp_greater_equal(std::ranges::count(second, delimiter_) + 1, width_) &&
           looks_like_row(second);
  }

  std::size_t split_quoted(std::string_view text) {
    std::size_t count = 0;
    if (quoted_.read(text, false) != QuotedRecord::Outcome::kRead) return count;
    for (const std::string_view cell : quoted_.cells) keep(count, cell);
    return count;
  }

  char delimiter_;
  std::size_t width_;
  QuotedRecord quoted_;
  std::vector<std::string_view> cells_;
};

std::vector<std::string_view> split_at(std::string_view text, char delimiter) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1)
    pieces.push_back(trim(text.substr(begin, (end = text.find(delimiter, begin)) - begin)));
  return pieces;
}

class CsvFormat final : public Format {
 public:
  CsvFormat(const FileStart& start, CsvHeader header)
      : header_(std::move(header)),
        source_(*header_.profile, start.reading),
        layout_(*header_.layout),
        named_width_(layout_.names.size()),
        joined_columns_(start.joined_columns()) {
    // Rows were padded before others were joined to them.
    while (joined_columns_ == 0 && layout_.names[named_width_ - 1].empty()) --named_width_;
    for (const std::string& name : layout_.names) {
      // UTF-16 with no byte-order mark is valid UTF-8, with a zero after each letter.
      if (!is_utf8(name) || name.find('\0') != std::string::npos)
        throw InputError(fmt::format("line {} {}", header_.line, kNotUtf8));
    }
    source_.undated = start.reading.undated;
    source_.settings = &start.settings;
    may_be_reversed = !layout_.has(Field::kSeq);
    preamble = header_.preamble;
    notes = notes_on(source_, learn_conventions(start), layout_.unmet);
    if (const Broker* broker = Broker::of(source_.profile)) plan_rewrites(*broker, start);
  }

  [[nodiscard]] Description describe() const override {
    return {fmt::format("CSV, parted by {}, with its header on line {}", in_quotes({&header_.delimiter, 1}),
                        header_.line),
            &source_, &layout_};
  }

  std::size_t whole_records(std::string_view text) override {
    if (text.find('"') == std::string_view::npos) return text.rfind('\n') + 1;
    QuotedRecord record(header_.delimiter, layout_.names.size());
    std::size_t whole = 0;
    bool odd_quotes = false;
    for (const std::uint32_t at : scan_.find(text, '\n').marks) {
      if (at < whole) continue;
      if (text[at] == '"') {
        odd_quotes = !odd_quotes;
      } else if (!std::exchange(odd_quotes, false)) {
        whole = at + 1;
      } else if (record.read(text.substr(whole), true) == QuotedRecord::Outcome::kNeedsMore) {
        break;
      } else {
        whole += record.size();
      }
    }
    return whole;
  }

  void parse(Block& block) const override {
    const std::uint32_t lines_before = held_.empty() ? block.first_line - preamble.lines : 0;
    if (!held_.empty()) {
      block.text.append(held_);
      block.valid_utf8 = is_utf8(held_);
    }
    RowDecoder decoder(source_, layout_, block);
    const std::size_t width = layout_.names.size();
    // One cell is enough to tell most rows from a blank one or a second header.
    const std::size_t telling = layout_.has(Field::kTime) ? layout_.cell(Field::kTime) : named_width_ - 1;
    RowSplitter rows(header_.delimiter, width);
    block.lines = rows.split(
        block.text.view(), block.scan,
        [&](std::vector<std::string_view>& cells, std::size_t count, const Record& record) {
          if (block.may_be_cut && !record.text.ends_with('\n') && !trim(record.text).empty()) [[unlikely]] {
            return block.reject(
                record,
                {"", "", "had no line end when the file was copied, so it may be cut short: send it again"});
          }
          const bool ordinary =
              count == width && !cells[telling].empty() && cells[telling] != layout_.names[telling];
          if (!ordinary && !is_row(cells, count, count > width && rows.has_text_past_header, record, block))
            return;
          const std::size_t rejects = block.rejects.size();
          const auto rewrite =
              rewrites_.empty() ? rewrites_.end() : rewrites_.find(lines_before + record.line);
          rewrite == rewrites_.end() ? decoder.decode(cells, record)
                                     : decoder.decode(cells, record, rewrite->second);
          if (block.rejects.size() == rejects ||
              (rewrite != rewrites_.end() && rewrite->second.replaces_rules()))
            return;
          if (const std::string_view footer = kind_of_footer(cells);
              !footer.empty() && !is_trade_like(cells)) {
            block.rejects.pop_back();
            block.skip(footer);
          } else if (is_header(cells)) {
            block.rejects.pop_back();
            block.skip("repeated header");
          } else if (std::is_permutation(layout_.names.begin(), layout_.names.end(), cells.begin())) {
            throw InputError("a second header, " + in_quotes(trim(record.text)) +
                             ", has the columns in another order: give each part as a file of its own");
          }
        },
        [&](CsvPlace& at) {
          if (rewrites_.empty()) decoder.decode_plain_run(at);
        });
  }

 private:
  /// Rows that belong together may lie far apart, so a file that has any is held and parsed as one block.
  void plan_rewrites(const Broker& broker, const FileStart& start) {
    wants_whole_file = true;
    if (!start.whole_file) return;
    const std::string_view body = start.text.substr(header_.preamble.size);
    const auto for_each_row = [&](auto visit) {
      RowSplitter(header_.delimiter, layout_.names.size())
          .split(
              body, scan_,
              [&](std::vector<std::string_view>& cells, std::size_t count, const Record& record) {
                std::fill(cells.begin() + static_cast<std::ptrdiff_t>(std::min(count, layout_.names.size())),
                          cells.end(), std::string_view());
                if (count >= named_width_ &&
                    count <= layout_.names.size() + static_cast<std::size_t>(rows_end_in_delimiter_))
                  visit(cells, record);
              },
              [](CsvPlace& /*at*/) {});
    };
    bool has_events = false;
    for_each_row([&](Cells cells, const Record& /*record*/) {
      has_events = has_events || broker.may_need_others(layout_, cells);
    });
    if (!has_events) return;
    std::vector<BrokerRow> rows;
    std::vector<std::uint32_t> lines;
    for_each_row([&](Cells cells, const Record& record) {
      rows.emplace_back(source_, header_.layout, std::vector<std::string>(cells.begin(), cells.end()),
                        BrokerRow::Table::kTrades);
      lines.push_back(record.line);
    });
    broker.rewrite(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) rewrites_[lines[at]] = std::move(rows[at].rewrite);
    // The blocks of an excerpt know their lines, and each must keep to one sheet.
    if (start.excerpt != nullptr) return;
    held_ = body;
    preamble.size = start.text.size();
  }

  Conventions learn_conventions(const FileStart& start) {
    Conventions seen;
    std::size_t rows_seen = 0;
    std::size_t padded_rows = 0;
    const std::size_t width = layout_.names.size();
    RowSplitter rows(header_.delimiter, width);
    const auto see = [&](Cells cells, std::size_t count, const Record& /*record*/) {
      if (count < named_width_ || (count > width && rows.has_text_past_header)) return;
      for (const Layout::Rival& rival : layout_.rivals) {
        if (cells[rival.cell] != cells[rival.other] && !is_header(cells))
          throw InputError(fmt::format("line {}: {}", header_.line, layout_.describe(rival)));
      }
      ++rows_seen;
      padded_rows += static_cast<std::size_t>(count == width + 1);
      seen.see(layout_, cells);
    };
    std::string_view rest = start.text.substr(header_.preamble.size);
    for (std::size_t size = Conventions::kPlainBytes; !rest.empty() && (!seen.is_plain() || padded_rows > 0);
         size = FileStart::kBytesLearnedAtOnce) {
      const std::size_t whole =
          rest.size() <= size && start.whole_file ? rest.size() : whole_records(rest.substr(0, size));
      if (whole == 0 && size == FileStart::kBytesLearnedAtOnce) break;
      rows.split(rest.substr(0, whole), scan_, see, [](CsvPlace& /*at*/) {});
      rest.remove_prefix(whole);
    }
    // Between commas and with no quotes, no number can hold a comma.
    wants_whole_file = !seen.is_plain() && (seen.has_doubts() || header_.delimiter != ',' ||
                                            start.text.find('"') != std::string_view::npos);

    // On some rows only, an empty cell more is as likely an unquoted 1,250 that has pushed the rest along.
    rows_end_in_delimiter_ = rows_seen > 1 && padded_rows == rows_seen;
    source_.has_accounts = layout_.has(Field::kAccount);
    seen.apply_to(source_, header_.delimiter == ';' ? DecimalMark::kUnknown : DecimalMark::kLikelyPoint);
    if (rows_seen > 0 &&
        (start.whole_file || start.text.size() >= start.reading.most_held || start.is_growing) &&
        !layout_.has_side() && !source_.signed_quantity) {
      throw UnknownLayout(
          "found no column for side, and no quantity with a sign: name it, as --column side=Type, or in a "
          "--profile set signed_quantity = true, "
          "or opening_lots = true if the rows are lots that you hold",
          layout_.names);
    }
    return seen;
  }

  /// Deals with a line that may not be an ordinary row, and says whether it is one after all.
  bool is_row(std::vector<std::string_view>& cells, std::size_t count, bool overflows, const Record& record,
              Block& block) const {
    const std::size_t width = layout_.names.size();
    std::fill(cells.begin() + static_cast<std::ptrdiff_t>(std::min(count, width)), cells.end(),
              std::string_view());
    const auto footer = [&] {
      const std::vector<std::string_view> pieces = split_at(trim(record.text), header_.delimiter);
      return count != width && (count == 0 || !is_trade_like(cells))
                 ? kind_of_footer(count == 0 || overflows ? pieces : cells)
                 : "";
    }();
    if (!footer.empty()) {
      block.skip(footer);
    } else if (count == 0) {
      const auto more = std::ranges::count(trim(record.text), '\n');
      block.reject(record,
                   {"", "",
                    more == 0 ? "a quote in this row is not closed, or has text after it"
                              : fmt::format("a quote takes in what look like rows, on {} lines in all: "
                                            "remove it if it is stray",
                                            more + 1)});
    } else if (!overflows && std::ranges::all_of(cells, &std::string_view::empty)) {
      if (count > 1) block.skip("blank");
    } else if (count < named_width_ || overflows ||
               count > width + static_cast<std::size_t>(rows_end_in_delimiter_)) {
      const std::size_t own = count > joined_columns_ ? count - joined_columns_ : count;
      block.reject(record, {"", "",
                            fmt::format("has {} cell{} where the header has {}, so its columns are in doubt",
                                        own, own == 1 ? "" : "s", named_width_ - joined_columns_)});
    } else if (is_header(cells)) {
      block.skip("repeated header");
    } else {
      return true;
    }
    return false;
  }

  /// A total or a note has neither an action nor a side.
  [[nodiscard]] bool is_trade_like(Cells cells) const {
    return std::ranges::any_of(std::array{Field::kAction, Field::kSide}, [&](Field field) {
      const std::string word = fold_word(cells[layout_.cell(field)]);
      return source_.profile.actions.contains(word) || source_.profile.sides.contains(word);
    });
  }

  /// Files joined with `cat` repeat their header, and its byte-order mark.
  [[nodiscard]] bool is_header(Cells cells) const {
    return std::equal(layout_.names.begin() + 1, layout_.names.end(), cells.begin() + 1) &&
           cells[0].ends_with(layout_.names[0]);
  }

  CsvHeader header_;
  Source source_;
  const Layout& layout_;
  /// A header's trailing delimiters leave columns with no name, which a row need not have.
  std::size_t named_width_;
  std::size_t joined_columns_;
  bool rows_end_in_delimiter_ = false;
  ByteScan scan_;
  /// By line after the preamble.
  std::map<std::uint32_t, Rewrite> rewrites_;
  std::string held_;
};

}  // namespace

std::unique_ptr<Format> open_csv(const FileStart& start, CsvHeader header) {
  return std::make_unique<CsvFormat>(start, std::move(header));
}

}  // namespace deltamatch
