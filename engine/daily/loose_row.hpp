#pragma once

#include <vector>

#include "engine/daily/ledger.hpp"

namespace deltamatch {

/// A row outside any table, which owns its tail.
struct LooseRow {
  LooseRow(const TradeView& fields, Ledger& ledger) : tail(tail_bound(fields)) {
    char* out = tail.data();
    pack(fields, row, out);
    row.key = ledger.daily.keys.intern({fields.account, fields.symbol, fields.currency});
    ledger.terms.cover_new_keys();
  }
  LooseRow(const TradeView& fields, const Row& origin, Ledger& ledger) : LooseRow(fields, ledger) {
    row.source = origin.source;
    row.line = origin.line;
  }

  Row row{};
  std::vector<char> tail;
};

}  // namespace deltamatch
