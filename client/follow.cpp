#include "client/follow.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <future>

#include "client/json_cells.hpp"
#include "client/listen.hpp"
#include "deltamatch/reading.hpp"
#include "values/json_string.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Lines that can be read as they come, so no format here waits to learn its columns or their widths.
class ChangeLines {
 public:
  /// A cluster's lines start with their partition.
  ChangeLines(TableFormat format, std::optional<unsigned> partition)
      : format_(format), partition_(partition) {}

  void add_header() {
    if (format_ == TableFormat::kAligned)
      add_aligned("partition",
                  {"version", "op", "seq", "id", "time", "account", "symbol", "side", "quantity", "price"});
    if (format_ != TableFormat::kCsv) return;
    if (partition_) csv_.text("partition");
    for (const char* column : {"version", "op"}) csv_.text(column);
    for (const std::string& column : columns_) csv_.text(column);
    csv_.text("attributes");
    csv_.end_row();
  }

  void add(Seq version, std::string_view operation, simdjson::dom::object row) {
    if (format_ == TableFormat::kJson)
      return text_.append(fmt::format("{{{}\"version\":{},\"op\":{},\"row\":{}}}\n",
                                      partition_ ? fmt::format("\"partition\":{},", *partition_) : "",
                                      version, json_string(operation), simdjson::minify(row)));
    if (format_ == TableFormat::kCsv) return add_csv(version, operation, row);
    const auto cell = [&](const char* column) { return printable(cell_of(row[column])); };
    add_aligned(std::to_string(partition_.value_or(0)),
                {std::to_string(version), printable(operation), cell("seq"), cell("id"), cell("time"),
                 cell("account"), cell("symbol"), cell("side"), cell("quantity"), cell("price")});
  }

  void flush(Output& output) {
    output.write(text_.view());
    text_.truncate(0);
  }

 private:
  void add_aligned(std::string_view partition, const std::array<std::string, 10>& cells) {
    if (partition_) text_.append(fmt::format("{:>9}  ", partition));
    text_.append(std::apply(
        [](const auto&... cell) {
          return fmt::format("{:>8}  {:<6}  {:>8}  {:<12}  {:<24}  {:<10}  {:<10}  {:<4}  {:>10}  {:>10}\n",
                             cell...);
        },
        cells));
  }

  void add_csv(Seq version, std::string_view operation, simdjson::dom::object row) {
    if (partition_) csv_.count(*partition_);
    csv_.count(version);
    csv_.text(operation);
    boost::json::object attributes;
    std::size_t column = 0;
    for (const auto [name, value] : row) {
      if (column++ < columns_.size()) {
        write_cell(name, value, csv_);
      } else if (!value.is_null()) {
        attributes[name] = cell_of(value);
      }
    }
    csv_.text(attributes.empty() ? "" : boost::json::serialize(attributes));
    csv_.end_row();
  }

  TableFormat format_;
  std::optional<unsigned> partition_;
  std::vector<std::string> columns_ = table_of(Engine(), "unmatched").columns();
  TextBuffer text_;
  RowWriter csv_{TableFormat::kCsv, {}, text_};
};

/// Where each partition starts: from a snapshot, if empty.
std::vector<std::string> starts_of(const std::string& after, unsigned partitions) {
  std::vector<std::string> starts(partitions);
  if (!after.empty()) starts = absl::StrSplit(after, ',');
  if (starts.size() != partitions)
    throw InputError(
        fmt::format("--after needs a version for each of the {} partitions, joined by commas", partitions));
  return starts;
}

}  // namespace

void write_changes(const Workers& workers, const std::string& after, const std::string& account,
                   TableFormat format, Output& output, Stop& stop) {
  const std::vector<std::string> starts = starts_of(after, workers.partitions());
  ChangeLines header(format, workers.is_cluster() ? std::optional(0U) : std::nullopt);
  header.add_header();
  header.flush(output);

  std::mutex printing;
  const auto follow = [&](unsigned partition) {
    const absl::Cleanup stop_the_others = [&] { stop.raise(); };
    ChangeLines lines(format, workers.is_cluster() ? std::optional(partition) : std::nullopt);
    listen(workers, partition,
           {starts[partition], account,
            [&](Seq version, std::string_view operation, simdjson::dom::object row) {
              lines.add(version, operation, row);
            },
            [&] {
              const std::lock_guard lock(printing);
              lines.flush(output);
            }},
           stop);
  };
  std::vector<std::future<void>> threads;
  threads.reserve(workers.partitions());
  for (unsigned partition = 0; partition < workers.partitions(); ++partition)
    threads.push_back(std::async(std::launch::async, follow, partition));
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace deltamatch
