#include <fmt/format.h>

#include <ranges>

#include "api/desk_tables.hpp"
#include "engine/explain.hpp"
#include "engine/queries.hpp"
#include "live/hash_tree.hpp"
#include "live/live_writer.hpp"
#include "reconcile/break_text.hpp"
#include "store/position_breaks.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

using Kind = DeskOrder::Kind;
using Refused = BreakDesk::Refused;

/// What an order comes to. Working it out changes nothing, so it may be refused.
struct Plan {
  std::string record;
  /// For our side, in the same version.
  std::vector<Trade> rows{};
};

std::string settings_record(const DeskOrder& order) {
  return order.kind == Kind::kSetRules ? DeskRecords::record_of(order.rules)
                                       : DeskRecords::record_of(order.counterparties);
}

bool changes_settings(const DeskOrder& order, const DeskRecords& records) {
  return settings_record(order) !=
         settings_record(
             {.kind = order.kind, .rules = records.rules, .counterparties = records.counterparties});
}

class Planner {
 public:
  Planner(LiveWriter& live, const DeskOrder& order)
      : live_(live), order_(order), records_(live.reconciler.records()), kept_(live.reconciler.kept.get()) {}

  /// Its record is empty if there is nothing to do.
  Plan plan(const std::optional<std::vector<Break>>& seen) {
    switch (order_.kind) {
      case Kind::kPair:
        return {DeskRecords::record_of(act_on_breaks(Act::Kind::kPair, seen))};
      case Kind::kWriteOff:
        return {DeskRecords::record_of(act_on_breaks(Act::Kind::kWriteOff, seen))};
      case Kind::kNote:
        return {DeskRecords::record_of(act_on_breaks(Act::Kind::kNote, seen))};
      case Kind::kAssign:
        return {DeskRecords::record_of(act_on_breaks(Act::Kind::kAssign, seen))};
      case Kind::kAccept:
        return accept(act_on_breaks(Act::Kind::kAccept, seen));
      case Kind::kUndo:
        return undo();
      case Kind::kSignOff:
        return {DeskRecords::record_of(sign_off())};
      case Kind::kPositions:
        counterparty();
        return {DeskRecords::record_of(PositionStatement{order_.counterparty, order_.date, order_.day_start,
                                                         order_.day_end, order_.positions})};
      case Kind::kSetRules:
      case Kind::kSetCounterparties:
        break;
    }
    return {changes_settings(order_, records_) ? settings_record(order_) : ""};
  }

 private:
  const Counterparty* counterparty() {
    const Counterparty* named = records_.counterparty(order_.counterparty);
    if (named == nullptr && !order_.counterparty.empty()) throw unknown_counterparty(order_.counterparty);
    return named;
  }

  Act act_on_breaks(Act::Kind kind, const std::optional<std::vector<Break>>& seen) {
    Act act;
    act.kind = kind;
    act.text = legible(order_.text);
    std::set<std::size_t> desks;
    std::set<std::string> symbols;
    for (const Seq seq : std::set(order_.breaks.begin(), order_.breaks.end())) {
      if (kept_ == nullptr || !kept_->open().contains(seq))
        throw Refused("not_open", fmt::format("no open break has the seq {}", seq));
      const Break& found = kept_->open().at(seq);
      if (seen && std::ranges::none_of(*seen, [&](const Break& then) {
            return then.seq == seq && cells_of(then) == cells_of(found);
          }))
        throw Refused("not_open",
                      fmt::format("the break with the seq {} has changed since that version", seq));
      for (const auto& [leg, ids] :
           {std::pair(&found.ours, &act.ours_ids), {&found.theirs, &act.theirs_ids}}) {
        act.rows.insert(act.rows.end(), leg->rows.begin(), leg->rows.end());
        ids->append(ids->empty() || leg->ids.empty() ? "" : ";").append(joined_ids(leg->ids));
      }
      desks.insert(kept_->desk_of(seq));
      symbols.insert(found.symbol);
    }
    act.symbols.assign(symbols.begin(), symbols.end());
    if (act.rows.empty()) throw Refused("not_open", "no break is named");
    if (kind == Act::Kind::kPair && (act.ours_ids.empty() || act.theirs_ids.empty()))
      throw Refused("not_open", "a pair needs rows of both sides");
    if (act.resolves() && desks.size() > 1)
      throw Refused("not_open",
                    "these breaks are against different counterparties: take each one's by itself");
    return act;
  }

  Plan accept(Act act) {
    std::vector<Trade> rows;
    std::set<std::array<std::string, kFixColumns.size()>> taken;
    for (const Seq seq : std::set(order_.breaks.begin(), order_.breaks.end())) {
      if (const Seq resolution = kept_->desks[kept_->desk_of(seq)].resolution_of_partner(seq);
          resolution != 0)
        throw Refused("no_fix",
                      fmt::format("the break with the seq {} agrees with a row that action {} closed: "
                                  "undo that, and the two will pair",
                                  seq, resolution));
      const std::vector<Trade> fixes = kept_->rows_to_accept(seq);
      if (fixes.empty())
        throw Refused("no_fix", fmt::format("the break with the seq {} is of several rows or accounts of "
                                            "ours, so it is not plain what to change: send the edits",
                                            seq));
      for (Trade fix : fixes) {
        if (!taken.insert(fix_cells(fix)).second) continue;
        // An id of its own names the break, and keeps the row from being taken for one that was undone.
        const std::string name =
            fmt::format("break-{}-v{}", seq, live_.store.core().version() + rows.size() + 1);
        if (is_edit(fix.action) || fix.id.empty() || is_known(fix.id)) fix.id = name;
        act.booked.push_back(fix.action == Action::kCancel ? fix.ref : fix.id);
        rows.push_back(fix);
      }
    }
    return {DeskRecords::record_of(std::move(act)), std::move(rows)};
  }

  bool is_known(const std::string& id) { return !lineages_of(live_.store.core(), id).empty(); }

  Plan undo() {
    const Act* done = order_.breaks.size() == 1 ? records_.act(order_.breaks.front()) : nullptr;
    if (done == nullptr || done->is_undone || done->kind == Act::Kind::kUndo)
      throw Refused("not_undoable", "name one action that stands, by its seq in the table `resolutions`");
    Act act = *done;
    act.kind = Act::Kind::kUndo;
    act.text = legible(order_.text);
    act.undoes = done->seq;
    act.booked.clear();
    Plan plan{DeskRecords::record_of(std::move(act))};
    for (Seq seq = done->seq; const std::string& name : done->booked | std::views::reverse)
      plan.rows.push_back(reversal_of(seq--, name, plan.rows.size()));
    return plan;
  }

  /// The row that takes back one that an accept booked.
  Trade reversal_of(Seq seq, const std::string& name, std::size_t before) {
    Core& core = live_.store.core();
    core.playback.recall_name(name);
    const DailyTable& daily = core.daily();
    const auto slot = daily.slot_of(seq);
    if (!slot) throw Refused("not_undoable", "the rows that it booked have been vacuumed");
    const Slot trade = core.ledger().lineages.trade_of(*slot);
    const auto edits = core.ledger().lineages.edits(trade);
    if ((edits.empty() ? trade : edits.back().edit) != *slot)
      throw Refused("not_undoable", "the trade " + in_quotes(daily[trade].id()) +
                                        " has been edited since: send the edit that you want");
    const Slot state = edits.size() < 2 ? trade : edits[edits.size() - 2].state;
    Trade row = to_trade(0, daily.view(state), daily.attributes);
    const std::string own_id = fmt::format("undo-{}-v{}", order_.breaks.front(), core.version() + before + 1);
    if (edits.empty()) {
      row = cancel_of(row.id, {row.account, row.symbol, ""}, row.trade_date.value_or(Date()), {});
      row.id = own_id;
    } else if (daily[*slot].action == Action::kAmend) {
      row.action = Action::kAmend;
      row.ref = daily[*slot].id();
      row.id = own_id;
    }
    row.whole_row = !edits.empty();
    return row;
  }

  SignOff sign_off() {
    SignOff day;
    if (order_.day_start > time_from(live_.store.now()) + std::chrono::days(1))
      throw Refused("not_ready", to_string(order_.date) + " has not begun");
    day.date = order_.date;
    day.day_end = order_.day_end;
    day.accounts = order_.accounts;
    if (const Counterparty* named = counterparty(); named != nullptr && day.accounts.empty())
      day.accounts = named->accounts;
    day.reason = legible(order_.text);
    day.author = legible(order_.author.empty() ? live_.store.usual_author() : order_.author);
    day.time = live_.store.now();
    day.seq = live_.store.core().version() + 1;
    live_.store.sync();
    Reader reader(file_system(nullptr), live_.folder, {});
    const auto kept = reader.kept_breaks();
    const auto is_of_day = [&](const Break& found) {
      return found.trade_date <= day.date && day.has(found.account);
    };
    std::size_t unnoted = 0;
    for (const auto& [seq, found] : kept->open()) {
      if (is_of_day(found)) day.open_breaks.push_back(seq);
      unnoted += static_cast<std::size_t>(is_of_day(found) && found.note.empty());
    }
    const auto awaited = std::ranges::count_if(kept->awaiting(), is_of_day);
    const auto positions =
        std::ranges::count_if(position_breaks(reader.stored, reader.version, *kept, day.date), is_of_day);
    if (day.reason.empty() && (awaited > 0 || unnoted > 0 || positions > 0)) {
      throw Refused("not_ready",
                    fmt::format("{} is not ready (rows that await a statement: {}; breaks with no note: {}; "
                                "position breaks: {}): settle those, or give a reason",
                                to_string(day.date), awaited, unnoted, positions));
    }
    day.books = books_on(reader, day);
    for (const std::string& account : day.reason.empty() ? order_.accounts : std::vector<std::string>()) {
      if (std::ranges::none_of(day.books,
                               [&](const SignOff::Book& book) { return selects(account, book.account); }))
        throw Refused("not_ready", "the account " + in_quotes(account) +
                                       " has nothing to sign: check its name, or give a reason");
    }
    const Core& core = live_.store.core();
    const std::vector<std::string> attributes = names_in(core.daily().attributes);
    RowSum root;
    for_each_unmatched(core, {}, [&](Seq seq, const Lot& lot) {
      std::string packed;
      root += hash_row(seq, unmatched_view(lot, core.daily(), packed), attributes);
    });
    day.root = root.hex();
    return day;
  }

  LiveWriter& live_;
  const DeskOrder& order_;
  DeskRecords& records_;
  KeptBreaks* kept_;
};

void book_rows(LiveWriter& live, const DeskOrder& order, Plan plan) {
  Core& core = live.store.core();
  const Receipt receipt = core.prepare(plan.rows, true, order.kind == Kind::kAccept ? "accept" : "undo");
  const Staged& staged = core.ledger().staged();
  const auto is_bound = [&](Slot edit) {
    return std::ranges::count(staged.bindings, edit, &Binding::edit) > 0;
  };
  if (receipt.accepted != plan.rows.size() || !std::ranges::all_of(staged.edits, is_bound)) {
    core.discard();
    throw Refused(
        order.kind == Kind::kAccept ? "no_fix" : "not_undoable",
        "its rows cannot be booked: " + (receipt.rejects.empty() ? "one changes nothing, or finds no trade"
                                                                 : describe(receipt.rejects.front())));
  }
  live.store.next_author = order.author;
  live.store.record(order.position, {}, std::move(plan.record));
  core.match();
  const Commit& recorded = live.store.commits().back();
  const std::string journalled(live.store.last_rows_journalled());
  live.stage(recorded.time, live.reconciler.after_record(recorded, &core), journalled);
}

}  // namespace

BreakDesk::Refused unknown_counterparty(const std::string& name) {
  return {"unknown_counterparty",
          "the store has no counterparty " + in_quotes(name) + ": give it a [[counterparty]] in --config"};
}

Seq BreakDesk::carry_out(const DeskOrder& order) {
  LiveWriter& live = writer_;
  std::optional<std::vector<Break>> seen;
  if (order.seen_at) {
    auto [open, version] = live.open_breaks();
    seen = version == order.seen_at
               ? std::move(open)
               : Reader(file_system(nullptr), live.folder, {.version = order.seen_at}).breaks();
  }
  Seq version = 0;
  std::exception_ptr refusal;
  live.write([&] {
    if (order.time) live.store.advance_time(*order.time);
    try {
      Plan plan = Planner(live, order).plan(seen);
      if (!plan.rows.empty()) {
        book_rows(live, order, std::move(plan));
      } else if (!plan.record.empty()) {
        Commit commit;
        commit.reconciling = std::move(plan.record);
        live.store.next_author = order.author;
        live.store.record_other(std::move(commit), order.position);
        const Commit& recorded = live.store.commits().back();
        live.stage(recorded.time, live.reconciler.after_record(recorded, nullptr));
      }
    } catch (const Refused&) {
      refusal = std::current_exception();
    } catch (const Forgotten& error) {
      refusal = std::make_exception_ptr(Refused("not_ready", error.what()));
    } catch (const InputError& error) {
      refusal = std::make_exception_ptr(Refused("not_ready", error.what()));
    }
    version = live.store.core().version();
  });
  if (refusal) std::rethrow_exception(refusal);
  return version;
}

bool BreakDesk::differs_from(const DeskOrder& settings) const {
  const auto lock = writer_.store.hold();
  return changes_settings(settings, writer_.reconciler.records());
}

Rules::Aliases BreakDesk::account_aliases() const {
  const auto lock = writer_.store.hold();
  const DeskRecords& records = writer_.reconciler.records();
  Rules::Aliases aliases = records.rules.accounts;
  for (const Counterparty& one : records.counterparties)
    aliases.insert(one.rules.accounts.begin(), one.rules.accounts.end());
  return aliases;
}

}  // namespace deltamatch
