#include "store/format/column_values.hpp"
#include "store/format/row_collector.hpp"

/// Format 1 is frozen, so this file has its own list of columns.
namespace deltamatch {
namespace format_1 {
namespace {

enum Part : std::uint8_t {
  kFlags,
  kScales,
  kSeqs,
  kTimes,
  kQuantities,
  kPrices,
  kFees,
  kSeldom,
  kTailSizes,
  kTails
};

enum Flag : std::uint32_t {
  kHasTime = 1U << 8,
  kHasDate = 1U << 9,
  kDateImplied = 1U << 10,
  kHasQuantity = 1U << 11,
  kHasPrice = 1U << 12,
  kHasFee = 1U << 13,
  kHasMultiplier = 1U << 14,
  kScaled = 1U << 15,
  kWide = 1U << 16,
  kExtended = 1U << 17,
  kNewKey = 1U << 18,
  kNewSource = 1U << 19,
  kNewDate = 1U << 20,
  kLineGap = 1U << 21,
  kDecision = 1U << 22
};

enum Mark : std::uint8_t { kCorrection = 1, kWholeRow = 2, kCarried = 4, kRatio = 8 };

void read_words(std::uint64_t flags, TradeView& row) {
  row.action = static_cast<Action>(flags & 7);
  row.side = static_cast<Side>(flags >> 3 & 3);
  row.effect = static_cast<Effect>(flags >> 5 & 3);
  if (row.action > Action::kExpire || !has_word(row.side) || !has_word(row.effect)) Decoder::refuse();
  row.date_implied = (flags & kDateImplied) != 0;
  row.from_format_1 = true;
}

void read_tail(Decoder tail, std::uint64_t flags, Figures figures, TradeView& row) {
  const Decimal multiplier = (flags & kScaled) != 0 ? stored::value_in_full<Decimal>(tail) : 1;
  if ((flags & kWide) != 0) figures = stored::value_in_full<Figures>(tail);
  if ((flags & kHasQuantity) != 0) row.quantity = figures.quantity;
  if ((flags & kHasPrice) != 0) row.price = figures.price;
  if ((flags & kHasFee) != 0) row.fee = figures.fee;
  if ((flags & kHasMultiplier) != 0) row.multiplier = multiplier;
  tail.text(row.id);
  if ((flags & kExtended) != 0) {
    const auto marks = stored::value_in_full<std::uint8_t>(tail);
    row.correction = (marks & kCorrection) != 0;
    row.whole_row = (marks & kWholeRow) != 0;
    if ((marks & kCarried) != 0) row.original_quantity = stored::value_in_full<Decimal>(tail);
    if ((marks & kRatio) != 0) row.ratio = stored::value_in_full<Ratio>(tail);
    for (auto* text : {&row.ref, &row.lot, &row.order, &row.alias, &row.attributes}) tail.text(*text);
  }
  if (!tail.done()) Decoder::refuse();
}

}  // namespace
}  // namespace format_1

[[gnu::flatten]] void decode_format_1_rows(Decoder& in, std::size_t count, RowCollector& rows) {
  using namespace format_1;
  std::array<Decoder, kTails + 1> parts;
  for (Decoder& part : parts) part = Decoder(in.take(in.next()));
  Decoder& seldom = parts[kSeldom];
  Seq seq = 0;
  BookKey key;
  std::string_view source;
  std::int64_t time = 0;
  std::int64_t price = 0;
  std::uint32_t date = 0;
  std::uint32_t line = 0;
  for (; count > 0; --count) {
    const std::uint64_t flags = parts[kFlags].next();
    seq += static_cast<Seq>(unzigzag(parts[kSeqs].next()));
    if ((flags & kNewKey) != 0) {
      for (auto* part : {&key.account, &key.symbol, &key.currency}) seldom.text(*part);
    }
    if ((flags & kNewSource) != 0) seldom.text(source);
    if ((flags & kNewDate) != 0) date += static_cast<std::uint32_t>(unzigzag(seldom.next()));
    if ((flags & kLineGap) != 0) line += static_cast<std::uint32_t>(unzigzag(seldom.next()));
    StoredRow stored{{}, source, line};
    if ((flags & kDecision) != 0) {
      stored.trade = static_cast<std::int64_t>(seldom.next());
      stored.since = static_cast<std::int64_t>(seq + seldom.next());
    }

    const auto scales = static_cast<unsigned char>(parts[kScales].take(1)[0]);
    const auto round = [&](Part part, std::int64_t base) {
      const auto divisor = static_cast<std::uint64_t>(stored::kDivisors[scales >> 2 * (part - kTimes) & 3]);
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) +
                                       static_cast<std::uint64_t>(unzigzag(parts[part].next())) * divisor);
    };
    time = round(kTimes, time);
    price = round(kPrices, price);
    TradeView& row = stored.fields;
    read_words(flags, row);
    if ((flags & kHasTime) != 0) row.time = time_from(time);
    if ((flags & kHasDate) != 0) row.trade_date = date_from(static_cast<std::int32_t>(date));
    row.account = key.account;
    row.symbol = key.symbol;
    row.currency = key.currency;
    read_tail(Decoder(parts[kTails].take(parts[kTailSizes].next())), flags,
              {widen<9>(round(kQuantities, 0)), widen<9>(price), widen<9>(round(kFees, 0))}, row);
    rows.add(seq, stored);
  }
}

}  // namespace deltamatch
