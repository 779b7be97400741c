#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "tests/support/model.hpp"

/// The engine's tables in the form that the model prints.
namespace deltamatch::test {

inline std::string line(std::initializer_list<std::string> cells) {
  std::string text;
  for (const std::string& cell : cells) text += cell + ',';
  return text;
}

/// Of an `Engine`, or anything with its tables.
template <class Source>
Tables tables_of(const Source& engine) {
  const auto book = [](const auto& row) { return row.account + ' ' + row.symbol + ' ' + row.currency; };
  const auto text = [](const std::optional<Decimal>& value) { return value ? value->to_string() : ""; };
  Tables tables;
  for (Trade row : engine.unmatched()) {
    tables.unmatched.push_back(
        line({book(row), std::to_string(row.seq), row.id,
              std::to_string((row.time.value_or(Time()) - kFirstDay) / std::chrono::hours(1)),
              std::to_string((row.trade_date.value_or(Date()) - kFirstDay).count()),
              std::string(to_string(row.side)), text(row.quantity), text(row.price), text(row.fee),
              text(row.multiplier), std::string(to_string(row.effect)), row.lot, row.order,
              text(row.original_quantity), row.attributes["note"]}));
  }
  for (const Match& row : engine.matches()) {
    tables.matches.push_back(line({book(row), row.direction == Direction::kLong ? "long" : "short",
                                   text(row.quantity), row.open_id, row.close_id, text(row.open_price),
                                   text(row.close_price), text(row.fees), text(row.pnl)}));
  }
  for (const Position& row : engine.positions()) {
    tables.positions.push_back(
        line({book(row), row.quantity.to_string(), row.cost.to_string(), std::to_string(row.lots),
              row.realized_pnl.to_string(), row.unmatched_close_quantity.to_string()}));
  }
  return tables;
}

inline std::vector<Seq> sorted_seqs(const std::vector<Trade>& rows) {
  std::vector<Seq> seqs(rows.size());
  std::ranges::transform(rows, seqs.begin(), &Trade::seq);
  std::ranges::sort(seqs);
  return seqs;
}

/// Stops at the first line that differs, and shows it.
inline void require_same(const Tables& got, const Tables& expected) {
  for (const auto table : {&Tables::matches, &Tables::unmatched, &Tables::positions}) {
    const auto [left, right] = std::ranges::mismatch(got.*table, expected.*table);
    REQUIRE((left == (got.*table).end() ? "(end)" : *left) ==
            (right == (expected.*table).end() ? "(end)" : *right));
  }
}

/// Feeds the batch to the model too.
inline void require_same_verdicts(const Receipt& receipt, Model& model, const std::vector<TextRow>& batch) {
  std::map<Model::Fate, std::size_t> fates;
  const std::size_t late_before = model.late_rejects;
  for (const TextRow& row : batch) ++fates[model.submit(row)];
  REQUIRE(receipt.accepted == fates[Model::Fate::kAccepted]);
  REQUIRE(receipt.duplicates == fates[Model::Fate::kDuplicate]);
  REQUIRE(receipt.rejects.size() == fates[Model::Fate::kRejected]);
  REQUIRE(receipt.late_rejects.size() == model.late_rejects - late_before);
  REQUIRE(receipt.version == model.version);
}

}  // namespace deltamatch::test
