#include "store/format/row_codec.hpp"

#include "engine/rows/validation.hpp"

namespace deltamatch {
namespace {

enum ColumnOf : std::uint8_t {
  kFlags,
  kScales,
  kSeqs,
  kTimes,
  kQuantities,
  kPrices,
  kFees,
  kRare,
  kTailSizes,
  kTails
};

/// What a row has in the `kRare` column, as flag bits.
enum Rare : std::uint32_t {
  kNewKey = 1U << 18,
  kNewSource = 1U << 19,
  kNewDate = 1U << 20,
  kLineGap = 1U << 21,
  kDecision = 1U << 22
};

/// Times and figures are mostly round, so each is written over the first of these that divides it.
constexpr std::array<std::int64_t, 4> kDivisors{1'000'000'000, 10'000'000, 1000, 1};

template <unsigned Index>
using Scale = std::integral_constant<unsigned, Index>;

std::int64_t wrapping_difference(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) - static_cast<std::uint64_t>(right));
}

[[gnu::always_inline]] inline unsigned put_round(char*& column, std::int64_t value) {
  char* out = column;
  const auto put_over = [&](auto index) {
    constexpr std::int64_t kDivisor = kDivisors[index()];
    if (value % kDivisor != 0) return false;
    put_varint(out, zigzag(value / kDivisor));
    return true;
  };
  unsigned scale = 0;
  const auto first_of = [&](auto... scales) {
    static_cast<void>(((scale = scales(), put_over(scales)) || ...));
  };
  first_of(Scale<0>(), Scale<1>(), Scale<2>(), Scale<3>());
  column = out;
  return scale;
}

std::uint32_t flags_of(const Row& row) {
  std::uint32_t flags = static_cast<unsigned>(row.action) | static_cast<unsigned>(row.side) << 3 |
                        static_cast<unsigned>(row.effect) << 5;
  unsigned bit = 7;
  for (const bool flag :
       {row.named_lot, row.has_time, row.has_date, row.date_implied, row.has_quantity, row.has_price,
        row.has_fee, row.has_multiplier, row.scaled, row.wide, row.extended}) {
    flags |= static_cast<unsigned>(flag) << bit++;
  }
  return flags;
}

void set_flags(Row& row, std::uint64_t flags) {
  row.action = static_cast<Action>(flags & 7);
  row.side = static_cast<Side>(flags >> 3 & 3);
  row.effect = static_cast<Effect>(flags >> 5 & 3);
  auto flag = [flags, bit = 7]() mutable { return (flags >> bit++ & 1) != 0; };
  row.named_lot = flag();
  row.has_time = flag();
  row.has_date = flag();
  row.date_implied = flag();
  row.has_quantity = flag();
  row.has_price = flag();
  row.has_fee = flag();
  row.has_multiplier = flag();
  row.scaled = flag();
  row.wide = flag();
  row.extended = flag();
}

bool same_text(std::string_view left, std::string_view right) {
  return left.size() == right.size() && (left.data() == right.data() || same_bytes(left.data(), right));
}

/// A file's rows have lines that rise with their `seq`.
std::uint32_t expected_line(const Row& last, Seq seq) {
  return static_cast<std::uint32_t>(last.line + (seq - last.seq));
}

/// The engine reads a tail without checking its bounds.
bool has_whole_tail(const SavedRow& saved) {
  const Row& row = saved.row;
  Decoder tail({row.tail, saved.tail_size});
  tail.take((row.scaled ? sizeof(Decimal) : 0) + (row.wide ? sizeof(Figures) : 0));
  tail.take(tail.next());
  if (!row.extended) return tail.done();
  tail.take(extension_figures_size(tail.take(1)[0]));
  for (int text = 0; text < 4; ++text) tail.take(tail.next());
  for (Decoder attributes(tail.take(tail.next())); !attributes.done(); attributes.take(attributes.next()))
    attributes.take(sizeof(AttributeColumn));
  return tail.done();
}

/// Whether admission could have let it in, as matching takes for granted.
bool is_admissible(const SavedRow& saved) {
  const Row& row = saved.row;
  if (row.action > Action::kExpire || row.side > Side::kSell || row.effect > Effect::kClose ||
      !has_whole_tail(saved))
    return false;
  if (!is_edit(row.action) && !(row.has_time && row.has_date)) return false;
  const bool has_rare_figures = row.wide || row.scaled || (row.extended && *row.id().end() != 0);
  if (row.action == Action::kNew && !has_rare_figures)
    return row.side != Side::kNone && row.has_quantity && row.has_price && row.quantity > 0;
  const Figures figures = row.figures();
  return (row.has_quantity || figures.quantity == 0) && (row.has_price || figures.price == 0) &&
         (row.has_fee || figures.fee == 0) && (row.has_multiplier || !row.scaled) &&
         !validate(unpack(row, saved.key));
}

}  // namespace

[[gnu::noinline]] void RowEncoder::make_room(std::size_t size) {
  room_ = size + (std::size_t{1} << 15);
  for (Column& column : columns_) {
    const auto used = static_cast<std::size_t>(column.end - column.bytes.data());
    if (column.bytes.size() < used + room_) column.bytes.resize(2 * used + room_);
    column.end = column.bytes.data() + used;
  }
}

[[gnu::flatten]] void RowEncoder::add(const SavedRow& saved) {
  const std::size_t most = saved.tail_size + key_bound(saved.key) + saved.source.size() + 6 * kMaxVarintSize;
  if (room_ < most) make_room(most);
  room_ -= most;
  const Row& row = saved.row;
  std::uint32_t flags = flags_of(row);
  char* rare = columns_[kRare].end;
  if (!same_text(saved.key.symbol, last_key_.symbol) || !same_text(saved.key.account, last_key_.account) ||
      !same_text(saved.key.currency, last_key_.currency)) {
    flags |= kNewKey;
    put_key(rare, last_key_ = saved.key);
  }
  if (!same_text(saved.source, last_source_)) {
    flags |= kNewSource;
    put_text(rare, last_source_ = saved.source);
  }
  if (row.date != last_.date) {
    flags |= kNewDate;
    put_varint(rare, zigzag(row.date - last_.date));
  }
  if (const std::uint32_t gap = row.line - expected_line(last_, row.seq); gap != 0) {
    flags |= kLineGap;
    put_varint(rare, zigzag(static_cast<std::int32_t>(gap)));
  }
  if (saved.since != 0) {
    flags |= kDecision;
    put_varint(rare, saved.trade);
    put_varint(rare, saved.since - row.seq);
  }
  columns_[kRare].end = rare;
  put_varint(columns_[kFlags].end, flags);
  put_varint(columns_[kSeqs].end, zigzag(static_cast<std::int64_t>(row.seq - last_.seq)));
  const unsigned scales = put_round(columns_[kTimes].end, wrapping_difference(row.time, last_.time)) |
                          put_round(columns_[kQuantities].end, row.quantity) << 2 |
                          put_round(columns_[kPrices].end, wrapping_difference(row.price, last_.price)) << 4 |
                          put_round(columns_[kFees].end, row.fee) << 6;
  *columns_[kScales].end++ = static_cast<char>(scales);
  put_varint(columns_[kTailSizes].end, saved.tail_size);
  put_raw(columns_[kTails].end, {row.tail, saved.tail_size});
  last_ = row;
  ++count_;
}

void RowEncoder::finish(Encoder& out) {
  out.number(count_);
  for (Column& column : columns_) {
    out.text({column.bytes.data(), column.end});
    column.end = column.bytes.data();
  }
  count_ = 0;
  last_ = {};
  last_key_ = {};
  last_source_ = {};
}

[[gnu::flatten]] void decode_rows(Decoder& in, std::vector<SavedRow>& rows) {
  const std::size_t count = in.next();
  std::array<Decoder, RowEncoder::kColumns> columns;
  for (Decoder& column : columns) column = Decoder(in.take(in.next()));
  Decoder& rare = columns[kRare];
  rows.clear();
  rows.reserve(std::min(count, columns[kScales].rest().size()));
  SavedRow saved;
  Row& row = saved.row;
  while (rows.size() < count) {
    const std::uint64_t flags = columns[kFlags].next();
    set_flags(row, flags);
    const Seq seq = row.seq + static_cast<Seq>(unzigzag(columns[kSeqs].next()));
    row.line = expected_line(row, seq);
    row.seq = seq;
    if ((flags & kNewKey) != 0) {
      for (auto* part : {&saved.key.account, &saved.key.symbol, &saved.key.currency}) rare.text(*part);
    }
    if ((flags & kNewSource) != 0) rare.text(saved.source);
    if ((flags & kNewDate) != 0) row.date += static_cast<std::int32_t>(unzigzag(rare.next()));
    if ((flags & kLineGap) != 0) row.line += static_cast<std::uint32_t>(unzigzag(rare.next()));
    saved.trade = (flags & kDecision) != 0 ? rare.next() : 0;
    saved.since = (flags & kDecision) != 0 ? seq + rare.next() : 0;

    const auto scales = static_cast<unsigned char>(columns[kScales].take(1)[0]);
    const auto round = [&](ColumnOf column, std::int64_t base) {
      const auto divisor = static_cast<std::uint64_t>(kDivisors[scales >> 2 * (column - kTimes) & 3]);
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) +
                                       static_cast<std::uint64_t>(unzigzag(columns[column].next())) *
                                           divisor);
    };
    row.time = round(kTimes, row.time);
    row.quantity = round(kQuantities, 0);
    row.price = round(kPrices, row.price);
    row.fee = round(kFees, 0);
    saved.tail_size = columns[kTailSizes].next();
    row.tail = columns[kTails].take(saved.tail_size).data();
    if (!is_admissible(saved)) Decoder::refuse();
    rows.push_back(saved);
  }
}

}  // namespace deltamatch
