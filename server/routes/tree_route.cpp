#include <map>

#include "engine/queries.hpp"
#include "server/routes/routes.hpp"
#include "tables/break_tables.hpp"
#include "tables/trade_rows.hpp"

namespace deltamatch {
namespace {

using Node = HashTree::Node;
/// By leaf, the hash of each of its rows.
using Leaves = std::map<std::uint32_t, std::map<Seq, RowSum>>;

Json summary(const HashTree& tree, Node node) {
  return Json().add("node", node.name()).add("hash", tree[node].hex()).add("count", tree[node].count);
}

/// Fills `leaves`, and `tree` if given.
void hash_rows(const Call& call, std::string_view table, Seq version, const Filter& filter, Leaves& leaves,
               HashTree* tree) {
  const auto add = [&](Seq seq, absl::FunctionRef<RowSum()> hash_of_row) {
    const auto leaf = leaves.find(Node::leaf_of(seq).number);
    if (tree == nullptr && leaf == leaves.end()) return;
    const RowSum hash = hash_of_row();
    if (tree != nullptr) tree->add(seq, hash);
    if (leaf != leaves.end()) leaf->second[seq] = hash;
  };
  if (table == "breaks") {
    std::vector<Finding> open = call.live.breaks_at(version);
    keep_only(filter, open);
    for (const Finding& found : open) add(found.seq(), [&] { return hash_break(found); });
    return;
  }
  call.live.replicas.read({.version = version}, false, [&](Replicas::Replica& replica) {
    const Core& core = replica.books(filter);
    const std::vector<std::string> attributes = names_in(core.daily().attributes);
    for_each_unmatched(core, filter, [&](Seq seq, const Lot& lot) {
      add(seq, [&] { return hash_row(seq, unmatched_view(lot, core.daily()), attributes); });
    });
  });
}

}  // namespace

void get_tree(const Call& call) {
  call.allow_only({"table", "version", "node", "account"});
  const std::string_view table = call.choice("table", {"unmatched", "breaks"});
  const LiveStore::Status status = call.live.store.status();
  const Seq version = call.number("version").value_or(status.version);
  require_kept(version, status.oldest_version, status.version);
  std::vector<Node> nodes;
  Leaves leaves;
  for (const std::string& name : call.items("node")) {
    const auto node = Node::parse(name);
    if (!node) throw HttpError(400, "node " + in_quotes(name) + ": must be up to 4 hex digits");
    nodes.push_back(*node);
    if (node->depth == HashTree::kDepth) leaves[node->number];
  }

  // Of one account only the root is kept up, so its tree is made from its rows.
  const Filter filter{call.text("account"), ""};
  HashTree tree = filter.account.empty() ? call.live.hashes_of(table).tree_at(version) : HashTree();
  if (!filter.account.empty() || !leaves.empty())
    hash_rows(call, table, version, filter, leaves, filter.account.empty() ? nullptr : &tree);

  Json list = Json::array();
  for (const Node node : nodes) {
    Json below = Json::array();
    if (node.depth == HashTree::kDepth) {
      for (const auto& [seq, hash] : leaves[node.number])
        below.push(Json().add("seq", seq).add("hash", hash.hex()));
    } else {
      for (unsigned digit = 0; digit < HashTree::kChildren; ++digit)
        below.push(summary(tree, node.child(digit)));
    }
    list.push(summary(tree, node).add(node.depth == HashTree::kDepth ? "rows" : "children", below));
  }
  call.exchange.reply(call.reply_object()
                          .add("version", version)
                          .add("hash", tree[{}].hex())
                          .add("count", tree[{}].count)
                          .add("nodes", list));
}

}  // namespace deltamatch
