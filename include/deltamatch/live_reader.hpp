#pragma once

#include <set>

#include "deltamatch/live_store.hpp"
#include "deltamatch/table.hpp"

namespace deltamatch {

struct TableQuery {
  std::string name;
  Filter filter{};
  When when{};
  /// If there are any: only these unmatched rows, or breaks.
  std::set<Seq> seqs{};
  /// For matches: adds the closing leg's date as a last column, and keeps only these dates, if there are any.
  std::optional<std::set<Date>> trade_dates{};
};

/// It lasts only for the call that it is passed to.
struct TableAt {
  const Table& table;
  Seq version;
  /// With `trade_dates`: the trade time up to which matches are gone, if any are.
  std::optional<Time> vacuumed_until{};
};

struct ChangeQuery {
  /// `unmatched`, `daily`, `breaks`, or `matches`, of which there are only the dates.
  std::string table = "unmatched";
  std::string account{};
  /// JSON or CSV.
  TableFormat format = TableFormat::kJson;
  /// The attribute columns to write; if null, all that the store has at the time.
  std::shared_ptr<const std::vector<std::string>> attributes{};
};

/// The net difference that one batch made. It lasts only for the call that it is passed to.
struct ChangeBatch {
  Seq version;
  /// The trade dates on which a closing leg's matches may differ.
  std::vector<Date> match_dates;
  /// Writes the changes after `lead` if there are any, JSON with commas between, and returns how many.
  std::function<std::size_t(std::string_view lead, Output& out)> write;
};

/// A node of the hash tree that docs/consumers.md defines, or one row of a leaf.
struct TreeNode {
  std::string name;
  std::string hash;
  std::int64_t count = 0;
  /// Only a node that was asked for has one of these. A row is its `seq` and its hash.
  std::vector<TreeNode> children{};
  std::vector<std::pair<Seq, std::string>> rows{};
};

/// Answers from engines of its own that follow the journal, so that no question holds up the writer. A
/// version that is not there is a `NoSuchVersion` or `Forgotten`. Any thread may call it, and its store must
/// outlive it.
class LiveReader {
 public:
  explicit LiveReader(LiveStore& store);
  ~LiveReader();

  /// Other questions may wait for as long as `take` lasts.
  void table(const TableQuery& query, const std::function<void(const TableAt&)>& take);
  /// False, without calling `take`, if no row has the id.
  bool explain(std::string_view id, const When& when, const std::function<void(const TableAt&)>& take);
  std::vector<Break> breaks_at(Seq version);

  /// Shows `take` batches from `after` towards `last`, until it returns false or there is a pause.
  /// Returns the version reached. Where none was published from there, one is worked out by time travel.
  Seq changes(const ChangeQuery& query, Seq after, Seq last,
              const std::function<bool(const ChangeBatch&)>& take);
  /// Whether the batch after this version is in memory, so that `changes` will not wait for a disk.
  [[nodiscard]] bool has_at_hand(Seq after) const;
  /// For CSV. It fixes the query's attributes, which then serve up to the store's present version.
  void write_change_header(ChangeQuery& query, Output& out);

  /// Of `unmatched` or `breaks`, and of all accounts if `account` is empty: the latest version, and the root
  /// then.
  std::pair<Seq, TreeNode> latest_root(std::string_view table, const std::string& account);
  /// The root, whose `children` are the nodes named. Throws an `InputError` for a name that is none.
  TreeNode tree(std::string_view table, Seq version, const std::string& account,
                const std::vector<std::string>& nodes);

  /// To be called now and then: it keeps the hashes up, and frees engines that nobody has asked for a while.
  void keep_house();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace deltamatch
