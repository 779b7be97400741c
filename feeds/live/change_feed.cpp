#include "feeds/live/change_feed.hpp"

#include "engine/queries.hpp"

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

}  // namespace

ChangeFeed::ChangeFeed(LiveStore& store, Replicas& replicas) : store_(store), replicas_(replicas) {
  const auto attributes = store.status().attributes;
  store.inspect([&](const Core& core) {
    version_ = core.version();
    for_each_unmatched(core, {}, [&](Seq seq, const Lot& lot) {
      const TradeView row = unmatched_view(lot, core.daily());
      add(seq, row.account, hash_row(seq, row, *attributes));
    });
  });
}

Seq ChangeFeed::read(Seq after, Seq last, PublishedLog::Take take, bool with_breaks) {
  Seq reached = after;
  const auto gap_end = store_.published().read(after, last, [&](const Published& batch) {
    reached = batch.version;
    return take(batch);
  });
  if (!gap_end) return reached;

  std::string bytes;
  replicas_.read({.version = after}, with_breaks, [&](Replicas::Replica& replica) {
    const Stored& stored = replica.reader().stored;
    const std::size_t day = stored.days_before(after);

    bytes = replica.reader().publish_up_to(
        day < stored.manifest.days.size() ? std::min(*gap_end, stored.manifest.days[day].last) : *gap_end,
        with_breaks);
  });
  const Published batch(bytes);
  take(batch);
  return batch.version;
}

void ChangeFeed::hash_changes(Seq& reached, Seq last, TakeSum take) {
  const auto attributes = store_.status().attributes;
  while (reached < last) {
    std::vector<std::string> run;
    Seq end = reached;
    for (std::size_t size = 0; end < last && size < kBytesHashedAtOnce;) {
      end = read(end, last, [&](const Published& batch) {
        return (size += run.emplace_back(batch.bytes).size()) < kBytesHashedAtOnce;
      });
    }
    hash_net_changes(run, *attributes, take);
    reached = end;
  }
}

void ChangeFeed::add(Seq seq, std::string_view account, const RowSum& sum) {
  tree_.add(seq, sum);
  by_account_[absl::string_view(account.data(), account.size())] += sum;
}

void ChangeFeed::catch_up() {
  hash_changes(version_, store_.status().version,
               [&](Seq seq, std::string_view account, const RowSum& sum) { add(seq, account, sum); });
}

std::pair<Seq, RowSum> ChangeFeed::latest_sum(const std::string& account) {
  const std::lock_guard lock(mutex_);
  catch_up();
  const auto found = by_account_.find(account);
  return {version_, account.empty() ? tree_[{}] : found == by_account_.end() ? RowSum() : found->second};
}

HashTree ChangeFeed::tree_at(Seq version) {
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
