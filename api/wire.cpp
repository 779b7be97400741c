#include "deltamatch/wire.hpp"

#include "api/internals.hpp"
#include "tables/trade_rows.hpp"
#include "values/codec.hpp"

namespace deltamatch {
namespace {

constexpr std::string_view kMagic = "deltamatch rows 1\n";

/// The attribute as which a row's remarks travel. It is the last column, if it is one.
constexpr std::string_view kRemarksColumn = "__remarks";

using Attribute = std::pair<std::size_t, std::string_view>;

/// A row starts with its line and these marks. With none, a `FullRow` follows.
enum PlainMark : std::uint8_t { kIsPlain = 1, kIsBuy = 2, kDateImplied = 4, kHasFee = 8, kFirstEffect = 16 };

template <class Codec>
void plain_layout(Codec& codec, PlainTrade& trade) {
  codec.count(trade.time);
  codec.count(trade.date);
  for (auto* figure : {&trade.quantity, &trade.price, &trade.fee}) codec.number(*figure);
  for (auto* text : {&trade.id, &trade.key.account, &trade.key.symbol, &trade.key.currency, &trade.order})
    codec.text(*text);
}

struct FullRow {
  TradeView trade;
  std::vector<Attribute> attributes;

  template <class Codec>
  void layout(Codec& codec) {
    const auto optional = [&](auto& field, auto code) {
      bool given = field.has_value();
      codec.number(given);
      if (given) code(field ? *field : field.emplace());
    };
    const auto decimal = [&](Decimal& figure) { codec.decimal(figure); };
    for_each_of<Action, Side, Effect, bool>([&](auto& value) { codec.number(value); });
    for_each_of<std::optional<Time>, std::optional<Date>>(
        [&](auto& value) { optional(value, [&](auto& moment) { codec.count(moment); }); });
    for_each_of<std::string_view>([&](auto& value) { codec.text(value); });
    for_each_of<std::optional<Decimal>>([&](auto& value) { optional(value, decimal); });
    for_each_of<std::optional<Ratio>>([&](auto& value) {
      optional(value, [&](Ratio& ratio) {
        decimal(ratio.new_shares);
        decimal(ratio.old_shares);
      });
    });
    codec.list(attributes, [&](Attribute& attribute) {
      codec.number(attribute.first);
      codec.text(attribute.second);
    });
  }

  /// The columns of the first type, then those of the second, and so on. A released server reads these runs,
  /// so a later column travels as an attribute.
  template <class... Values, class Visit>
  void for_each_of(Visit visit) {
    const auto of_type = [&]<class Value>(std::type_identity<Value> /*type*/) {
      for_each_column([&]<class Column>(Column column) {
        if constexpr (std::is_same_v<typename Column::Value, Value> && Column::kSinceFormat == 1)
          visit(column.in(trade));
      });
    };
    (of_type(std::type_identity<Values>()), ...);
  }
};

void require(bool holds) {
  if (!holds) throw InputError("it is not rows as this release's `replay --to` sends them");
}

[[gnu::flatten]] PlainTrade read_plain(Decoder& in, std::uint64_t marks) {
  require((marks & kIsPlain) != 0 && marks / kFirstEffect <= static_cast<unsigned>(Effect::kClose));
  PlainTrade trade{};
  plain_layout(in, trade);
  trade.side = (marks & kIsBuy) != 0 ? Side::kBuy : Side::kSell;
  trade.effect = static_cast<Effect>(marks / kFirstEffect);
  trade.date_implied = (marks & kDateImplied) != 0;
  trade.has_fee = (marks & kHasFee) != 0;
  require(trade.has_fee || trade.fee == 0);
  return trade;
}

/// Its attributes are packed into `packed`.
TradeView read_full(Decoder& in, std::size_t columns, std::string& packed) {
  FullRow row;
  row.layout(in);
  TradeView& trade = row.trade;
  row.for_each_of<Action, Side, Effect>([](auto value) { require(has_word(value)); });
  row.for_each_of<std::string_view>([](std::string_view text) { require(is_utf8(text)); });
  packed.clear();
  std::size_t least = 0;
  for (const auto& [column, value] : row.attributes) {
    require(column >= std::exchange(least, column + 1) && column <= columns && is_utf8(value));
    column == columns ? void(trade.remarks = value)
                      : append_attribute(packed, static_cast<AttributeColumn>(column), value);
  }
  trade.attributes = packed;
  return trade;
}

/// A rejected row's own text stayed with its sender, so it is shown as a line of JSON.
std::string text_of_row(std::string_view bytes, const Batch& batch) {
  Decoder in(bytes);
  std::string packed;
  const std::uint64_t marks = in.next();
  const TradeView trade =
      marks != 0 ? view_of(read_plain(in, marks)) : read_full(in, batch.columns().size(), packed);
  TextBuffer text;
  RowWriter out(TableFormat::kJson, daily_columns(names_in(batch.columns())), text, "");
  write_daily_row(0, trade, batch.columns().size(), out);
  return '{' + std::string(text.view().substr(text.view().find(',') + 1));
}

bool are_texts_utf8(const PlainTrade& trade) {
  const std::array texts{trade.id, trade.key.account, trade.key.symbol, trade.key.currency, trade.order};
  // They stand together, and are nearly always ASCII, as are the lengths between them.
  unsigned char bits = 0;
  for (const char byte : std::string_view(texts.front().begin(), texts.back().end()))
    bits |= static_cast<unsigned char>(byte);
  return bits < 0x80 || std::ranges::all_of(texts, is_utf8);
}

void read_rows(Decoder& in, Block& block) {
  std::string_view source;
  in.text(source);
  require(is_utf8(source));
  block.text.truncate(0);
  block.reset(source);
  block.first_line = 0;
  block.text_of_record = text_of_row;
  std::vector<std::string_view> columns;
  in.list(columns, [&](std::string_view& name) {
    in.text(name);
    if (name == kRemarksColumn) return;
    require(!name.empty() && is_utf8(name) && !is_reserved_column(name) &&
            block.batch.attribute_column(name) == columns.size() - 1);
  });
  for (std::string packed; !in.done();) {
    std::uint32_t line = 0;
    in.number(line);
    const char* const start = in.rest().data();
    const auto record = [&] { return Record{line, {start, in.rest().data()}}; };
    const auto add = [&](TradeView trade) {
      if (auto fault = block.add(trade, record())) block.reject({line, ""}, std::move(*fault));
    };
    if (const std::uint64_t marks = in.next(); marks != 0) {
      const PlainTrade trade = read_plain(in, marks);
      require(are_texts_utf8(trade));
      if (!block.add(trade, record())) add(view_of(trade));
    } else {
      add(read_full(in, block.batch.columns().size(), packed));
    }
  }
  // A file that ran newest first was read bottom-up.
  if (!std::ranges::is_sorted(block.added, {}, &Record::line))
    std::ranges::stable_sort(block.added, {}, &Record::line);
  Batch::Occurrences seen;
  block.batch.derive_ids(seen);
}

}  // namespace

std::string wire_start(Rows& rows) {
  const Batch& batch = block_of(rows).batch;
  Encoder out{std::string(kMagic)};
  out.text(batch.source());
  out.number(batch.columns().size() + static_cast<std::size_t>(batch.has_remarks));
  for (std::size_t column = 0; column < batch.columns().size(); ++column) out.text(batch.columns()[column]);
  if (batch.has_remarks) out.text(kRemarksColumn);
  return std::move(out.bytes);
}

[[gnu::flatten]] void append_wire_row(Rows& rows, std::size_t index, std::string& run) {
  Batch& batch = block_of(rows).batch;
  const Batch::Entry& entry = batch.entries()[index];
  const Row& own = batch.rows()[index];
  const BookKey key = batch.key_of(index);
  Encoder out;
  out.bytes.swap(run);
  out.number(own.line);
  if (auto plain = as_plain(own, key); plain && plain->attributes.empty() && !entry.derivative) {
    out.number(kIsPlain + kIsBuy * unsigned{own.side == Side::kBuy} +
               kDateImplied * unsigned{own.date_implied} + kHasFee * unsigned{own.has_fee} +
               kFirstEffect * static_cast<unsigned>(own.effect));
    plain_layout(out, *plain);
    return run.swap(out.bytes);
  }
  FullRow row{unpack(own, key), {}};
  row.trade.derivative = entry.derivative;
  for_each_attribute(row.trade.attributes, [&](AttributeColumn column, std::string_view value) {
    row.attributes.emplace_back(column, value);
  });
  std::ranges::sort(row.attributes);
  if (!row.trade.remarks.empty()) row.attributes.emplace_back(batch.columns().size(), row.trade.remarks);
  out.number(0U);
  row.layout(out);
  run.swap(out.bytes);
}

std::string to_wire(Rows& rows, std::size_t first, std::size_t end) {
  std::string run = wire_start(rows);
  for (std::size_t at = first; at < end; ++at) append_wire_row(rows, at, run);
  return run;
}

void from_wire(std::string_view bytes, Rows& rows) {
  require(bytes.starts_with(kMagic));
  try {
    Decoder in(bytes.substr(kMagic.size()));
    read_rows(in, block_of(rows));
  } catch (const StoreError&) {
    require(false);
  }
}

}  // namespace deltamatch
