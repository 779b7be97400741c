#include "api/desk_tables.hpp"

#include <fmt/format.h>

#include "engine/queries.hpp"
#include "store/position_breaks.hpp"

namespace deltamatch {
namespace {

std::string time_text(std::int64_t time) {
  return to_string(time_from(time));
}

Table resolutions_table(const KeptBreaks& kept) {
  TextTable table{{"seq#", "time", "kind", "state", "reason", "ours_ids", "theirs_ids", "author", "undoes#"}};
  for (const Act& act : kept.records.acts) {
    table.rows.push_back({std::to_string(act.seq), time_text(act.time),
                          std::string(kActWords.at(static_cast<std::size_t>(act.kind))),
                          act.is_undone                             ? "undone"
                          : !act.resolves() || kept.stands(act.seq) ? "standing"
                                                                    : "reopened",
                          act.text, act.ours_ids, act.theirs_ids, act.author,
                          act.undoes == 0 ? "" : std::to_string(act.undoes)});
  }
  return std::move(table).to_table();
}

Table counterparties_table(KeptBreaks& kept) {
  TextTable table{
      {"name", "accounts", "statement_date", "positions_date", "awaiting#", "breaks#", "oldest_age#"}};
  std::vector<std::vector<const Break*>> by_desk(kept.desks.size());
  for (const auto& [seq, open] : kept.open()) by_desk[kept.desk_of(seq)].push_back(&open);
  for (std::size_t at = 0; at < kept.records.counterparties.size(); ++at) {
    const Counterparty& one = kept.records.counterparties[at];
    const auto dates = kept.desks[at].statement_dates();
    const auto positions = kept.records.positions.find(one.name);
    const auto oldest = std::ranges::max_element(by_desk[at], {}, &Break::age);
    table.rows.push_back(
        {one.name, fmt::format("{}", fmt::join(one.accounts, ";")),
         dates.empty() ? "" : to_string(dates.begin()->second),
         positions == kept.records.positions.end() ? "" : to_string(positions->second.rbegin()->first),
         std::to_string(kept.desks[at].awaiting().size()), std::to_string(by_desk[at].size()),
         oldest == by_desk[at].end() ? "" : std::to_string((*oldest)->age)});
  }
  return std::move(table).to_table();
}

Table sign_offs_table(const DeskRecords& records) {
  TextTable table{
      {"date", "accounts", "version#", "root", "author", "time", "reason", "open_breaks", "seq#"}};
  for (const SignOff& day : records.sign_offs) {
    table.rows.push_back({to_string(day.date), fmt::format("{}", fmt::join(day.accounts, ";")),
                          std::to_string(day.seq - 1), day.root, day.author, time_text(day.time), day.reason,
                          fmt::format("{}", fmt::join(day.open_breaks, ";")), std::to_string(day.seq)});
  }
  return std::move(table).to_table();
}

Table signed_positions_table(const DeskRecords& records, const Filter& filter) {
  TextTable table{
      {"date", "version#", "account", "symbol", "currency", "quantity=", "cost=", "realized_pnl="}};
  for (const SignOff& day : records.sign_offs) {
    for (const SignOff::Book& book : day.books) {
      if (selects(filter.account, book.account) && selects(filter.symbol, book.symbol))
        table.rows.push_back({to_string(day.date), std::to_string(day.seq - 1), book.account, book.symbol,
                              book.currency, book.quantity, book.cost, book.realized_pnl});
    }
  }
  return std::move(table).to_table();
}

/// The sign-offs that stand when a row is booked and whose day it changes: of each date and set of accounts,
/// the last before it.
std::vector<const SignOff*> restated_by(const RowChange& change, const std::vector<SignOff>& sign_offs) {
  std::map<std::pair<Date, std::vector<std::string>>, const SignOff*> latest;
  for (const SignOff& day : sign_offs) {
    const auto is_in_day = [&](const std::optional<Trade>& trade) {
      return trade && (trade->trade_date <= day.date || trade->time <= day.day_end) &&
             day.has(trade->account);
    };
    if (day.seq < change.row.seq && (is_in_day(change.before) || is_in_day(change.after)))
      latest[{day.date, day.accounts}] = &day;
  }
  std::vector<const SignOff*> days;
  days.reserve(latest.size());
  for (const auto& [name, day] : latest) days.push_back(day);
  return days;
}

Table restatements_table(Reader& reader, const Filter& filter) {
  TextTable table{{"date", "signed_version#", "version#", "time", "author", "action", "id", "account",
                   "symbol", "currency", "signed_quantity=", "quantity=", "signed_cost=", "cost=",
                   "signed_realized_pnl=", "realized_pnl="}};
  const DeskRecords records(reader.stored, reader.version);
  if (records.sign_offs.empty()) return std::move(table).to_table();
  std::map<const SignOff*, std::vector<SignOff::Book>> books_now;
  for (const RowChange& change : rows_since(reader, records.sign_offs.front().seq)) {
    for (const SignOff* day : restated_by(change, records.sign_offs)) {
      if (!books_now.contains(day)) books_now[day] = books_on(reader, *day);
      // By book: as signed, and as it stands.
      std::map<std::array<std::string, 3>, std::array<SignOff::Book, 2>> reached;
      for (const std::size_t when : {0U, 1U}) {
        for (const SignOff::Book& book : when == 0 ? day->books : books_now[day]) {
          const auto is_its = [&](const std::optional<Trade>& trade) {
            return trade && trade->symbol == book.symbol &&
                   (trade->account.empty() || trade->account == book.account);
          };
          if (is_its(change.before) || is_its(change.after))
            reached[{book.account, book.symbol, book.currency}][when] = book;
        }
      }
      const Trade& trade = change.after ? *change.after : change.before.value();
      if (reached.empty()) reached[{trade.account, trade.symbol, trade.currency}];
      for (const auto& [key, books] : reached) {
        if (!selects(filter.account, key[0]) || !selects(filter.symbol, key[1])) continue;
        auto& cells = table.rows.emplace_back(
            std::vector{to_string(day->date), std::to_string(day->seq - 1), std::to_string(change.row.seq),
                        time_text(change.time), change.author, std::string(to_string(change.row.action)),
                        trade.id, key[0], key[1], key[2]});
        for (const auto figure :
             {&SignOff::Book::quantity, &SignOff::Book::cost, &SignOff::Book::realized_pnl}) {
          for (const SignOff::Book& book : books)
            cells.push_back((book.*figure).empty() ? "0" : book.*figure);
        }
      }
    }
  }
  return std::move(table).to_table();
}

Table versions_table(Reader& reader) {
  constexpr auto kWhat = std::to_array<const char*>(
      {"statement", "action", "rules", "counterparties", "sign_off", "positions", "statement"});
  TextTable table{{"first#", "version#", "time", "author", "what"}};
  for_each_commit(reader, 0, [&](const Commit& commit, Seq after) {
    const auto& days = reader.stored.manifest.days;
    const bool is_roll = std::ranges::count(days, commit.version, &Manifest::SealedDay::last) > 0;
    table.rows.push_back(
        {std::to_string(after + 1), std::to_string(commit.version), time_text(commit.time), commit.author,
         !commit.reconciling.empty() ? kWhat.at(static_cast<unsigned char>(commit.reconciling.front()))
         : is_roll                   ? "roll"
                                     : ""});
  });
  return std::move(table).to_table();
}

}  // namespace

void for_each_commit(Reader& reader, Seq since, absl::FunctionRef<void(const Commit&, Seq after)> visit) {
  const auto visit_day = [&](const std::vector<Commit>& commits, Seq after) {
    for (const Commit& commit : commits) {
      if (commit.version > std::max(after, since) && after < reader.version) visit(commit, after);
      after = commit.version;
    }
  };
  const Manifest& manifest = reader.stored.manifest;
  for (std::size_t day = 0; day < manifest.days.size(); ++day) {
    if (manifest.days[day].last > since)
      visit_day(reader.stored.day_files[day]->contents().commits, manifest.days[day].after);
  }
  visit_day(reader.stored.journal->commits, manifest.sealed_version());
}

std::vector<RowChange> rows_since(Reader& reader, Seq since) {
  const Core& core = reader.with_rows_after(since);
  const DailyTable& daily = core.daily();
  const Lineages& lineages = core.ledger().lineages;
  const auto trade_at = [&](Slot slot) {
    return to_trade(daily[slot].seq, daily.view(slot), daily.attributes);
  };
  std::vector<RowChange> changes;
  for_each_commit(reader, since, [&](const Commit& commit, Seq after) {
    for (Seq seq = std::max(after, since) + 1; seq <= std::min(commit.version, reader.version); ++seq) {
      const auto slot = daily.slot_of(seq);
      if (!slot) continue;
      RowChange& change =
          changes.emplace_back(RowChange{trade_at(*slot), {}, {}, commit.time, commit.author});
      if (!is_edit(change.row.action)) change.after = change.row;
      std::optional<Slot> state = lineages.trade_of(*slot);
      for (const auto& edit :
           state == slot ? absl::Span<const Lineages::BoundEdit>() : lineages.edits(*state)) {
        const auto next =
            daily[edit.edit].action == Action::kCancel ? std::nullopt : std::optional(edit.state);
        if (edit.edit == *slot && state) change.before = trade_at(*state);
        if (edit.edit == *slot && next) change.after = trade_at(*next);
        state = next;
      }
    }
  });
  return changes;
}

std::vector<SignOff::Book> books_on(const Reader& reader, const SignOff& day) {
  Reader then(reader.stored.files, reader.stored.folder, {.version = reader.version, .until = day.day_end});
  std::vector<SignOff::Book> books;
  for (const Position& held : then.engine_for("positions", {}).positions({})) {
    if (day.has(held.account) && (held.lots > 0 || held.realized_pnl != Total() || held.quantity != Total()))
      books.push_back({held.account, held.symbol, held.currency, held.quantity.to_string(),
                       held.cost.to_string(), held.realized_pnl.to_string()});
  }
  return books;
}

std::optional<Table> desk_table(Reader& reader, std::string_view name, const Filter& filter) {
  if (name == "breaks") return stored_breaks_table(reader.breaks(), filter);
  if (name == "awaiting") return awaiting_table(reader.kept_breaks()->awaiting(), filter);
  if (name == "position_breaks")
    return position_breaks_table(position_breaks(reader.stored, reader.version, *reader.kept_breaks()),
                                 filter);
  if (name == "resolutions") return resolutions_table(*reader.kept_breaks());
  if (name == "counterparties") return counterparties_table(*reader.kept_breaks());
  if (name == "sign_offs") return sign_offs_table(DeskRecords(reader.stored, reader.version));
  if (name == "signed_positions")
    return signed_positions_table(DeskRecords(reader.stored, reader.version), filter);
  if (name == "restatements") return restatements_table(reader, filter);
  if (name == "versions") return versions_table(reader);
  if (name != "fixes") return std::nullopt;
  const auto kept = reader.kept_breaks();
  std::vector<Break> open = kept->in_table_order();
  std::ranges::move(position_breaks(reader.stored, reader.version, *kept), std::back_inserter(open));
  std::erase_if(open, [&](const Break& found) {
    return !selects(filter.account, found.account) || !selects(filter.symbol, found.symbol);
  });
  return fixes_table(open);
}

}  // namespace deltamatch
