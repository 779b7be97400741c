#include "store/unbookable.hpp"

#include <numeric>

namespace deltamatch {
namespace {

UnbookableRows::Rejected rejected(const SavedRow& saved, const char* reason) {
  const TradeView row = unpack(saved.row, saved.key);
  const bool by_ref = row.id.empty();
  return {saved.version(),
          {std::string(saved.source), saved.row.line, by_ref ? "ref" : "id",
           std::string(by_ref ? row.ref : row.id), reason, "", saved.row.seq}};
}

}  // namespace

void UnbookableRows::find(JournalReader& journal, Seq sealed_version,
                          absl::FunctionRef<bool(Seq)> can_match) {
  for (Seq good = sealed_version; good < journal.version && !can_match(journal.version);) {
    Seq bad = journal.version;
    while (bad - good > 1) {
      const Seq middle = std::midpoint(good, bad);
      (can_match(middle) ? good : bad) = middle;
    }
    reject_at(journal, bad);
  }
}

/// The last row to take effect there is blamed first: it is an edit that waited, if there is one.
void UnbookableRows::reject_at(JournalReader& journal, Seq version) {
  std::optional<Rejected> blamed;
  std::vector<Rejected> its_edits;
  journal.read(
      journal.offset_after(version - 1), journal.version, [&](const Commit&, std::span<const SavedRow> rows) {
        for (const SavedRow& saved : rows) {
          if (rows_.contains(saved.row.seq)) continue;
          if (saved.version() == version) {
            blamed =
                rejected(saved, "was accepted, but would take a price or an amount in its book to 10^20");
          } else if (blamed && saved.trade == blamed->reject.seq) {
            its_edits.push_back(rejected(saved, "edits a trade that is rejected"));
          }
        }
      });
  if (!blamed) Decoder::refuse();
  its_edits.push_back(std::move(*blamed));
  for (Rejected& one : its_edits) rows_.emplace(one.reject.seq, std::move(one));
}

void UnbookableRows::leave_out(const Commit& commit, std::span<const SavedRow> rows, TakeBatch take) const {
  if (rows_.empty()) return take(commit, rows);
  Commit mended = commit;
  std::vector<SavedRow> kept;
  for (SavedRow saved : rows) {
    if (const auto found = rows_.find(saved.row.seq);
        found != rows_.end() && found->second.version == saved.version()) {
      mended.rejects.push_back(found->second.reject);
      // An edit that waited is in the versions before this one, so it stays, as one that could not apply.
      if (saved.since <= saved.row.seq) continue;
      saved.trade = 0;
    }
    kept.push_back(saved);
  }
  take(mended, kept);
}

}  // namespace deltamatch
