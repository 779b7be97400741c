#include "api/desk_tables.hpp"
#include "api/internals.hpp"
#include "store/writer.hpp"
#include "tables/break_tables.hpp"
#include "tables/engine_tables.hpp"
#include "tables/table_parts.hpp"

namespace deltamatch {
namespace {

Table kept_rejects_table(std::vector<KeptReject> rejects) {
  return row_for_each(std::move(rejects),
                      {"file", "line", "column", "value", "reason", "text", "version", "time"},
                      [](const KeptReject& kept, RowWriter& out) {
                        write_reject(kept.reject, out);
                        out.count(kept.version);
                        out.time(time_from(kept.time));
                        out.end_row();
                      });
}

}  // namespace

void require_applicable(std::string_view name, const Filter& filter, const When& when) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  const bool has_books = !is_among({"rejects", "resolutions", "counterparties", "sign_offs", "versions"});
  if (!has_books && (!filter.account.empty() || !filter.symbol.empty()))
    throw InputError(std::string(name) + " have no account or symbol to filter by");
  if (when.until && (!has_books || is_among({"breaks", "statements", "awaiting", "fixes", "position_breaks",
                                             "signed_positions", "restatements"})))
    throw InputError(std::string(name) + " cannot be cut at a trade time");
}

Table table_of(Reader& reader, std::string_view name, const Filter& filter) {
  require_applicable(name, filter, {.until = reader.until()});
  if (name == "rejects") return kept_rejects_table(reader.stored.rejects(reader.version));
  if (name == "statements") return engine_table(reader.statements().theirs, "daily", filter);
  if (auto table = desk_table(reader, name, filter)) return std::move(*table);
  return engine_table(core_of(reader.engine_for(name, filter)), name, filter);
}

Table table_of(const Snapshot& snapshot, std::string_view name, const Filter& filter) {
  return table_of(reader_of(snapshot), name, filter);
}

Table table_of(const Engine& engine, std::string_view name, const Filter& filter) {
  return engine_table(core_of(engine), name, filter);
}

Table table_of(Store& store, std::string_view name, const Filter& filter) {
  Writer& writer = writer_of(store);
  const auto lock = writer.hold();
  writer.or_fail([&] { recall_for_table(writer.core(), name, filter); });
  return engine_table(writer.core(), name, filter);
}

}  // namespace deltamatch
