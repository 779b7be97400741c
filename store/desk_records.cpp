#include "store/desk_records.hpp"

#include "store/format/desk_layouts.hpp"

namespace deltamatch {
namespace {

template <class Codec>
void act_layout(Codec& codec, Act& act) {
  codec.number(act.kind);
  codec.list(act.rows, [&](auto& seq) { codec.number(seq); });
  for (auto* text : {&act.text, &act.ours_ids, &act.theirs_ids}) codec.text(*text);
  if constexpr (std::is_same_v<Codec, Decoder>) {
    if (act.kind > Act::Kind::kUndo) Decoder::refuse();
    // Format 1 ends here.
    if (codec.done()) return;
  }
  texts_layout(codec, act.symbols);
  texts_layout(codec, act.booked);
  codec.number(act.undoes);
}

template <class Codec>
void sign_off_layout(Codec& codec, SignOff& day) {
  codec.count(day.date);
  codec.count(day.day_end);
  texts_layout(codec, day.accounts);
  for (auto* text : {&day.root, &day.reason, &day.author}) codec.text(*text);
  codec.number(day.seq);
  codec.number(day.time);
  codec.list(day.open_breaks, [&](auto& seq) { codec.number(seq); });
  codec.list(day.books, [&](SignOff::Book& book) {
    for (auto* text :
         {&book.account, &book.symbol, &book.currency, &book.quantity, &book.cost, &book.realized_pnl})
      codec.text(*text);
  });
}

template <class Codec>
void position_statement_layout(Codec& codec, PositionStatement& statement) {
  codec.text(statement.counterparty);
  codec.count(statement.date);
  codec.count(statement.day_start);
  codec.count(statement.day_end);
  positions_layout(codec, statement.positions);
}

template <class Value>
std::string record_as(RecordKind kind, void (*layout)(Encoder&, Value&), Value& value) {
  Encoder out;
  out.number(kind);
  layout(out, value);
  return std::move(out.bytes);
}

}  // namespace

void for_each_reconciling(Stored& stored, Seq version, absl::FunctionRef<void(const Commit&)> visit) {
  const Manifest& manifest = stored.manifest;
  const auto visit_all = [&](const std::vector<Commit>& commits) {
    for (const Commit& commit : commits) {
      if (!commit.reconciling.empty()) visit(commit);
      if (commit.version > version) return;
    }
  };
  for (std::size_t day = 0; day < manifest.days.size() && manifest.days[day].after <= version; ++day) {
    if (manifest.days[day].reconciles) visit_all(stored.day_files[day]->contents().commits);
    if (manifest.days[day].is_base() && !manifest.oldest_rules.empty())
      visit({.new_columns = {}, .positions = {}, .reconciling = manifest.oldest_rules});
  }
  if (manifest.sealed_version() <= version) visit_all(stored.journal->commits);
}

DeskRecords::DeskRecords(Stored& stored, Seq version) {
  for_each_reconciling(stored, version, [&](const Commit& commit) {
    const auto kind = static_cast<RecordKind>(commit.reconciling.front());
    has_statements = has_statements || kind == RecordKind::kRows || kind == RecordKind::kDatedRows;
    if (commit.version <= version) play(commit);
  });
}

std::string DeskRecords::record_of(Rules rules) {
  return record_as(RecordKind::kRules, rules_layout<Encoder>, rules);
}
std::string DeskRecords::record_of(std::vector<Counterparty> counterparties) {
  return record_as(RecordKind::kCounterparties, counterparties_layout<Encoder>, counterparties);
}
std::string DeskRecords::record_of(Act act) {
  return record_as(RecordKind::kAct, act_layout<Encoder>, act);
}
std::string DeskRecords::record_of(SignOff sign_off) {
  return record_as(RecordKind::kSignOff, sign_off_layout<Encoder>, sign_off);
}
std::string DeskRecords::record_of(PositionStatement statement) {
  return record_as(RecordKind::kPositions, position_statement_layout<Encoder>, statement);
}

std::string DeskRecords::lasting_record() const {
  std::vector<std::string> records{record_of(rules), record_of(counterparties)};
  for (const SignOff& day : sign_offs) records.push_back(record_of(day));
  return record_as(RecordKind::kSeveral, texts_layout<Encoder, std::vector<std::string>>, records);
}

void DeskRecords::play(const Commit& commit) {
  play(commit.reconciling, commit);
}

void DeskRecords::play(std::string_view record, const Commit& commit) {
  Decoder in(record);
  switch (static_cast<RecordKind>(in.next())) {
    case RecordKind::kDatedRows: {
      std::string name;
      Date date;
      in.text(name);
      in.count(date);
      stated_dates[name] = std::max(stated_dates.try_emplace(name, date).first->second, date);
      [[fallthrough]];
    }
    case RecordKind::kRows:
      has_statements = true;
      return;
    case RecordKind::kRules:
      return rules_layout(in, rules = {});
    case RecordKind::kCounterparties:
      counterparties.clear();
      return counterparties_layout(in, counterparties);
    case RecordKind::kAct: {
      Act done;
      act_layout(in, done);
      std::tie(done.seq, done.time, done.author) = std::tie(commit.version, commit.time, commit.author);
      if (Act* undone = act(done.undoes)) undone->is_undone = true;
      return acts.push_back(std::move(done));
    }
    case RecordKind::kSignOff: {
      SignOff day;
      sign_off_layout(in, day);
      // A day past retention may still have its file, as well as its place in the lasting record.
      const auto place = std::ranges::lower_bound(sign_offs, day.seq, {}, &SignOff::seq);
      if (place == sign_offs.end() || place->seq != day.seq) sign_offs.insert(place, std::move(day));
      return;
    }
    case RecordKind::kPositions: {
      PositionStatement statement;
      position_statement_layout(in, statement);
      statement.seq = commit.version;
      PositionStatement& kept = positions[statement.counterparty][statement.date];
      kept = std::move(statement);
      return;
    }
    case RecordKind::kSeveral: {
      std::vector<std::string> records;
      texts_layout(in, records);
      for (const std::string& one : records) play(one, commit);
      return;
    }
  }
  throw StoreError("the store has a record of its reconciliation that only a later release knows");
}

const Counterparty* DeskRecords::counterparty(std::string_view name) const {
  const auto found = std::ranges::find(counterparties, name, &Counterparty::name);
  return found == counterparties.end() ? nullptr : &*found;
}

Act* DeskRecords::act(Seq seq) {
  const auto found = std::ranges::lower_bound(acts, seq, {}, &Act::seq);
  return found == acts.end() || found->seq != seq ? nullptr : &*found;
}

}  // namespace deltamatch
