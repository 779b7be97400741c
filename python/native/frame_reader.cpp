#include "python/native/frame_reader.hpp"

#include <fmt/format.h>

#include "feeds/newest_first.hpp"
#include "python/native/frame_cells.hpp"

namespace deltamatch::bindings {
namespace {

/// Columns are recognised from the start of the frame as CSV, so that there is one way of doing it.
CsvHeader header_of(const Frame& frame, const Reading& reading, const Settings& settings) {
  constexpr std::size_t kRowsShown = 200;
  if (frame.names().size() > kMostColumns)
    throw InputError(fmt::format("it has over {} columns", kMostColumns));
  std::string text;
  for (const std::string& name : frame.names()) text += as_csv_cell(name) + ',';
  if (!text.empty()) text.back() = '\n';
  for (std::size_t row = 0; row < std::min(kRowsShown, frame.size()); ++row)
    text += frame.text_of(row) + '\n';
  const std::size_t size = text.size();
  text.resize(size + TextBuffer::kPadding);
  std::optional<UnknownLayout> why_not;
  const auto header = find_csv_header({{text.data(), size}, true, false, reading, settings}, why_not);
  if (header && header->preamble.titles == 0 && header->layout->names.size() == frame.names().size() &&
      header->delimiter == ',')
    return *header;

  const std::vector<std::string_view> names(frame.names().begin(), frame.names().end());
  const auto missing = Layout(names, profile_for_header(names, reading)).missing(!reading.undated);
  if (missing.empty()) throw InputError("its columns' names cannot be read as a header");
  throw InputError(fmt::format("found no column for {} among {}: name each, as columns={{\"{}\": \"NAME\"}}",
                               fmt::join(missing, ", "), printable(fmt::format("{}", fmt::join(names, ", "))),
                               missing.front()));
}

}  // namespace

FrameReader::FrameReader(std::string name, const Frame& frame, const Reading& reading,
                         const Settings& settings, Extent extent, const Interruption& interruption)
    : name_(std::move(name)),
      frame_(frame),
      interruption_(interruption),
      header_(header_of(frame, reading, settings)),
      layout_(*header_.layout),
      source_(*header_.profile, reading) {
  if (!source_.profile.joins.empty()) {
    throw InputError("the profile " + source_.profile.name +
                     " joins the rows of a file to each other: give the file's path in place of a frame");
  }
  source_.undated = reading.undated;
  source_.settings = &settings;
  source_.has_accounts = layout_.has(Field::kAccount);
  const Conventions seen = extent == Extent::kWhole ? learn_conventions() : Conventions();
  seen.apply_to(source_, DecimalMark::kLikelyPoint);
  notes_ = notes_on(source_, seen, layout_.unmet);
  if (!layout_.has_side() && !source_.signed_quantity) {
    if (extent == Extent::kWhole)
      throw InputError(
          R"(found no column for side, and no quantity with a sign: name it, as columns={"side": "NAME"})");
    source_.signed_quantity = true;
    notes_.emplace_back("there is no column for side, so every row with a quantity is a trade, by its sign");
  }
  if (const Broker* broker = Broker::of(source_.profile)) plan_rewrites(*broker, extent);
  if (extent == Extent::kPart || layout_.has(Field::kSeq)) return;
  const auto read_next = [&](Block& block) {
    if (!next_run(block)) return false;
    parse(block);
    finish(block);
    return true;
  };
  if (reverse_if_newest_first(source_.profile.ties, read_next, held_))
    notes_.emplace_back("the rows run newest first, so they were taken from the bottom up");
}

template <class Visit>
void FrameReader::for_each_row(Visit visit) const {
  for (const Frame::Run& run : frame_.runs()) {
    interruption_.check();
    FrameCells rows(frame_, run, layout_, source_.decimal_mark, false);
    for (std::size_t row = 0; row < run.size; ++row) {
      rows.move_to(row);
      if (!visit(rows.cells())) return;
    }
  }
}

Conventions FrameReader::learn_conventions() const {
  constexpr std::size_t kLeastRows = 200;
  std::vector<std::size_t> numbers;
  for (std::size_t at = 0; at < layout_.names.size(); ++at) {
    if (frame_.type(at).is_number() && at != layout_.cell(Field::kTime) &&
        at != layout_.cell(Field::kTradeDate))
      numbers.push_back(at);
  }
  const auto is_typed = [&](std::size_t at) {
    return at == layout_.names.size() || std::ranges::count(numbers, at) > 0;
  };
  const bool has_typed_figures = is_typed(layout_.cell(Field::kQuantity)) &&
                                 is_typed(layout_.cell(Field::kPrice)) &&
                                 std::ranges::all_of(layout_.fee, is_typed, &Layout::FeePart::amount);
  Conventions seen;
  std::size_t rows = 0;
  for_each_row([&](std::span<std::string_view> cells) {
    // The mark in a number's text is ours, and shows nothing about the columns that came as text.
    for (const std::size_t at : numbers) cells[at] = cells[at].substr(0, cells[at].find_first_of(".,"));
    seen.see(layout_, cells);
    return ++rows < kLeastRows || seen.has_doubts() || !(has_typed_figures || seen.is_plain());
  });
  return seen;
}

void FrameReader::plan_rewrites(const Broker& broker, Extent extent) {
  bool has_events = false;
  for_each_row([&](std::span<const std::string_view> cells) {
    has_events = broker.may_need_others(layout_, cells);
    return !has_events;
  });
  if (!has_events) return;
  if (extent == Extent::kPart) {
    throw InputError(
        "the profile " + source_.profile.name +
        " reads an event from several rows, which may be far apart: match these rows in one process");
  }
  std::vector<BrokerRow> rows;
  for_each_row([&](std::span<const std::string_view> cells) {
    rows.emplace_back(source_, header_.layout, std::vector<std::string>(cells.begin(), cells.end()),
                      BrokerRow::Table::kTrades);
    return true;
  });
  broker.rewrite(rows);
  for (BrokerRow& row : rows) rewrites_.push_back(std::move(row.rewrite));
}

bool FrameReader::next(Block& block) {
  if (held_.empty()) return next_run(block);
  block = std::move(held_.front());
  held_.pop_front();
  return true;
}

bool FrameReader::next_run(Block& block) {
  interruption_.check();
  if (next_run_ == frame_.runs().size()) return false;
  block.first_line = static_cast<std::uint32_t>(frame_.runs()[next_run_++].number + 1);
  block.is_ready = false;
  block.is_last = next_run_ == frame_.runs().size();
  return true;
}

void FrameReader::parse(Block& block) const {
  if (block.is_ready) return;
  block.reset(name_);
  const Frame::Run& run =
      *std::ranges::lower_bound(frame_.runs(), block.first_line - 1, {}, &Frame::Run::number);
  RowDecoder decoder(source_, layout_, block);
  const bool is_typed = decoder.takes_typed() && rewrites_.empty();
  FrameCells rows(frame_, run, layout_, source_.decimal_mark, is_typed);
  for (std::uint32_t row = 0; row < run.size; ++row) {
    rows.move_to(row);
    const Record record{row, {}};
    if (is_typed && decoder.decode_typed(rows.text_cells(), rows.typed(), record)) continue;
    const std::span<const std::string_view> cells = rows.cells();
    if (std::ranges::all_of(cells, &std::string_view::empty)) {
      block.skip("blank");
    } else {
      rewrites_.empty() ? decoder.decode(cells, record)
                        : decoder.decode(cells, record, rewrites_[run.number + row]);
    }
  }
}

void FrameReader::finish(Block& block) {
  if (block.is_ready) return;
  for (Row& row : block.batch.rows()) row.line += block.first_line;
  for (Reject& reject : block.rejects) reject.line += block.first_line;
  doubts_.see(block);
  block.batch.derive_ids(occurrences_);
}

}  // namespace deltamatch::bindings
