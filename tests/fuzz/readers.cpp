#include "api/wire.hpp"
#include "engine/core.hpp"
#include "feeds/source.hpp"
#include "feeds/trade_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "values/invariant.hpp"

namespace deltamatch::fuzz {
namespace {

void for_each_block(std::string_view bytes, const std::function<void(Block&)>& visit) {
  static Block block;
  static const Reading kReading({});
  const Settings settings;
  MemoryBytes source(bytes);
  for (TradeFile file("f", source, kReading, settings, TradeFile::Extent::kFile); file.next(block);) {
    file.parse(block);
    file.finish(block);
    visit(block);
  }
}

/// One engine is given each block as it was read, and matches once. The other is given it through the wire
/// form, a row at a time, and matches after each.
class Twins {
 public:
  void book(Block& block) {
    static Block sent;
    for (std::size_t row = 0; row < block.batch.rows().size(); ++row) {
      const std::string bytes = to_wire(block.batch, row, row + 1);
      from_wire(bytes, sent);
      invariant(sent.batch.rows().size() == 1, "a row that was read can be sent");
      apply(sent, by_row_);
      core_of(by_row_).match();
    }
    apply(block, at_once_);
  }

  void require_same() {
    core_of(at_once_).match();
    invariant(at_once_.daily() == by_row_.daily(), "the wire form loses nothing");
    invariant(at_once_.unmatched() == by_row_.unmatched() && at_once_.positions() == by_row_.positions(),
              "the Delta Table equals a rebuild from the Daily Table");
  }

 private:
  static void apply(Block& block, Engine& engine) {
    core_of(engine).prepare(block.batch, false);
    core_of(engine).apply();
  }

  const Settings settings_{.account_methods = {{"P", Method::kAverage}}};
  Engine at_once_{settings_};
  Engine by_row_{settings_};
};

}  // namespace

void read_file(std::string_view bytes) {
  Twins twins;
  try {
    for_each_block(bytes, [&](Block& block) { twins.book(block); });
  } catch (const InputError&) {
    return;
  }
  twins.require_same();
}

void read_wire(std::string_view bytes) {
  static Block block;
  try {
    from_wire(bytes, block);
  } catch (const InputError&) {
    return;
  }
  Twins twins;
  twins.book(block);
  twins.require_same();
}

std::string wire_seed() {
  std::string seed;
  for_each_block(kEveryKindOfRow,
                 [&](Block& block) { seed = to_wire(block.batch, 0, block.batch.rows().size()); });
  return seed;
}

void read_number_text(std::string_view text) {
  try {
    std::optional<Decimal> quick;
    read_number(trim(text), DecimalMark::kPoint, "", quick);
    invariant(quick == read_written_number(trim(text), DecimalMark::kPoint, ""), "both readers agree");
    invariant(!quick || Decimal::parse(quick->to_string()) == quick, "a number reads back");
  } catch (const RowError&) {
    return;
  }
}

void read_time_text(std::string_view text) {
  std::optional<Time> time;
  try {
    time = read_moment("", text, {});
  } catch (const InputError&) {
    return;
  }
  invariant(!time || !is_in_range(*time) || read_moment("", to_string(*time), {}) == time,
            "a time reads back");
}

}  // namespace deltamatch::fuzz
