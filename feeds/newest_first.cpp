#include "feeds/newest_first.hpp"

#include <algorithm>

namespace deltamatch {

bool reverse_if_newest_first(Profile::Ties ties, const std::function<bool(Block&)>& read_next,
                             std::deque<Block>& held) {
  if (ties == Profile::Ties::kOldestFirst) return false;
  // Brokers' files have a few rows out of place, so it is enough that most steps in time go back.
  std::size_t falls = 0;
  std::size_t rises = 0;
  std::size_t trades = 0;
  std::optional<std::int64_t> last;
  for (Block block; read_next(block); block = Block()) {
    block.is_ready = true;
    bool has_edits = false;
    for (const Row& row : held.emplace_back(std::move(block)).batch.rows()) {
      // A broker's history may have a cancel, which finds its trade in either order.
      const bool is_orderless = ties == Profile::Ties::kNewestFirst && row.action == Action::kCancel;
      has_edits = has_edits || (is_edit(row.action) && !is_orderless);
      if (row.action != Action::kNew) continue;
      falls += static_cast<std::size_t>(row.time < last.value_or(row.time));
      rises += static_cast<std::size_t>(row.time > last.value_or(row.time));
      last = row.time;
      ++trades;
    }
    if (has_edits || falls < 3 * rises) return false;
  }
  if (falls == 0 && (ties != Profile::Ties::kNewestFirst || trades < 2)) return false;
  std::ranges::reverse(held);
  for (Block& block : held) block.batch.reverse();
  return true;
}

}  // namespace deltamatch
