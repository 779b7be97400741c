#include "deltamatch/loader.hpp"
#include "deltamatch/wire.hpp"
#include "feeds/block.hpp"
#include "feeds/source.hpp"
#include "tests/fuzz/targets.hpp"
#include "values/invariant.hpp"

namespace deltamatch::fuzz {
namespace {

void for_each_run(std::string_view bytes, const std::function<void(Rows&)>& visit) {
  static Rows rows;
  const Reading reading;
  const Settings settings;
  MemoryBytes source(bytes);
  for (RowReader file("f", source, reading, settings, RowReader::Extent::kFile); file.read(rows);)
    visit(rows);
}

/// One engine is given each run as it was read, and matches once. The other is given it through the wire
/// form, a row at a time, and matches after each.
class Twins {
 public:
  void book(Rows& rows) {
    static Rows sent;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string bytes = to_wire(rows, row, row + 1);
      from_wire(bytes, sent);
      invariant(sent.size() == 1, "a row that was read can be sent");
      Loader loader(by_row_);
      loader.book(sent);
      loader.finish(1);
    }
    Loader(at_once_).book(rows);
  }

  void require_same() {
    Loader(at_once_).finish(1);
    invariant(at_once_.daily() == by_row_.daily(), "the wire form loses nothing");
    invariant(at_once_.unmatched() == by_row_.unmatched() && at_once_.positions() == by_row_.positions(),
              "the Delta Table equals a rebuild from the Daily Table");
  }

 private:
  const Settings settings_{.account_methods = {{"P", Method::kAverage}}};
  Engine at_once_{settings_};
  Engine by_row_{settings_};
};

}  // namespace

void read_file(std::string_view bytes) {
  Twins twins;
  try {
    for_each_run(bytes, [&](Rows& rows) { twins.book(rows); });
  } catch (const InputError&) {
    return;
  }
  twins.require_same();
}

void read_wire(std::string_view bytes) {
  static Rows rows;
  try {
    from_wire(bytes, rows);
  } catch (const InputError&) {
    return;
  }
  Twins twins;
  twins.book(rows);
  twins.require_same();
}

std::string wire_seed() {
  std::string seed;
  for_each_run(kEveryKindOfRow, [&](Rows& rows) { seed = to_wire(rows, 0, rows.size()); });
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
