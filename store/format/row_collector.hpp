#pragma once

#include "engine/rows/validation.hpp"
#include "store/format/row_codec.hpp"

namespace deltamatch {

/// Packs the rows that a block of any format yields, and refuses one that admission would not have let in,
/// which matching takes for granted.
class RowCollector {
 public:
  RowCollector(std::vector<SavedRow>& rows, std::string& tails, std::size_t expected)
      : rows_(rows), tails_(tails) {
    rows.clear();
    rows.reserve(expected);
  }

  void add(Seq seq, const StoredRow& stored) {
    const TradeView& fields = stored.fields;
    if (validate(fields) || (!is_edit(fields.action) && !fields.trade_date)) Decoder::refuse();
    for (Decoder packed(fields.attributes); !packed.done(); packed.take(packed.next()))
      packed.take(sizeof(AttributeColumn));
    if (const std::size_t needed = used_ + tail_bound(fields); tails_.size() < needed)
      tails_.resize(2 * needed);
    char* out = tails_.data() + used_;
    SavedRow& saved = rows_.emplace_back();
    pack(fields, saved.row, out);
    saved.row.seq = seq;
    saved.row.line = static_cast<std::uint32_t>(seq + static_cast<Seq>(stored.line));
    saved.key = {fields.account, fields.symbol, fields.currency};
    saved.source = stored.source;
    saved.tail_size = static_cast<std::size_t>(out - saved.row.tail);
    saved.trade = static_cast<Seq>(stored.trade);
    saved.since = static_cast<Seq>(stored.since);
    used_ += saved.tail_size;
  }

  /// The tails may have moved as they grew.
  void finish() {
    const char* tail = tails_.data();
    for (SavedRow& saved : rows_) saved.row.tail = std::exchange(tail, tail + saved.tail_size);
  }

 private:
  std::vector<SavedRow>& rows_;
  std::string& tails_;
  std::size_t used_ = 0;
};

/// Reads the rest of a block of format 1, which has `count` rows.
void decode_format_1_rows(Decoder& in, std::size_t count, RowCollector& rows);

}  // namespace deltamatch
