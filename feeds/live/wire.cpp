#include "feeds/live/wire.hpp"

#include "deltamatch/replay.hpp"
#include "feeds/tables/trade_rows.hpp"

namespace deltamatch {
namespace {

constexpr std::string_view kMagic = "deltamatch rows 1\n";

using Attribute = std::pair<std::size_t, std::string_view>;

struct WireRow {
  std::uint32_t line = 0;
  TradeView trade;
  std::vector<Attribute> attributes;

  template <class Codec>
  void layout(Codec& codec) {
    const auto optional = [&](auto& field, auto code) {
      bool given = field.has_value();
      codec.number(given);
      if (given) code(field ? *field : field.emplace());
    };
    const auto since_1970 = [&]<class Moment>(Moment& moment) {
      auto count = moment.time_since_epoch().count();
      codec.number(count);
      moment = Moment(typename Moment::duration(count));
    };
    const auto decimal = [&](Decimal& figure) { codec.decimal(figure); };
    codec.number(line);
    codec.number(trade.action);
    codec.number(trade.side);
    codec.number(trade.effect);
    for (bool* mark : {&trade.derivative, &trade.correction, &trade.whole_row, &trade.date_implied})
      codec.number(*mark);
    optional(trade.time, since_1970);
    optional(trade.trade_date, since_1970);
    for (auto* text : texts()) codec.text(*text);
    for (auto* figure :
         {&trade.quantity, &trade.price, &trade.fee, &trade.multiplier, &trade.original_quantity})
      optional(*figure, decimal);
    optional(trade.ratio, [&](Ratio& ratio) {
      decimal(ratio.new_shares);
      decimal(ratio.old_shares);
    });
    codec.list(attributes, [&](Attribute& attribute) {
      codec.number(attribute.first);
      codec.text(attribute.second);
    });
  }

  std::array<std::string_view*, 8> texts() {
    return {&trade.id,       &trade.ref, &trade.account, &trade.symbol,
            &trade.currency, &trade.lot, &trade.order,   &trade.alias};
  }
};

void require(bool holds) {
  if (!holds) throw InputError("it is not rows as this release's `replay --to` sends them");
}

/// A rejected row's own text stayed with its sender, so it is shown as a line of JSON.
std::string text_of_row(std::string_view bytes, const Batch& batch) {
  Decoder in(bytes);
  WireRow row;
  row.layout(in);
  std::string packed;
  for (const auto& [column, value] : row.attributes)
    append_attribute(packed, static_cast<AttributeColumn>(column), value);
  row.trade.attributes = packed;
  TextBuffer text;
  RowWriter out(TableFormat::kJson, daily_columns(names_in(batch.columns())), text, "");
  write_daily_row(0, row.trade, batch.columns().size(), out);
  return '{' + std::string(text.view().substr(text.view().find(',') + 1));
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
    require(!name.empty() && is_utf8(name) && !is_reserved_column(name) &&
            block.batch.attribute_column(name) == columns.size() - 1);
  });
  for (std::string packed; !in.done(); packed.clear()) {
    const std::string_view rest = in.rest();
    WireRow row;
    row.layout(in);
    TradeView& trade = row.trade;
    require(trade.action <= Action::kExpire && trade.side <= Side::kSell && trade.effect <= Effect::kClose);
    for (const std::string_view* text : row.texts()) require(is_utf8(*text));
    std::size_t least = 0;
    for (const auto& [column, value] : row.attributes) {
      require(column >= std::exchange(least, column + 1) && column < columns.size() && is_utf8(value));
      append_attribute(packed, static_cast<AttributeColumn>(column), value);
    }
    trade.attributes = packed;
    const Record record{row.line, rest.substr(0, rest.size() - in.rest().size())};
    if (auto fault = block.add(trade, record)) block.reject({row.line, ""}, std::move(*fault));
  }
  // A file that ran newest first was read bottom-up.
  if (!std::ranges::is_sorted(block.added, {}, &Record::line))
    std::ranges::stable_sort(block.added, {}, &Record::line);
  Batch::Occurrences seen;
  block.batch.derive_ids(seen);
}

}  // namespace

WireWriter::WireWriter(Batch& batch) : batch_(batch) {
  Encoder out{std::string(kMagic)};
  out.text(batch.source());
  out.number(batch.columns().size());
  for (std::size_t column = 0; column < batch.columns().size(); ++column) out.text(batch.columns()[column]);
  start_ = std::move(out.bytes);
}

std::string_view WireWriter::row(std::size_t index) {
  const Batch::Entry& entry = batch_.entries()[index];
  const char* key = entry.packed_key.data();
  WireRow row{batch_.rows()[index].line, unpack(batch_.rows()[index], take_key(key)), {}};
  row.trade.derivative = entry.derivative;
  for_each_attribute(row.trade.attributes, [&](AttributeColumn column, std::string_view value) {
    row.attributes.emplace_back(column, value);
  });
  std::ranges::sort(row.attributes);
  row_.bytes.clear();
  row.layout(row_);
  return row_.bytes;
}

std::string to_wire(Batch& batch, std::size_t first, std::size_t end) {
  WireWriter wire(batch);
  std::string run = wire.start();
  for (std::size_t at = first; at < end; ++at) run += wire.row(at);
  return run;
}

void from_wire(std::string_view bytes, Block& block) {
  require(bytes.starts_with(kMagic));
  try {
    Decoder in(bytes.substr(kMagic.size()));
    read_rows(in, block);
  } catch (const StoreError&) {
    require(false);
  }
}

}  // namespace deltamatch
