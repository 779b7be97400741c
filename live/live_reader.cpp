#include "deltamatch/live_reader.hpp"

#include "live/change_text.hpp"
#include "live/table_hashes.hpp"
#include "tables/break_tables.hpp"
#include "tables/engine_tables.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

using Node = HashTree::Node;

TreeNode summary_of(std::string name, const RowSum& sum) {
  return {std::move(name), sum.hex(), sum.count};
}

void show_matches(Reader& reader, const TableQuery& query, const std::function<void(const TableAt&)>& take) {
  const std::set<Date>& dates = query.trade_dates.value();
  Ranges::Range range{INT64_MIN, INT64_MAX};
  if (!dates.empty()) range = {day_number(*dates.begin()), day_number(*dates.rbegin())};
  const std::int64_t floor = reader.stored.manifest.floor.time;
  take({matches_table(reader.with_matches_of(range, query.filter), query.filter, dates), reader.version,
        floor == Horizon().time ? std::nullopt : std::optional(time_from(floor))});
}

}  // namespace

struct LiveReader::Parts {
  TableHashes& hashes_of(std::string_view table) {
    return table == "breaks" ? break_hashes : unmatched_hashes;
  }

  LiveWriter& live;
  Replicas replicas{live};
  ChangeFeed feed{live, replicas};
  TableHashes unmatched_hashes{live, feed, false};
  TableHashes break_hashes{live, feed, true};
};

LiveReader::LiveReader(LiveStore& store) : parts_(new Parts{*store.writer_}) {}
LiveReader::~LiveReader() = default;

void LiveReader::table(const TableQuery& query, const std::function<void(const TableAt&)>& take) {
  const std::string& name = query.name;
  require_applicable(name, query.filter, query.when);
  if (!query.seqs.empty() && name != "unmatched" && name != "breaks")
    throw InputError("only unmatched rows and breaks can be asked for by seq");
  if (query.trade_dates && name != "matches") throw InputError("only matches can be asked for by trade_date");
  const auto show_breaks = [&](std::vector<Break> open, Seq version) {
    if (!query.seqs.empty())
      std::erase_if(open, [&](const Break& found) { return !query.seqs.contains(found.seq); });
    take({stored_breaks_table(std::move(open), query.filter), version});
  };
  if (name == "breaks" && !query.when.as_of) {
    if (auto [open, version] = parts_->live.open_breaks(); version == query.when.version.value_or(version))
      return show_breaks(std::move(open), version);
  }
  parts_->replicas.read(
      query.when, name == "daily" || std::ranges::find(kTables, name) >= std::ranges::find(kTables, "breaks"),
      [&](Replicas::Replica& replica) {
        if (query.trade_dates) return show_matches(replica.reader(), query, take);
        if (query.seqs.empty()) return take({replica.table(name, query.filter), replica.version()});
        if (name == "breaks") return show_breaks(replica.reader().breaks(), replica.version());
        take({unmatched_among(replica.books(query.filter), query.filter, query.seqs), replica.version()});
      });
}

bool LiveReader::explain(std::string_view id, const When& when,
                         const std::function<void(const TableAt&)>& take) {
  std::vector<Lineage> lineages;
  parts_->replicas.read(when, false, [&](Replicas::Replica& replica) {
    lineages = replica.reader().explain(id);
    if (!lineages.empty()) take({lineage_table(lineages), replica.version()});
  });
  return !lineages.empty();
}

std::vector<Break> LiveReader::breaks_at(Seq version) {
  auto [open, latest] = parts_->live.open_breaks();
  if (latest != version)
    parts_->replicas.read({.version = version}, true,
                          [&found = open](Replicas::Replica& replica) { found = replica.reader().breaks(); });
  return std::move(open);
}

Seq LiveReader::changes(const ChangeQuery& query, Seq after, Seq last,
                        const std::function<bool(const ChangeBatch&)>& take) {
  const StatusBoard::Posted status = parts_->live.board.read();
  for (const Seq version : {after, last}) require_kept(version, status.oldest_version, status.version);
  if (last <= after) return after;
  ChangeText text(query, query.attributes ? *query.attributes : *status.attributes);
  const auto show = [&](const Published& published) {
    ChangeBatch batch{published.version, {}, [&](std::string_view lead, Output& out) {
                        return text.write(published, lead, out);
                      }};
    std::ranges::transform(published.match_dates, std::back_inserter(batch.match_dates), date_from);
    return take(batch);
  };
  return parts_->feed.read(after, last, show, query.table == "breaks");
}

bool LiveReader::has_at_hand(Seq after) const {
  return parts_->live.log.is_recent(after);
}

void LiveReader::write_change_header(ChangeQuery& query, Output& out) {
  query.attributes = parts_->live.board.read().attributes;
  ChangeText(query, *query.attributes).write_header(out);
}

std::pair<Seq, TreeNode> LiveReader::latest_root(std::string_view table, const std::string& account) {
  const auto [version, sum] = parts_->hashes_of(table).latest_sum(account);
  return {version, summary_of("", sum)};
}

TreeNode LiveReader::tree(std::string_view table, Seq version, const std::string& account,
                          const std::vector<std::string>& nodes) {
  const LiveStatus status = parts_->live.board.read();
  require_kept(version, status.oldest_version, status.version);
  std::vector<Node> asked;
  // By leaf, the hash of each of its rows.
  std::map<std::uint32_t, std::map<Seq, RowSum>> leaves;
  for (const std::string& name : nodes) {
    const auto node = Node::parse(name);
    if (!node) throw InputError("node " + in_quotes(name) + ": must be up to 4 hex digits");
    asked.push_back(*node);
    if (node->depth == HashTree::kDepth) leaves[node->number];
  }

  // Of one account only the root is kept up, so its tree is made from its rows.
  HashTree sums = account.empty() ? parts_->hashes_of(table).tree_at(version) : HashTree();
  const auto add = [&](Seq seq, absl::FunctionRef<RowSum()> hash_of_row) {
    const auto leaf = leaves.find(Node::leaf_of(seq).number);
    if (account.empty() && leaf == leaves.end()) return;
    const RowSum hash = hash_of_row();
    if (!account.empty()) sums.add(seq, hash);
    if (leaf != leaves.end()) leaf->second[seq] = hash;
  };
  const bool needs_rows = !account.empty() || !leaves.empty();
  if (needs_rows && table == "breaks") {
    for (const Break& found : breaks_at(version)) {
      if (selects(account, found.account)) add(found.seq, [&] { return hash_break(found); });
    }
  } else if (needs_rows) {
    parts_->replicas.read({.version = version}, false, [&](Replicas::Replica& replica) {
      const Core& core = replica.books({account});
      const std::vector<std::string> attributes = names_in(core.daily().attributes);
      for_each_unmatched(core, {account}, [&](Seq seq, const Lot& lot) {
        std::string packed;
        add(seq, [&] { return hash_row(seq, unmatched_view(lot, core.daily(), packed), attributes); });
      });
    });
  }

  TreeNode root = summary_of("", sums[{}]);
  for (const Node node : asked) {
    TreeNode& shown = root.children.emplace_back(summary_of(node.name(), sums[node]));
    for (unsigned digit = 0; node.depth < HashTree::kDepth && digit < HashTree::kChildren; ++digit)
      shown.children.push_back(summary_of(node.child(digit).name(), sums[node.child(digit)]));
    if (node.depth < HashTree::kDepth) continue;
    for (const auto& [seq, hash] : leaves[node.number]) shown.rows.emplace_back(seq, hash.hex());
  }
  return root;
}

void LiveReader::keep_house() {
  parts_->unmatched_hashes.latest_sum("");
  parts_->break_hashes.latest_sum("");
  parts_->replicas.release_idle();
}

}  // namespace deltamatch
