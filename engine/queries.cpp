#include "engine/queries.hpp"

#include <algorithm>
#include <cstring>

namespace deltamatch {
namespace {

bool passes(const Filter& filter, const BookKey& key) {
  return (filter.account.empty() || selects(filter.account, key.account)) &&
         (filter.symbol.empty() || selects(filter.symbol, key.symbol));
}

/// The first eight bytes, as a number that sorts as they do.
std::uint64_t leading_bytes(std::string_view text) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text.data(), std::min(text.size(), sizeof bytes));
  return __builtin_bswap64(bytes);
}

std::vector<Slot> in_table_order(const Core& core, const Filter& filter, const std::vector<Slot>& slots) {
  const DailyTable& daily = core.daily();
  std::vector<std::uint32_t> ranks(daily.keys.size());
  std::vector<bool> passing(daily.keys.size());
  std::uint32_t rank = 0;
  for (const KeyId key : keys_in_order(daily.keys, {}, [](KeyId) { return true; })) {
    ranks[key] = ++rank;
    passing[key] = passes(filter, daily.keys[key]);
  }
  // An edit need not repeat its trade's account and symbol.
  const auto is_wanted = [&](Slot slot) {
    if (passing[daily[slot].key]) return true;
    if (!is_edit(daily[slot].action)) return false;
    const Lineages& lineages = core.ledger().lineages;
    const Slot trade = lineages.trade_of(slot);
    return passing[daily[trade].key] || passing[daily[lineages.standing(trade).state].key];
  };

  std::vector<std::tuple<std::uint32_t, Place, Slot>> sorted;
  for (const Slot slot : slots) {
    const Row& row = daily[slot];
    if (row.has_time && row.time > core.playback.until().value_or(row.time)) continue;
    if (is_wanted(slot))
      sorted.emplace_back(ranks[row.key], row.has_time ? row.place() : Place{.seq = row.seq}, slot);
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<Slot> order;
  order.reserve(sorted.size());
  for (const auto& entry : sorted) order.push_back(std::get<2>(entry));
  return order;
}

}  // namespace

std::vector<KeyId> keys_in_order(const BookKeys& keys, const Filter& filter,
                                 absl::FunctionRef<bool(KeyId)> wanted) {
  // Most comparisons are decided by these numbers, without following a key to its text.
  struct Sortable {
    std::uint64_t account, symbol;
    KeyId key;
    bool whole_account;
  };
  std::vector<Sortable> sorted;
  sorted.reserve(filter.account.empty() && filter.symbol.empty() ? keys.size() : 0);
  for (KeyId key = 0; key < keys.size(); ++key) {
    const BookKey parts = keys[key];
    if (!wanted(key) || !passes(filter, parts)) continue;
    const bool whole = parts.account.size() <= sizeof(std::uint64_t) && !parts.account.ends_with('\0');
    sorted.push_back({leading_bytes(parts.account), leading_bytes(parts.symbol), key, whole});
  }
  const auto precedes = [&](const Sortable& left, const Sortable& right) {
    if (left.whole_account && right.whole_account && left.symbol != right.symbol)
      return left.symbol < right.symbol;
    return keys[left.key] < keys[right.key];
  };
  // A comparison sort of many books is mostly mispredicted branches, so they are first counted out by
  // account.
  absl::flat_hash_map<std::uint64_t, std::uint32_t> ends;
  for (const Sortable& entry : sorted) ++ends[entry.account];
  std::vector<std::pair<std::uint64_t, std::uint32_t>> accounts(ends.begin(), ends.end());
  std::ranges::sort(accounts);
  for (std::uint32_t start = 0; const auto& [account, count] : accounts)
    ends[account] = std::exchange(start, start + count);
  std::vector<KeyId> order(sorted.size());
  for (std::uint32_t at = 0; at < sorted.size(); ++at) order[ends[sorted[at].account]++] = at;
  std::vector<Sortable> own;
  for (std::size_t first = 0; const auto& [account, count] : accounts) {
    for (own.clear(); own.size() < count;) {
      const std::size_t at = first + own.size();
      ask_ahead(at, order.size(), [&](std::size_t later) { prefetch(&sorted[order[later]]); });
      own.push_back(sorted[order[at]]);
    }
    std::ranges::sort(own, precedes);
    for (const Sortable& entry : own) order[first++] = entry.key;
  }
  return order;
}

Match to_match(const DailyTable& daily, const BookKey& key, const Pairing& pairing) {
  const Row& open = daily[pairing.open];
  const Row& close = daily[pairing.close];
  return {std::string(key.account),
          std::string(key.symbol),
          std::string(key.currency),
          pairing.open_side == Side::kBuy ? Direction::kLong : Direction::kShort,
          pairing.quantity,
          std::string(open.id()),
          std::string(close.id()),
          time_of(open),
          time_of(close),
          pairing.open_price,
          pairing.close_price,
          pairing.fees,
          pairing.pnl};
}

std::vector<KeyId> books_in_order(const Core& core, const Filter& filter) {
  return keys_in_order(core.daily().keys, filter, [&](KeyId key) {
    const Book* book = core.delta().book(key);
    return book != nullptr && book->is_listed();
  });
}

void for_each_unmatched(const Core& core, const Filter& filter,
                        absl::FunctionRef<void(Seq, const Lot&)> visit) {
  const DailyTable& daily = core.daily();
  std::vector<Lot> lots;
  for (KeyId key = 0; key < daily.keys.size(); ++key) {
    const Book* book = core.delta().book(key);
    if (book == nullptr || !passes(filter, daily.keys[key])) continue;
    lots.clear();
    book->append_lots(daily, lots);
    for (const Lot& lot : lots) visit(seq_of(lot, daily), lot);
  }
}

UnmatchedCount count_unmatched(const Core& core) {
  UnmatchedCount count;
  for (KeyId key = 0; key < core.daily().keys.size(); ++key) {
    if (const Book* book = core.delta().book(key)) {
      count.rows += book->unmatched_count();
      count.closes += book->unmatched_close_count();
    }
  }
  return count;
}

Position position_of(const Core& core, KeyId key) {
  const auto [account, symbol, currency] = core.daily().keys[key];
  const BookState state = core.delta().book(key)->state(core.daily());
  Position position{std::string(account), std::string(symbol), std::string(currency)};
  position.realized_pnl = state.realized;
  for (const Lot& lot : state.lots) {
    const Decimal quantity = lot.side == Side::kBuy ? lot.quantity : -lot.quantity;
    if (lot.closing) {
      position.unmatched_close_quantity += quantity;
    } else {
      position.quantity += quantity;
      position.cost += cost(quantity, lot.quote());
      ++position.lots;
    }
  }
  return position;
}

std::vector<Slot> daily_rows(const Core& core, const Filter& filter) {
  std::vector<Slot> slots;
  core.daily().for_each_received(0, core.version(), [&](Slot slot) { slots.push_back(slot); });
  for (const auto& [seq, slot] : core.daily().recalled()) slots.push_back(slot);
  return in_table_order(core, filter, slots);
}

std::vector<Slot> pending_rows(const Core& core, const Filter& filter) {
  if (core.pending().empty()) return {};
  return in_table_order(core, filter, {core.pending().begin(), core.pending().end()});
}

}  // namespace deltamatch
