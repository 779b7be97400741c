#include <fmt/format.h>

#include "cli/commands.hpp"
#include "engine/rows/text.hpp"
#include "feeds/client/listen.hpp"
#include "feeds/tables/json_text.hpp"
#include "feeds/tables/output.hpp"
#include "feeds/tables/trade_rows.hpp"

namespace deltamatch {
namespace {

std::string cell_of(simdjson::dom::element value) {
  return value.is_string() ? std::string(value.get_string().value())
         : value.is_null() ? ""
                           : simdjson::minify(value);
}

/// Lines that can be read as they come, so no format here waits to learn its columns or their widths.
class ChangeLines {
 public:
  explicit ChangeLines(TableFormat format) : format_(format) {
    if (format_ == TableFormat::kAligned)
      add_aligned({"version", "op", "seq", "id", "time", "account", "symbol", "side", "quantity", "price"});
    if (format_ != TableFormat::kCsv) return;
    for (const char* column : {"version", "op"}) csv_.text(column);
    for (const std::string& column : columns_) csv_.text(column);
    csv_.text("attributes");
    csv_.end_row();
  }

  void add(Seq version, std::string_view operation, simdjson::dom::object row) {
    if (format_ == TableFormat::kJson)
      return text_.append(fmt::format("{{\"version\":{},\"op\":{},\"row\":{}}}\n", version,
                                      json_string(operation), simdjson::minify(row)));
    if (format_ == TableFormat::kCsv) return add_csv(version, operation, row);
    const auto cell = [&](const char* column) { return printable(cell_of(row[column])); };
    add_aligned({std::to_string(version), printable(operation), cell("seq"), cell("id"), cell("time"),
                 cell("account"), cell("symbol"), cell("side"), cell("quantity"), cell("price")});
  }

  void flush() {
    StandardOutput().write(text_.view());
    text_.truncate(0);
  }

 private:
  void add_aligned(const std::array<std::string, 10>& cells) {
    text_.append(std::apply(
        [](const auto&... cell) {
          return fmt::format("{:>8}  {:<6}  {:>8}  {:<12}  {:<24}  {:<10}  {:<10}  {:<4}  {:>10}  {:>10}\n",
                             cell...);
        },
        cells));
  }

  void add_csv(Seq version, std::string_view operation, simdjson::dom::object row) {
    csv_.count(version);
    csv_.text(operation);
    Json attributes;
    std::size_t column = 0;
    for (const auto [name, value] : row) {
      const std::string cell = cell_of(value);
      if (column++ >= columns_.size()) {
        if (!cell.empty()) attributes.add(name, cell);
      } else {
        // A negative price is a number, and not a formula to guard against.
        (name == "price" || name == "fee") && Decimal::parse(cell) ? csv_.word(cell) : csv_.text(cell);
      }
    }
    csv_.text(attributes.text() == "{}" ? "" : attributes.text());
    csv_.end_row();
  }

  TableFormat format_;
  std::vector<std::string> columns_ = unmatched_columns({});
  TextBuffer text_;
  RowWriter csv_{TableFormat::kCsv, {}, text_};
};

}  // namespace

ExitCode run_follow(const Flags& flags) {
  const Stop& stop = stop_on_signal();
  Remote server({flags.url, flags.token_file, flags.authority_file}, stop);
  ChangeLines lines(flags.table_format());
  listen(server,
         {flags.after, flags.filter.account,
          [&](Seq version, std::string_view operation, simdjson::dom::object row) {
            lines.add(version, operation, row);
          },
          [&] { lines.flush(); }},
         stop);
  return kAllWell;
}

}  // namespace deltamatch
