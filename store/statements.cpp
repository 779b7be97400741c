#include "store/statements.hpp"

#include "engine/history/saving.hpp"
#include "store/format/desk_layouts.hpp"
#include "store/format/row_codec.hpp"

namespace deltamatch {
namespace {

struct StatementRows {
  /// It has none if the commit is of something else.
  explicit StatementRows(const Commit& commit) {
    Decoder in(commit.reconciling);
    const auto kind = static_cast<RecordKind>(in.next());
    if (kind == RecordKind::kDatedRows) {
      in.take(in.next());
      in.next();
    } else if (kind != RecordKind::kRows) {
      return;
    }
    texts_layout(in, columns);
    decode_rows(in, rows, tails);
  }

  std::vector<std::string> columns;
  std::vector<SavedRow> rows;
  std::string tails;
};

}  // namespace

Statements::Statements(Stored& stored, Seq version, const Wanted& wanted)
    : theirs(stored.manifest.settings), first_date(wanted.first_date) {
  // An amendment may bring a trade to a date or a symbol that is wanted.
  if (wanted.symbol || wanted.first_date != Wanted().first_date) {
    for_each_reconciling(stored, version, [&](const Commit& commit) {
      const StatementRows batch(commit);
      for (const SavedRow& saved : batch.rows) {
        if (saved.trade != 0 && saved.row.action == Action::kAmend) amended_.insert(saved.trade);
      }
    });
  }
  for_each_reconciling(stored, version, [&](const Commit& commit) {
    const bool may_have_edits = wanted.commits_with_edits == nullptr ||
                                std::ranges::binary_search(*wanted.commits_with_edits, commit.version);
    if (may_have_edits || (commit.version > wanted.after && commit.version <= wanted.last))
      play(commit, version, wanted);
  });
  theirs.policy().floor = stored.manifest.floor;
}

std::vector<Seq> Statements::commits_with_edits(Stored& stored, Seq version) {
  std::vector<Seq> versions;
  for_each_reconciling(stored, version, [&](const Commit& commit) {
    if (std::ranges::any_of(StatementRows(commit).rows,
                            [](const SavedRow& saved) { return is_edit(saved.row.action); }))
      versions.push_back(commit.version);
  });
  return versions;
}

void Statements::play(const Commit& commit, Seq last, const Wanted& wanted) {
  const Seq version = std::min(commit.version, last);
  StatementRows batch(commit);
  if (batch.rows.empty()) return;
  for (const std::string& name : batch.columns) theirs.playback.add_column(name);
  absl::flat_hash_set<Seq> kept;
  const auto is_kept = [&](Seq seq) { return seq == 0 || kept.contains(seq) || theirs.daily().slot_of(seq); };
  const bool has_edits =
      std::ranges::any_of(batch.rows, [](const SavedRow& saved) { return is_edit(saved.row.action); });
  // An edit goes with its trade, if that is not wanted or a vacuum has taken it.
  std::erase_if(batch.rows, [&](const SavedRow& saved) {
    const Row& row = saved.row;
    const bool keeps =
        saved.version() <= version &&
        (is_edit(row.action)
             ? is_kept(saved.trade) && (saved.since <= row.seq || is_kept(row.seq))
             : row.seq > wanted.after && row.seq <= wanted.last &&
                   (amended_.contains(row.seq) ||
                    (row.date >= wanted.first_date && (!wanted.symbol || wanted.symbol(saved.key.symbol)))));
    if (keeps && has_edits) kept.insert(row.seq);
    return !keeps;
  });
  theirs.playback.play(batch.rows, version);
}

void Statements::record_batch(Seq before, Commit& commit,
                              const std::optional<std::pair<std::string, Date>>& stated) const {
  Encoder out;
  out.number(stated ? RecordKind::kDatedRows : RecordKind::kRows);
  if (stated) {
    out.text(stated->first);
    out.count(stated->second);
  }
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

}  // namespace deltamatch
