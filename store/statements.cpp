#include "store/statements.hpp"

#include "reconcile/live_breaks.hpp"

namespace deltamatch {
namespace {

enum class RecordKind : std::uint8_t { kRows, kResolution, kRules };

template <class Codec, class AnyRules>
void rules_layout(Codec& codec, AnyRules& rules) {
  for (auto* tolerance : {&rules.quantity, &rules.price, &rules.fee, &rules.average}) {
    codec.decimal(tolerance->absolute);
    codec.decimal(tolerance->relative);
  }
  codec.decimal(rules.cash);
  codec.count(rules.days);
  codec.count(rules.time);
  codec.count(rules.first_date);
  for (auto* flag : {&rules.by_id, &rules.has_account, &rules.has_currency}) codec.number(*flag);
  for (auto* aliases : {&rules.accounts, &rules.symbols})
    codec.map(*aliases, [&](auto& name) { codec.text(name); });
}

template <class Codec, class AnyResolution>
void resolution_layout(Codec& codec, AnyResolution& resolution) {
  codec.number(resolution.is_pair);
  codec.list(resolution.rows, [&](auto& seq) { codec.number(seq); });
  for (auto* text : {&resolution.reason, &resolution.ours_ids, &resolution.theirs_ids}) codec.text(*text);
}

Encoder start_record(RecordKind kind) {
  Encoder out;
  out.number(kind);
  return out;
}

}  // namespace

Statements::Statements(Stored& stored, Seq version) : theirs(stored.manifest.settings) {
  const Manifest& manifest = stored.manifest;
  const auto play_all = [&](const std::vector<Commit>& commits) {
    for (const Commit& commit : commits) {
      if (!commit.reconciling.empty()) play(commit, version);
      if (commit.version > version) return;
    }
  };
  for (std::size_t day = 0; day < manifest.days.size() && manifest.days[day].after <= version; ++day) {
    if (manifest.days[day].reconciles) play_all(stored.day_files[day]->contents().commits);
    if (manifest.days[day].is_base() && !manifest.oldest_rules.empty())
      play({.new_columns = {}, .positions = {}, .reconciling = manifest.oldest_rules}, version);
  }
  if (manifest.sealed_version() <= version) play_all(stored.journal->commits);
}

void Statements::play(const Commit& commit, Seq last) {
  const Seq version = std::min(commit.version, last);
  Decoder in(commit.reconciling);
  const auto kind = static_cast<RecordKind>(in.next());
  if (kind == RecordKind::kRules && commit.version <= last) rules_layout(in, rules = {});
  if (kind == RecordKind::kResolution && commit.version <= last) {
    resolution_layout(in, resolutions.emplace_back());
    resolutions.back().seq = commit.version;
    resolutions.back().time = commit.time;
  }
  if (kind != RecordKind::kRows) return;
  std::vector<std::string> columns;
  in.list(columns, [&](std::string& name) {
    in.text(name);
    theirs.playback.add_column(name);
  });
  std::vector<SavedRow> rows;
  std::string tails;
  decode_rows(in, rows, tails);
  const Seq first = rows.front().row.seq;
  const auto is_kept = [&](Seq seq) { return seq == 0 || seq >= first || theirs.daily().slot_of(seq); };
  // An edit goes with its trade, if a vacuum has taken that.
  std::erase_if(rows, [&](const SavedRow& saved) {
    return saved.version() > version || !is_kept(saved.row.seq) || !is_kept(saved.trade);
  });
  has_rows = has_rows || !rows.empty();
  theirs.playback.play(rows, version);
}

std::string Statements::record_of(const Rules& rules) {
  Encoder out = start_record(RecordKind::kRules);
  rules_layout(out, rules);
  return std::move(out.bytes);
}

std::string Statements::record_of(const Resolution& resolution) {
  Encoder out = start_record(RecordKind::kResolution);
  resolution_layout(out, resolution);
  return std::move(out.bytes);
}

void Statements::record_batch(Seq before, Commit& commit) const {
  Encoder out = start_record(RecordKind::kRows);
  const NameTable& columns = theirs.daily().attributes;
  out.number(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) out.text(columns[column]);
  RowEncoder rows;
  save_batch(theirs, before, [&](const SavedRow& saved) {
    rows.add(saved);
    if (saved.row.has_date)
      commit.statement_date = std::max<std::int64_t>(commit.statement_date, saved.row.date);
  });
  rows.finish(out);
  commit.version = theirs.daily().version();
  commit.reconciling = std::move(out.bytes);
}

Rules Statements::rules_above(const Horizon& floor) const {
  Rules above = rules;
  above.first_date = std::max(above.first_date, date_from(floor.date + 1));
  return above;
}

absl::flat_hash_set<Seq> Statements::resolved_rows(const Core& ours) const {
  absl::flat_hash_set<Seq> resolved;
  for (const Resolution& resolution : resolutions) {
    const auto is_unchanged = [&](Seq seq) {
      const Core& side = theirs.daily().slot_of(seq) ? theirs : ours;
      const auto slot = side.daily().slot_of(seq);
      return slot && standing_trade(side, *slot).edited_at < resolution.seq;
    };
    if (!std::ranges::all_of(resolution.rows, is_unchanged)) continue;
    resolved.insert(resolution.seq);
    resolved.insert(resolution.rows.begin(), resolution.rows.end());
  }
  return resolved;
}

std::vector<Break> Statements::breaks(const Core& ours) const {
  absl::flat_hash_map<std::string_view, std::optional<std::int64_t>> latest;
  for_each_standing(theirs, [&](Slot state, Seq /*edited_at*/) {
    const Row row = theirs.daily()[state];
    auto& date = latest[statement_account(rules, common_book(rules, theirs.daily().keys[row.key]).account)];
    date = std::max<std::int64_t>(row.date, date.value_or(row.date));
  });
  const absl::flat_hash_set<Seq> resolved = resolved_rows(ours);
  std::vector<Break> due;
  for (Break& found :
       pair_sides(ours, theirs, rules_above(ours.ledger().policy.floor), {.resolved = &resolved}).breaks) {
    const auto date = latest.find(statement_account(rules, found.account));
    if (is_due(found, date == latest.end() ? std::nullopt : date->second)) due.push_back(std::move(found));
  }
  return due;
}

}  // namespace deltamatch
