#include <set>

#include "api/internals.hpp"
#include "engine/rows/option_symbol.hpp"
#include "live/live_writer.hpp"

namespace deltamatch {
namespace {

using OnReject = Booking::OnReject;

/// Of the trades that its rows may be about.
std::int64_t earliest_date(std::span<Rows> runs, const StatementTerms& terms) {
  std::int64_t earliest = std::numeric_limits<std::int64_t>::max();
  for (const Date date : terms.dates) earliest = std::min(earliest, day_number(date));
  if (terms.date) earliest = std::min(earliest, day_number(*terms.date));
  for (Rows& rows : runs) {
    for (const Row& row : block_of(rows).batch.rows()) {
      const bool names_any_date = is_edit(row.action) || (row.extended && unpack(row, {}).whole_row);
      // A resend may have the same time under the next day's date.
      earliest =
          std::min(earliest, names_any_date ? Statements::Wanted().first_date : std::int64_t{row.date} - 1);
    }
  }
  return earliest;
}

void require_own_accounts(std::span<Rows> runs, const Counterparty& counterparty) {
  for (Rows& rows : runs) {
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const Rows::Outline row = rows.outline(at);
      if ((row.account.empty() && row.is_edit) || counterparty.has(row.account)) continue;
      throw BreakDesk::Refused("unknown_counterparty",
                               printable(rows.source()) + ':' + std::to_string(row.line) + ": the account " +
                                   in_quotes(row.account) + " is not among those of " +
                                   in_quotes(counterparty.name) +
                                   ": add it, or an alias in its rules, or give --account");
    }
  }
}

std::optional<Counterparty> sender_of(std::span<Rows> runs, const StatementTerms& terms,
                                      const DeskRecords& records) {
  const Counterparty* named = records.counterparty(terms.counterparty);
  if (named == nullptr && !terms.counterparty.empty()) throw unknown_counterparty(terms.counterparty);
  if (named == nullptr && terms.date)
    throw BreakDesk::Refused("unknown_counterparty",
                             "a statement's date is its counterparty's: name that too");
  if (named == nullptr) return std::nullopt;
  require_own_accounts(runs, *named);
  return *named;
}

/// The rows that make what they gave before for a statement's dates into that statement.
class Replacement {
 public:
  Replacement(const Core& theirs, std::span<Rows> runs, const StatementTerms& terms,
              const Counterparty* counterparty)
      : theirs_(theirs) {
    std::set<Date> dates(terms.dates.begin(), terms.dates.end());
    std::set<std::string, std::less<>> accounts(terms.accounts.begin(), terms.accounts.end());
    if (terms.date) dates.insert(*terms.date);
    std::vector<Trade> stated;
    for (Rows& run : runs) std::ranges::move(run.trades(), std::back_inserter(stated));
    for (const Trade& row : stated) {
      if (!is_edit(row.action)) dates.insert(row.trade_date.value_or(Date()));
      accounts.insert(row.account);
    }
    for_each_trade(theirs, [&](Slot trade) {
      const auto [state, cancelled] = theirs.ledger().lineages.standing(trade);
      const TradeView held = theirs.daily().view(state);
      if (!dates.contains(held.trade_date.value_or(Date())) ||
          !(counterparty != nullptr ? counterparty->has(held.account) : accounts.contains(held.account)))
        return;
      by_name_.emplace(name_of(held), trade);
      if (!cancelled) unclaimed_.emplace(content_of(held), trade);
    });
    // Rows that have kept their ids choose first.
    std::erase_if(stated, [&](Trade& row) { return take_by_name(row); });
    std::erase_if(stated, [&](const Trade& row) { return take_by_content(row); });
    for (const auto& [content, trade] : unclaimed_) {
      const TradeView held = theirs.daily().view(theirs.ledger().lineages.standing(trade).state);
      rows.push_back(
          cancel_of(held.id, {held.account, held.symbol, ""}, held.trade_date.value_or(Date()), {}));
    }
    std::ranges::sort(rows, {}, [](const Trade& row) {
      return std::tie(row.action, row.trade_date, row.account, row.symbol, row.id, row.ref);
    });
    std::ranges::move(stated, std::back_inserter(rows));
  }

  std::vector<Trade> rows;
  std::size_t unchanged = 0;

 private:
  static std::string name_of(const TradeView& row) {
    return std::string(row.id)
        .append(1, '\0')
        .append(row.account)
        .append(1, '\0')
        .append(row.symbol)
        .append(to_string(row.trade_date.value_or(Date())));
  }

  /// All that a reconciliation looks at, but the id.
  static std::string content_of(const TradeView& row) {
    TradeView bare = row;
    bare.id = bare.ref = bare.attributes = {};
    Trade plain = to_trade(0, bare, {});
    if (plain.multiplier == Decimal(1) || OptionSymbol::parse(plain.symbol)) plain.multiplier.reset();
    std::string text;
    for (const std::string& cell : fix_cells(plain)) text.append(cell).append(1, '\0');
    return text;
  }

  void claim(Slot trade) {
    auto [entry, end] = unclaimed_.equal_range(
        content_of(theirs_.daily().view(theirs_.ledger().lineages.standing(trade).state)));
    while (entry != end && entry->second != trade) ++entry;
    if (entry != end) unclaimed_.erase(entry);
  }

  bool take_by_name(Trade& row) {
    const auto held = is_edit(row.action) ? by_name_.end() : by_name_.find(name_of(borrow(row)));
    if (held == by_name_.end()) return false;
    const auto [state, cancelled] = theirs_.ledger().lineages.standing(held->second);
    if (theirs_.daily()[state].action != row.action) return false;
    claim(held->second);
    if (!cancelled && content_of(theirs_.daily().view(state)) == content_of(borrow(row)))
      return ++unchanged, true;
    row.whole_row = true;
    if (!cancelled) row.action = Action::kAmend;
    rows.push_back(std::move(row));
    return true;
  }

  bool take_by_content(const Trade& row) {
    const auto held = is_edit(row.action) ? unclaimed_.end() : unclaimed_.find(content_of(borrow(row)));
    if (held == unclaimed_.end()) return false;
    unclaimed_.erase(held);
    ++unchanged;
    return true;
  }

  const Core& theirs_;
  std::map<std::string, Slot> by_name_;
  std::multimap<std::string, Slot> unclaimed_;
};

bool prepare_replacement(Core& theirs, Booking& statement, const StatementTerms& terms,
                         const Counterparty* counterparty) {
  Receipt& receipt = statement.receipt = {theirs.version(), 0, 0, {}, {}};
  for (Rows& rows : statement.rows) std::ranges::move(rows.rejects(), std::back_inserter(receipt.rejects));
  if (!receipt.rejects.empty()) return false;
  const Replacement replacement(theirs, statement.rows, terms, counterparty);
  receipt =
      theirs.prepare(replacement.rows, true, statement.rows.empty() ? "" : statement.rows.front().source());
  receipt.duplicates += replacement.unchanged;
  if (receipt.rejects.empty()) return true;
  theirs.discard();
  receipt = {theirs.version(), 0, 0, std::move(receipt.rejects), {}};
  return false;
}

/// A stated date is never taken back, so a mistyped year must not become one.
bool is_to_come(Date date, LiveWriter& live) {
  return date > time_from(live.store.now()) + std::chrono::days(1);
}

void book(LiveWriter& live, Booking& statement, const StatementTerms& terms,
          const Counterparty* counterparty) {
  Statements& statements = live.reconciler.statements_from(earliest_date(statement.rows, terms));
  Core& theirs = statements.theirs;
  const Seq before = live.store.core().version();
  theirs.playback.play({}, before);
  const bool is_prepared = terms.replaces ? prepare_replacement(theirs, statement, terms, counterparty)
                                          : prepare_booking(theirs, statement);
  Receipt& receipt = statement.receipt;
  Commit commit;
  commit.rejects = receipt.late_rejects;
  if (statement.on_reject == OnReject::kKeep)
    commit.rejects.insert(commit.rejects.end(), receipt.rejects.begin(), receipt.rejects.end());
  const auto& dates = live.reconciler.records().stated_dates;
  const auto known = dates.find(terms.counterparty);
  std::optional<Date> date = terms.date;
  for (const Date own : terms.dates) date = is_to_come(own, live) ? date : std::max(date, std::optional(own));
  if (date && is_to_come(*date, live)) date.reset();
  const bool has_new_date =
      is_prepared && counterparty != nullptr && date && (known == dates.end() || known->second < *date);
  if (is_prepared) {
    statements.record_batch(
        before, commit,
        has_new_date ? std::optional(std::pair(terms.counterparty, date.value_or(Date()))) : std::nullopt);
    theirs.apply();
  }
  live.store.next_author = statement.author;
  if (receipt.accepted == 0 && !has_new_date) {
    live.store.core().prepare(std::span<const Trade>(), false, "");
    return live.store.record(statement.position, std::move(commit.rejects));
  }
  live.store.record_other(std::move(commit), statement.position);
  receipt.version = live.store.core().version();
  const Commit& recorded = live.store.commits().back();
  live.stage(recorded.time, live.reconciler.after_record(recorded, &theirs));
}

}  // namespace

void BreakDesk::check(std::span<Rows> statement, const StatementTerms& terms) const {
  const auto lock = writer_.store.hold();
  sender_of(statement, terms, writer_.reconciler.records());
}

void BreakDesk::book_statement(Booking& statement, const StatementTerms& terms) {
  std::exception_ptr refusal;
  writer_.write([&] {
    if (statement.time) writer_.store.advance_time(*statement.time);
    std::optional<Counterparty> counterparty;
    try {
      counterparty = sender_of(statement.rows, terms, writer_.reconciler.records());
      if (terms.date && !terms.replaces && is_to_come(*terms.date, writer_))
        throw Refused("not_ready", "the statement's date, " + to_string(*terms.date) + ", has not begun");
    } catch (const Refused&) {
      refusal = std::current_exception();
      return;
    }
    book(writer_, statement, terms, counterparty ? &*counterparty : nullptr);
  });
  if (refusal) std::rethrow_exception(refusal);
}

}  // namespace deltamatch
