#include <fmt/format.h>

#include "engine/queries.hpp"
#include "python/native/answers.hpp"
#include "python/native/column_builders.hpp"
#include "python/native/netted_book.hpp"
#include "system/threads.hpp"

namespace deltamatch::bindings {
namespace {

constexpr std::size_t kFigures = 5;
/// Where each figure is among the columns.
constexpr std::array<std::size_t, kFigures> kFigureColumns{4, 9, 10, 11, 12};
/// Enough for the last huge page of a part's memory, which it does not fill, to count for little.
constexpr std::size_t kLeastRowsPerPart = 200'000;

/// The matches of some books that follow each other. Each column's places are known only when all parts are
/// made.
class MatchPart {
 public:
  explicit MatchPart(std::span<const KeyId> books) : books_(books) {}

  [[gnu::flatten]] void make(const Core& core, bool as_floats, const Interruption& interruption) {
    const DailyTable& daily = core.daily();
    const auto cells = std::make_unique<Cells>();
    BookKey key;
    const auto end_row = [&] {
      if (++cells->rows < kRowsPerChunk) return;
      interruption.check();
      cells->end_book(key);
      end_chunk(*cells, as_floats);
    };
    const OnMatch add = [&](const Pairing& match) __attribute__((flatten)) {
      const Row open = daily[match.open];
      const Row close = daily[match.close];
      cells->set({open.id(), open.time, match.open_price}, {close.id(), close.time, match.close_price},
                 match.open_side == Side::kBuy, match.quantity, match.fees, match.pnl);
      end_row();
    };
    NettedBook netted;
    const auto add_netted = [&](const NettedBook::Leg& open, const NettedBook::Leg& close, bool is_long,
                                Decimal quantity, Decimal fees, Decimal pnl) {
      cells->set({netted.id_of(open), open.time, widen<9>(open.price)},
                 {netted.id_of(close), close.time, widen<9>(close.price)}, is_long, quantity, fees, pnl);
      end_row();
    };
    const std::vector<Slot> slots = slots_of(core);
    std::span<const Slot> coming = slots;
    for (std::size_t at = 0; at < books_.size(); ++at) {
      if (at + kBurst < books_.size()) daily.keys.prefetch(books_[at + kBurst]);
      key = daily.keys[books_[at]];
      const Book& book = *core.delta().book(books_[at]);
      const bool is_netted = netted.read(book, daily, coming);
      coming = coming.subspan(book.rows().size());
      if (!is_netted) daily.look_at_first(coming);
      is_netted ? netted.pair(add_netted) : book.replay(daily, {.on_match = &add});
      cells->end_book(key);
    }
    if (cells->rows > 0) end_chunk(*cells, as_floats);
  }

  void rescale(const std::array<int, kFigures>& wanted) {
    for (const Scaled& run : scaled_) {
      if (run.places == wanted[run.figure]) continue;
      const std::int64_t factor = power_of_ten(wanted[run.figure] - run.places);
      for (Int128& value : run.values) value *= factor;
    }
  }

  std::vector<ArrowTable::Chunk> chunks;
  std::array<int, kFigures> places{};

 private:
  struct Cells {
    struct Leg {
      std::string_view id;
      std::int64_t time;
      Decimal price;
    };

    void set(const Leg& open, const Leg& close, bool is_long, Decimal quantity, Decimal fees, Decimal pnl) {
      static constexpr std::array<std::string_view, 2> kDirections{"short", "long"};
      const std::size_t row = rows;
      direction.add(kDirections[static_cast<std::size_t>(is_long)]);
      open_id.add(open.id);
      close_id.add(close.id);
      open_time[row] = open.time;
      close_time[row] = close.time;
      figures[0][row] = quantity.units();
      figures[1][row] = open.price.units();
      figures[2][row] = close.price.units();
      figures[3][row] = fees.units();
      figures[4][row] = pnl.units();
    }
    void end_book(const BookKey& key) {
      account.fill_to(rows, key.account);
      symbol.fill_to(rows, key.symbol);
      currency.fill_to(rows, key.currency);
    }

    std::size_t rows = 0;
    TextCells account, symbol, currency, direction, open_id, close_id;
    /// The room to spare keeps one row's cells out of each other's way in the cache.
    std::array<std::int64_t, kRowsPerChunk + 8> open_time{}, close_time{};
    std::array<std::array<Int128, kRowsPerChunk + 4>, kFigures> figures{};
  };
  struct Scaled {
    std::size_t figure;
    int places;
    std::span<Int128> values;
  };

  /// The rows of all its books, end to end.
  [[nodiscard]] std::vector<Slot> slots_of(const Core& core) const {
    std::vector<Slot> slots;
    for (std::size_t at = 0; at < books_.size(); ++at) {
      if (at + 2 * kBurst < books_.size()) {
        core.delta().prefetch_book(books_[at + 2 * kBurst]);
        prefetch(core.delta().book(books_[at + kBurst])->rows().data());
      }
      const std::span<const Slot> rows = core.delta().book(books_[at])->rows();
      slots.insert(slots.end(), rows.begin(), rows.end());
    }
    return slots;
  }

  ArrowTable::Column figure_column(std::size_t figure, std::span<const Int128> values, bool as_floats) {
    if (as_floats) {
      const std::span<double> out = allocate<double>(*memory_, values.size());
      write_doubles(values, out);
      return {0, {nullptr, out.data()}};
    }
    const std::span<Int128> out = allocate<Int128>(*memory_, values.size());
    write_scaled(values, places[figure], out);
    scaled_.push_back({figure, places[figure], out});
    return {0, {nullptr, out.data()}};
  }

  [[gnu::noinline]] void end_chunk(Cells& cells, bool as_floats) {
    const std::size_t rows = std::exchange(cells.rows, 0);
    TextArena& memory = *memory_;
    const auto figure = [&](std::size_t at) {
      return figure_column(at, std::span(cells.figures[at]).first(rows), as_floats);
    };
    chunks.push_back(
        {rows,
         {cells.account.take(memory), cells.symbol.take(memory), cells.currency.take(memory),
          cells.direction.take(memory), figure(0), cells.open_id.take(memory), cells.close_id.take(memory),
          integer_column(memory, std::span(cells.open_time).first(rows)),
          integer_column(memory, std::span(cells.close_time).first(rows)), figure(1), figure(2), figure(3),
          figure(4)},
         memory_});
  }

  std::span<const KeyId> books_;
  std::shared_ptr<TextArena> memory_ = std::make_shared<TextArena>();
  std::vector<Scaled> scaled_;
};

std::vector<MatchPart> parts_of(const Core& core, std::span<const KeyId> books) {
  std::vector<MatchPart> parts;
  while (!books.empty()) {
    std::size_t count = 0;
    for (std::size_t rows = 0; count < books.size() && rows < kLeastRowsPerPart; ++count)
      rows += core.delta().book(books[count])->rows().size();
    parts.emplace_back(books.first(count));
    books = books.subspan(count);
  }
  return parts;
}

}  // namespace

ArrowTable match_columns(const Engine& engine, const Filter& filter, bool as_floats, unsigned threads,
                         const Interruption& interruption) {
  const Core& core = core_of(engine);
  const std::vector<KeyId> books = books_in_order(core, filter);
  std::vector<MatchPart> parts = parts_of(core, books);
  run_tasks(threads, parts.size(), [&](std::size_t at) { parts[at].make(core, as_floats, interruption); });
  std::array<int, kFigures> places{};
  for (const MatchPart& part : parts) {
    for (std::size_t at = 0; at < kFigures; ++at) places[at] = std::max(places[at], part.places[at]);
  }
  run_tasks(threads, parts.size(), [&](std::size_t at) { parts[at].rescale(places); });

  ArrowTable table;
  for (const std::string name :
       {"account", "symbol", "currency", "direction", "quantity", "open_id", "close_id", "open_time",
        "close_time", "open_price", "close_price", "fees", "pnl"})
    table.fields.push_back({name, name.ends_with("_time") ? "tsn:UTC" : "u"});
  for (std::size_t at = 0; at < kFigures; ++at)
    table.fields[kFigureColumns[at]].format = as_floats ? "g" : fmt::format("d:38,{}", places[at]);
  for (MatchPart& part : parts) std::ranges::move(part.chunks, std::back_inserter(table.chunks));
  return table;
}

}  // namespace deltamatch::bindings
