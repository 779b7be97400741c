#include "live/table_hashes.hpp"

#include "engine/queries.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kBytesHashedAtOnce = std::size_t{16} << 20;

/// Most lots come and go within moments, and a row's states in between would only be added and taken off
/// again.
template <class Take>
void hash_net_changes(const std::vector<std::string>& run, const std::vector<std::string>& attributes,
                      Take take) {
  struct Changes {
    std::uint32_t left = 0;
    bool begun = false;
  };
  absl::flat_hash_map<Seq, Changes> by_seq;
  for (const std::string& bytes : run) Published(bytes).for_each_seq([&](Seq seq) { ++by_seq[seq].left; });
  for (const std::string& bytes : run) {
    Published(bytes).for_each_change([&](Seq seq, const TradeView* before, const TradeView* after) {
      Changes& changes = by_seq[seq];
      if (!std::exchange(changes.begun, true) && before != nullptr)
        take(seq, before->account, -hash_row(seq, *before, attributes));
      if (--changes.left == 0 && after != nullptr)
        take(seq, after->account, hash_row(seq, *after, attributes));
    });
  }
}

template <class Take>
void hash_break_changes(const Published& batch, Take take) {
  for (const auto& [before, after] : batch.break_changes()) {
    if (before) take(before->seq, before->account, -hash_break(*before));
    if (after) take(after->seq, after->account, hash_break(*after));
  }
}

}  // namespace

TableHashes::TableHashes(LiveWriter& live, ChangeFeed& changes, bool of_breaks)
    : live_(live), changes_(changes), of_breaks_(of_breaks) {
  hash_all_rows();
}

void TableHashes::hash_all_rows() {
  tree_ = {};
  by_account_.clear();
  if (of_breaks_) {
    const auto [open, version] = live_.open_breaks();
    version_ = version;
    for (const Break& found : open) add(found.seq, found.account, hash_break(found));
    return;
  }
  const auto lock = live_.store.hold();
  const Core& core = live_.store.core();
  const std::vector<std::string> attributes = names_in(core.daily().attributes);
  version_ = core.version();
  for_each_unmatched(core, {}, [&](Seq seq, const Lot& lot) {
    std::string packed;
    const TradeView row = unmatched_view(lot, core.daily(), packed);
    add(seq, row.account, hash_row(seq, row, attributes));
  });
}

void TableHashes::hash_changes(Seq& reached, Seq last, TakeSum take) {
  while (of_breaks_ && reached < last) {
    const auto take_all = [&](const Published& batch) {
      hash_break_changes(batch, take);
      reached = batch.version;
      return true;
    };
    changes_.read(reached, last, take_all, true);
  }
  const auto attributes = live_.board.read().attributes;
  while (reached < last) {
    std::vector<std::string> run;
    Seq end = reached;
    for (std::size_t size = 0; end < last && size < kBytesHashedAtOnce;) {
      const auto add_to_run = [&](const Published& batch) {
        return (size += run.emplace_back(batch.bytes).size()) < kBytesHashedAtOnce;
      };
      end = changes_.read(end, last, add_to_run, false);
    }
    hash_net_changes(run, *attributes, take);
    reached = end;
  }
}

void TableHashes::add(Seq seq, std::string_view account, const RowSum& sum) {
  tree_.add(seq, sum);
  by_account_[absl::string_view(account.data(), account.size())] += sum;
}

void TableHashes::catch_up() {
  try {
    hash_changes(version_, live_.board.read().version,
                 [&](Seq seq, std::string_view account, const RowSum& sum) { add(seq, account, sum); });
  } catch (const StoreError&) {
    // A vacuum may take the changes away before they are read, or while they are.
    hash_all_rows();
  }
}

std::pair<Seq, RowSum> TableHashes::latest_sum(const std::string& account) {
  const std::lock_guard lock(mutex_);
  catch_up();
  const auto found = by_account_.find(account);
  return {version_, account.empty() ? tree_[{}] : found == by_account_.end() ? RowSum() : found->second};
}

HashTree TableHashes::tree_at(Seq version) {
  std::unique_lock lock(mutex_);
  catch_up();
  HashTree tree = tree_;
  const Seq latest = version_;
  lock.unlock();
  hash_changes(version, latest,
               [&](Seq seq, std::string_view /*account*/, const RowSum& sum) { tree.add(seq, -sum); });
  return tree;
}

}  // namespace deltamatch
