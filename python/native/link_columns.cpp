#include "engine/rows/instrument_names.hpp"
#include "engine/rows/option_symbol.hpp"
#include "python/native/answers.hpp"
#include "python/native/column_builders.hpp"
#include "python/native/frame_reader.hpp"

namespace deltamatch::bindings {
namespace {

static_assert(Frame::kRowsPerRun <= kRowsPerChunk);

std::int64_t hash_of_name(std::string_view name) {
  return name.empty() ? 0 : static_cast<std::int64_t>(hash_text(name) | 1);
}

/// The links of one run of rows.
class RowLinks {
 public:
  explicit RowLinks(std::size_t rows)
      : symbol_(rows), id_(rows), target_(rows), is_loose_(rows), more_symbols_(rows), more_ids_(rows) {}

  /// A row may make several trades, as an exchange of one coin for another does.
  void add(std::size_t row, const TradeView& trade, const NameTable& columns) {
    const auto reach = [&](std::string_view symbol) {
      note(hash_of_symbol(symbol), symbol_[row], more_symbols_[row]);
    };
    reach(trade.symbol);
    for (const std::string_view name : {trade.id, trade.alias})
      note(hash_of_name(name), id_[row], more_ids_[row]);
    if (is_edit(trade.action) || !trade.ref.empty()) {
      target_[row] = hash_of_name(trade.ref.empty() ? trade.id : trade.ref);
      // A cancel's symbol must fit its trade, while an amendment's may move it.
      is_loose_[row] =
          static_cast<int>(trade.action != Action::kCancel || trade.symbol.empty() || !trade.remarks.empty());
    }
    if (trade.action == Action::kNew) return;
    for_each_attribute(trade.attributes, [&](AttributeColumn column, std::string_view value) {
      if (columns[column] == "to_symbol" || columns[column] == "underlying") reach(value);
    });
  }

  std::vector<ArrowTable::Column> columns(TextArena& memory) const {
    const auto text_column = [&](const std::vector<std::string>& texts) {
      TextCells cells;
      for (const std::string& text : texts) cells.add(text);
      return cells.take(memory);
    };
    return {integer_column(memory, symbol_),   integer_column(memory, id_), integer_column(memory, target_),
            integer_column(memory, is_loose_), text_column(more_symbols_),  text_column(more_ids_)};
  }

 private:
  static void note(std::int64_t hash, std::int64_t& first, std::string& more) {
    if (first == 0) first = hash;
    if (hash != 0 && hash != first) more.append(more.empty() ? "" : " ").append(std::to_string(hash));
  }

  /// An option goes with its root, which it delivers and whose events warn of it. Symbols that look alike get
  /// their warning only if they meet.
  std::int64_t hash_of_symbol(std::string_view symbol) {
    if (const auto option = OptionSymbol::parse(symbol)) symbol = option->root;
    const auto [known, is_new] = symbols_.try_emplace(std::string(symbol));
    if (is_new && !symbol.empty()) known->second = hash_of_name(' ' + outline_of(symbol));
    return known->second;
  }

  std::vector<std::int64_t> symbol_, id_, target_, is_loose_;
  std::vector<std::string> more_symbols_, more_ids_;
  absl::flat_hash_map<std::string, std::int64_t> symbols_;
};

}  // namespace

ArrowTable link_columns(const Frame& frame, const Reading& reading, const Settings& settings) {
  ArrowTable table{{{"symbol", "l"},
                    {"id", "l"},
                    {"target", "l"},
                    {"is_loose", "l"},
                    {"more_symbols", "u"},
                    {"more_ids", "u"}}};
  if (frame.size() == 0) return table;
  const Interruption never;
  FrameReader reader("", frame, reading, settings, FrameReader::Extent::kPart, never);
  const auto memory = std::make_shared<TextArena>();
  Block block;
  for (const Frame::Run& run : frame.runs()) {
    reader.next(block);
    reader.parse(block);
    reader.finish(block);
    RowLinks links(run.size);
    for (std::size_t at = 0; const Row& row : block.batch.rows())
      links.add(row.line - block.first_line, unpack(row, block.batch.key_of(at++)), block.batch.columns());
    table.chunks.push_back({run.size, links.columns(*memory), memory});
  }
  return table;
}

}  // namespace deltamatch::bindings
