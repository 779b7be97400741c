#include "client/merged_table.hpp"

#include <fmt/format.h>

#include <deque>

#include "client/json_cells.hpp"
#include "tables/table_text.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr const char* kRowsPerPage = "20000";

/// One partition's rows, all at the version of its first page.
class PartitionRows {
 public:
  PartitionRows(const Workers& workers, unsigned number, const std::string& route, Query query,
                const Stop& stop)
      : partition(number), workers_(workers), request_{{"v1", route}, std::move(query)}, stop_(stop) {
    if (route != "explain") request_.query.emplace("limit", kRowsPerPage);
  }

  void start() {
    connect();
    try {
      const simdjson::dom::element page = next_page();
      for (const std::string_view column : page["columns"]) columns.emplace_back(column);
    } catch (const Refusal& refusal) {
      // An id is in one partition at most.
      if (refusal.status != 404) throw;
    }
  }

  [[nodiscard]] bool has_row() const { return at_ < rows_.size(); }
  [[nodiscard]] simdjson::dom::object row() const { return rows_[at_]; }
  [[nodiscard]] std::string_view account() const {
    const auto cell = row()["account"];
    return cell.is_string() ? cell.get_string().value() : std::string_view();
  }
  void advance() {
    for (++at_; !has_row() && request_.query.contains("cursor");) next_page();
  }

  const unsigned partition;
  std::uint64_t version = 0;
  std::string cut_off;
  std::vector<std::string> columns;

 private:
  void connect() {
    Workers::Choice choice = workers_.choose(partition, version);
    cut_off = std::move(choice.cut_off);
    server_.emplace(choice.remote, stop_);
  }

  simdjson::dom::element next_page() {
    simdjson::dom::element page;
    try {
      page = server_.value().ask(request_);
    } catch (const NetworkError&) {
      connect();
      page = server_.value().ask(request_);
    }
    version = page["version"];
    rows_.clear();
    at_ = 0;
    for (const simdjson::dom::object one : page["rows"]) rows_.push_back(one);
    request_.query.erase("cursor");
    if (page["cursor"].is_string()) request_.query.emplace("cursor", text_at(page, "cursor"));
    return page;
  }

  const Workers& workers_;
  HttpClient::Request request_;
  const Stop& stop_;
  std::optional<Remote> server_;
  std::vector<simdjson::dom::object> rows_;
  std::size_t at_ = 0;
};

/// An event for all accounts finds no lots in most partitions. That is a warning only if it is so in every
/// one.
class SharedWarnings {
 public:
  SharedWarnings(const Workers& workers, const Query& query, const Stop& stop)
      : partitions_(workers.partitions()) {
    for (unsigned number = 0; number < partitions_; ++number) {
      PartitionRows rows(workers, number, "warnings", query, stop);
      for (rows.start(); rows.has_row(); rows.advance())
        counts_[identity(rows)] += rows.account().empty() ? 1 : 0;
    }
  }

  /// True once for each such warning, and for any that names an account.
  bool keeps(const PartitionRows& rows) {
    return !rows.account().empty() || std::exchange(counts_[identity(rows)], 0) >= partitions_;
  }

 private:
  static std::array<std::string, 3> identity(const PartitionRows& rows) {
    return {simdjson::minify(rows.row()["id"].value()), simdjson::minify(rows.row()["symbol"].value()),
            simdjson::minify(rows.row()["source"].value())};
  }

  unsigned partitions_;
  std::map<std::array<std::string, 3>, unsigned> counts_;
};

void write_row(const PartitionRows& from, const std::vector<std::string>& columns, RowWriter& out) {
  out.count(from.partition);
  const simdjson::dom::object row = from.row();
  auto next = row.begin();
  for (const std::string& column : columns) {
    if (next != row.end() && next.key() == column) {
      write_cell(column, next.value(), out);
      ++next;
    } else if (const auto cell = row[column]; cell.error() == simdjson::SUCCESS) {
      write_cell(column, cell.value_unsafe(), out);
    } else {
      out.absent();
    }
  }
  out.end_row();
}

}  // namespace

Merged write_merged(const Workers& workers, const std::string& route, const Query& query, TableFormat format,
                    Output& output, const Stop& stop) {
  Merged merged;
  std::deque<PartitionRows> partitions;
  std::vector<std::string> columns;
  for (unsigned number = 0; number < workers.partitions(); ++number) {
    PartitionRows& rows = partitions.emplace_back(workers, number, route, query, stop);
    try {
      rows.start();
    } catch (const NetworkError& error) {
      merged.doubts.emplace_back(error.what());
      merged.versions.emplace_back();
      continue;
    }
    merged.versions.emplace_back(rows.version);
    if (!rows.cut_off.empty())
      merged.doubts.push_back(fmt::format("partition {} may be behind: {}", number, printable(rows.cut_off)));
    for (const std::string& column : rows.columns) {
      if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
    }
  }

  std::vector<std::string> header{"partition"};
  header.insert(header.end(), columns.begin(), columns.end());
  for (auto name = header.begin() + 1; name != header.end(); ++name) {
    while (std::find(header.begin(), name, *name) != name) *name += '_';
  }
  TableText text(format, header, output);
  TextBuffer written;
  RowWriter out(format, header, written);
  const auto place = [](const PartitionRows& rows) {
    return std::pair(!rows.has_row(), rows.has_row() ? rows.account() : std::string_view());
  };
  std::optional<SharedWarnings> shared;
  if (route == "warnings" && std::ranges::count(merged.versions, std::optional<std::uint64_t>()) == 0)
    shared.emplace(workers, query, stop);
  for (;; ++merged.rows) {
    PartitionRows& first = *std::ranges::min_element(partitions, {}, place);
    if (!first.has_row() || written.size() > (1 << 16)) {
      text.add(written.view());
      written.truncate(0);
    }
    if (!first.has_row()) break;
    if (!shared || shared->keeps(first)) write_row(first, columns, out);
    first.advance();
  }
  text.finish();
  return merged;
}

}  // namespace deltamatch
