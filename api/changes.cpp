#include "deltamatch/changes.hpp"

#include <fmt/format.h>

#include <charconv>

#include "api/desk_tables.hpp"
#include "reconcile/break_text.hpp"
#include "values/ratio_text.hpp"

namespace deltamatch {
namespace {

std::string summary_of(const std::optional<Trade>& given) {
  if (!given) return {};
  const Trade& trade = *given;
  std::string text(trade.action == Action::kNew ? to_string(trade.side) : to_string(trade.action));
  if (trade.quantity) text += ' ' + trade.quantity->to_string();
  if (trade.ratio) text += ' ' + ratio_text(trade.ratio);
  text += ' ' + trade.symbol;
  if (trade.price) text += " at " + trade.price->to_string();
  if (trade.multiplier.value_or(1) != 1) text += " × " + trade.multiplier.value_or(1).to_string();
  if (trade.fee) text += ", fee " + trade.fee->to_string();
  if (!trade.account.empty()) text += ", in " + trade.account;
  return trade.time ? text + ", " + to_string(*trade.time) : text;
}

std::string summary_of(const Break& found) {
  const BreakCells cells = cells_of(found);
  std::string text = cells[0] + (cells[1].empty() ? "" : " in " + cells[1]);
  for (const auto& [name, leg] : {std::pair("ours", &found.ours), {"theirs", &found.theirs}}) {
    if (leg->quantity)
      text += fmt::format(", {} {}{}", name, leg->quantity->to_string(),
                          leg->price ? " at " + leg->price->to_string() : "");
  }
  const LaterCells later = later_cells_of(found);
  for (const std::size_t at : {0U, 3U, 4U})
    text += later.at(at).empty() ? "" : fmt::format(", {} {}", kLaterBreakColumns.at(at), later.at(at));
  return text;
}

class Changes {
 public:
  explicit Changes(const Filter& filter) : filter_(filter) {}

  void add_rows(Reader& reader, Seq since) {
    std::multimap<Seq, std::vector<std::string>> by_version;
    const auto add = [&](const char* name, std::string_view change, Seq version, std::int64_t time,
                         const std::string& author, std::vector<std::string> rest) {
      if (!passes(rest[0], rest[1])) return;
      rest.insert(rest.begin(),
                  {name, std::string(change), std::to_string(version), to_string(time_from(time)), author});
      by_version.emplace(version, std::move(rest));
    };
    for (const RowChange& change : rows_since(reader, since)) {
      const Trade& trade = change.after ? *change.after : change.before ? *change.before : change.row;
      add("daily", to_string(change.row.action), change.row.seq, change.time, change.author,
          {trade.account, trade.symbol, trade.currency, trade.id.empty() ? trade.ref : trade.id,
           summary_of(change.before), summary_of(change.after)});
    }
    const DeskRecords records(reader.stored, reader.version);
    for (const Act& act : records.acts) {
      if (act.seq > since)
        add("resolutions", kActWords.at(static_cast<std::size_t>(act.kind)), act.seq, act.time, act.author,
            {"", "", "", act.ours_ids.empty() ? act.theirs_ids : act.ours_ids, "", act.text});
    }
    for (const SignOff& day : records.sign_offs) {
      if (day.seq > since)
        add("sign_offs", "sign_off", day.seq, day.time, day.author,
            {"", "", "", "", "", to_string(day.date)});
    }
    for_each_commit(reader, since, [&](const Commit& commit, Seq after) {
      const auto kind =
          commit.reconciling.empty() ? RecordKind::kAct : static_cast<RecordKind>(commit.reconciling.front());
      if (kind == RecordKind::kRows || kind == RecordKind::kDatedRows || kind == RecordKind::kPositions)
        add("statements", kind == RecordKind::kPositions ? "positions" : "rows", commit.version, commit.time,
            commit.author, {"", "", "", "", "", fmt::format("from version {}", after + 1)});
    });
    for (auto& [version, cells] : by_version) table.rows.push_back(std::move(cells));
  }

  /// `describe` gives an item's key, and its account, symbol, currency, id and text.
  template <class Item, class Describe>
  void add_differences(const char* name, const std::array<std::vector<Item>, 2>& states, Describe describe) {
    using Described = std::array<std::string, 5>;
    std::map<std::tuple<std::string, std::string, std::string, std::string>, std::array<Described, 2>> items;
    for (const std::size_t when : {0U, 1U}) {
      for (const Item& item : states.at(when)) {
        const auto [key, cells] = describe(item);
        items[{cells[0], cells[1], cells[2], key}].at(when) = cells;
      }
    }
    for (const auto& [key, both] : items) {
      const auto& [before, after] = both;
      const Described& known = after[4].empty() ? before : after;
      if (before[4] != after[4] && passes(known[0], known[1]))
        table.rows.push_back({name,
                              before[4].empty()  ? "insert"
                              : after[4].empty() ? "delete"
                                                 : "update",
                              "", "", "", known[0], known[1], known[2], known[3], before[4], after[4]});
    }
  }

  TextTable table{{"table", "change", "version#", "time", "author", "account", "symbol", "currency", "id",
                   "before", "after"}};

 private:
  [[nodiscard]] bool passes(const std::string& account, const std::string& symbol) const {
    return (account.empty() || selects(filter_.account, account)) &&
           (symbol.empty() || selects(filter_.symbol, symbol));
  }

  const Filter& filter_;
};

}  // namespace

Table changes_between(const Snapshot& since, const Snapshot& until, const Filter& filter) {
  if (since.version() > until.version())
    throw InputError(fmt::format("version {} is after version {}", since.version(), until.version()));
  using Described = std::pair<std::string, std::array<std::string, 5>>;
  Changes changes(filter);
  changes.add_rows(reader_of(until), since.version());
  changes.add_differences<Trade>(
      "unmatched", {since.unmatched(filter), until.unmatched(filter)}, [](const Trade& lot) {
        return Described{fmt::format("{:020}", lot.seq),
                         {lot.account, lot.symbol, lot.currency, lot.id, summary_of(lot)}};
      });
  changes.add_differences<Position>(
      "realized_pnl", {since.positions(filter), until.positions(filter)}, [](const Position& book) {
        return Described{"",
                         {book.account, book.symbol, book.currency, "",
                          book.realized_pnl == Total() ? "" : book.realized_pnl.to_string()}};
      });
  changes.add_differences<Warning>(
      "warnings", {since.warnings(filter), until.warnings(filter)}, [](const Warning& warning) {
        return Described{warning.id + warning.message,
                         {warning.account, warning.symbol, "", warning.id,
                          fmt::format("{}: {}", to_string(warning.kind), warning.message)}};
      });
  changes.add_differences<Break>(
      "breaks", {reader_of(since).breaks(), reader_of(until).breaks()}, [](const Break& found) {
        return Described{
            fmt::format("{:020}", found.seq),
            {found.account, found.symbol, found.currency,
             joined_ids((found.ours.ids.empty() ? found.theirs : found.ours).ids), summary_of(found)}};
      });
  return std::move(changes.table).to_table();
}

When read_since(std::string_view text, const Snapshot& latest, const ReadOptions& options) {
  if (Seq version = 0; std::from_chars(text.begin(), text.end(), version).ptr == text.end() && !text.empty())
    return {.version = version};
  if (text.empty()) throw InputError("since must be a version or a date");
  const Date date = read_date("since", text, options).value_or(Date());
  When when{.as_of = read_moment("since", to_string(date - std::chrono::days(1)), options)};
  for (const SignOff& day : DeskRecords(reader_of(latest).stored, latest.version()).sign_offs) {
    if (day.date == date) when = {.version = day.seq};
  }
  return when;
}

Rehearsal::Rehearsal(const Path& store) {
  std::string name = std::filesystem::temp_directory_path() / "deltamatch-dry-run-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  folder_ = name;
  try {
    if (std::filesystem::exists(store / kManifestName)) version_ = link_copy(store, folder_);
  } catch (const std::exception&) {
    std::filesystem::remove_all(folder_);
    throw;
  }
}

Rehearsal::~Rehearsal() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Table Rehearsal::changes() const {
  return changes_between(Snapshot(folder_, {.version = version_}), Snapshot(folder_));
}

}  // namespace deltamatch
