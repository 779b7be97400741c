#include "feeds/trade_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "feeds/csv/header.hpp"
#include "feeds/csv/table_choice.hpp"
#include "feeds/csv/table_scan.hpp"
#include "feeds/formats.hpp"
#include "feeds/newest_first.hpp"
#include "feeds/whole_text.hpp"
#include "feeds/workbook/workbook.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Small enough that a block's text and rows stay in one core's cache from reading to booking.
constexpr std::size_t kBlockBytes = std::size_t{1} << 17;
/// The longest record, and its line end.
constexpr std::size_t kLongest = kMaxRowBytes + 2;
constexpr std::size_t kFirstRead = 900;

bool asks_for_tables(const FileStart& start, const Profile& profile) {
  return !profile.joins.empty() || !profile.defaults.table.empty() || !start.reading.options.table.empty();
}

/// Whether the file is worth reading whole, to look for its tables.
bool may_need_choosing(const FileStart& start, const CsvHeader& header) {
  // Above the header there may be a table that a profile recognises, and below it one that is not read yet.
  const bool is_titled = header.preamble.titles > 0 && !start.is_growing;
  return asks_for_tables(start, *header.profile) ||
         (is_titled && (!start.whole_file || start.text.size() < kLongest)) ||
         may_have_heading(start.text.substr(header.preamble.size),
                          trim(start.text.substr(0, header.preamble.size)));
}

bool may_need_choosing(const FileStart& start, const UnknownLayout& likeliest) {
  const std::vector<std::string_view> names(likeliest.columns.begin(), likeliest.columns.end());
  return !names.empty() && (start.whole_file || asks_for_tables(start, start.profile_for(names)) ||
                            may_have_heading(start.text.substr(start.text.find('\n') + 1), ""));
}

std::unique_ptr<Format> open_format(const FileStart& start, bool may_choose) {
  if (auto json = open_json(start)) return json;
  if (auto statement = open_statement(start)) return statement;
  std::optional<UnknownLayout> why_not;
  if (auto header = find_csv_header(start, why_not))
    return may_choose && may_need_choosing(start, *header) ? nullptr : open_csv(start, std::move(*header));
  if (auto fix = open_fix(start)) return fix;
  if (auto json = open_json_lines(start)) return json;
  if (start.text.size() < kMaxRowBytes && start.text.find('\0') != std::string_view::npos) {
    throw InputError("this is not UTF-8 text: if it is text, name its encoding, as --encoding utf-16le");
  }
  if (may_choose && why_not && may_need_choosing(start, *why_not)) return nullptr;
  throw why_not.value_or(UnknownLayout("found no header, JSON or FIX message at the start of the file"));
}

}  // namespace

std::vector<std::string> notes_on(const Source& source, const Conventions& seen,
                                  const std::vector<std::string>& unmet) {
  std::vector<std::string> notes = seen.caveats(source);
  if (!source.profile.headers.empty() && source.profile.name != "deltamatch")
    notes.push_back("read with the profile " + source.profile.name);
  if (source.options.timezone.empty())
    notes.emplace_back("times and trade dates with no zone are UTC's (--timezone)");
  if (!unmet.empty() && !is_built_in_profile(source.profile.name)) {
    notes.push_back(fmt::format("the file lacks the profile's {}", fmt::join(unmet, ", ")));
  }
  return notes;
}

TradeFile::TradeFile(std::string name, ByteSource& bytes, const Reading& reading, const Settings& settings,
                     Extent extent)
    : name_(std::move(name)), extent_(extent) {
  const std::string& given = reading.options.encoding;
  text_ = open_text(bytes, reading.profile && given.empty() ? reading.profile->defaults.encoding : given);
  read_start(kLongest + kBlockBytes);
  if (is_workbook(unread_)) {
    open_workbook(reading, settings);
  } else {
    open_text_file(reading, settings);
  }
  ended_ = !format_;
  if (ended_) return;
  offset_ = unread_from_ = format_->preamble.size;
  next_line_ += format_->preamble.lines;
  if (extent_ == Extent::kFile && format_->may_be_reversed) hold_if_reversed();
}

void TradeFile::open_text_file(const Reading& reading, const Settings& settings) {
  if (unread_.starts_with("\uFEFF")) unread_.erase(0, 3);
  // Line feeds inside a few quoted cells do not make them the file's line end.
  returns_end_lines_ = unread_.find('\r') != std::string::npos && unread_.find("\r\n") == std::string::npos &&
                       std::ranges::count(unread_, '\r') > 2 * std::ranges::count(unread_, '\n');
  if (returns_end_lines_) std::ranges::replace(unread_, '\r', '\n');
  if (source_ended_ && trim(unread_).empty()) return;
  open(reading, settings, true);
  if (!format_) open_tables(reading, settings);
  if (format_->wants_whole_file && !source_ended_ && extent_ != Extent::kGrowing) {
    read_start(reading.most_held);
    open(reading, settings, true);
    if (!format_) open_tables(reading, settings);
  }
}

void TradeFile::open(const Reading& reading, const Settings& settings, bool may_choose) {
  const bool growing = extent_ == Extent::kGrowing;
  const std::size_t size = unread_.size();
  unread_.resize(size + TextBuffer::kPadding);
  std::string_view start(unread_.data(), size);
  if (growing && start.find('\n') != std::string_view::npos) start = start.substr(0, start.rfind('\n') + 1);
  format_ = open_format(
      {start, source_ended_ && !growing, growing, reading, settings, excerpt_ ? &*excerpt_ : nullptr},
      may_choose);
  unread_.resize(size);
}

void TradeFile::open_tables(const Reading& reading, const Settings& settings) {
  const bool is_followed = extent_ == Extent::kGrowing || extent_ == Extent::kCopy;
  const std::size_t most = std::min(reading.most_held, kMostTableBytes);
  if (!is_followed && !source_ended_) {
    read_start(most);
    open(reading, settings, true);
    if (format_) return;
  }
  // Of a file that is not whole, the start shows whether it can be read as it stands.
  const bool is_whole = !is_followed && source_ended_ && unread_.size() <= most;
  Sheet file{is_whole ? std::move(unread_) : unread_.substr(0, unread_.rfind('\n', kLongest) + 1)};
  std::optional<Excerpt> excerpt = choose_tables({&file, 1}, reading, TableKind::kTrades);
  if (excerpt && is_whole) return open_excerpt(std::move(*excerpt), reading, settings);
  if (excerpt && (excerpt->joined_columns > 0 || excerpt->has_other_tables)) {
    throw InputError(
        fmt::format("a file {} is read whole, so it {}",
                    excerpt->joined_columns > 0 ? "whose rows are joined" : "with several tables",
                    is_followed ? "cannot be followed: put it in a drop folder"
                                : fmt::format("cannot be over {} MiB: export a shorter period", most >> 20)));
  }
  if (is_whole) unread_ = std::move(file.text);
  open(reading, settings, false);
}

void TradeFile::open_workbook(const Reading& reading, const Settings& settings) {
  if (extent_ == Extent::kGrowing)
    throw InputError("a workbook is read whole, so it cannot be followed: put it in a drop folder");
  is_workbook_ = true;
  const std::size_t most = std::min(reading.most_held, kMostTableBytes);
  read_start(most + 1);
  const std::string bytes = std::exchange(unread_, {});
  // A number that is stored as one has no mark of its own, and must be written with that of the rest.
  for (const bool with_decimal_comma : {false, true}) {
    auto excerpt = choose_tables(read_workbook(bytes, most, with_decimal_comma), reading, TableKind::kTrades);
    if (!excerpt) return;
    open_excerpt(std::move(*excerpt), reading, settings);
    const Source* source = format_->describe().source;
    if (source == nullptr || source->decimal_mark == DecimalMark::kPoint ||
        source->decimal_mark == DecimalMark::kLikelyPoint)
      return;
  }
}

void TradeFile::open_excerpt(Excerpt excerpt, const Reading& reading, const Settings& settings) {
  unread_ = std::move(excerpt.text);
  excerpt_ = std::move(excerpt);
  const std::string& sheet = excerpt_->sheets[excerpt_->places.front().sheet];
  const std::string place = sheet.empty() ? "" : "in the sheet " + in_quotes(sheet) + ", ";
  try {
    open(reading, settings, false);
  } catch (const UnknownLayout& unknown) {
    throw UnknownLayout(place + unknown.what(), unknown.columns);
  } catch (const InputError& error) {
    throw InputError(place + error.what());
  }
  format_->notes.insert(format_->notes.end(), excerpt_->notes.begin(), excerpt_->notes.end());
}

Format::Description TradeFile::describe() const {
  if (!format_) return {"an empty file"};
  Format::Description description = format_->describe();
  if (!is_workbook_) return description;
  const std::string& sheet = excerpt_->sheets[excerpt_->places.front().sheet];
  description.format =
      fmt::format("a workbook, {}read as {}", sheet.empty() ? "" : "with the sheet " + in_quotes(sheet) + ' ',
                  description.format);
  return description;
}

void TradeFile::read_start(std::size_t size) {
  // In steps, since a request is often one trade, for which a full buffer would cost more than the reading.
  while (!source_ended_ && unread_.size() < size) {
    const std::size_t held = unread_.size();
    unread_.resize(std::min(size, held + std::max(held, kFirstRead)));
    const std::span<char> room = std::span(unread_).subspan(held);
    const std::size_t count = text_->read(room);
    if (returns_end_lines_) std::ranges::replace(room, '\r', '\n');
    source_ended_ = count < room.size();
    unread_.resize(held + count);
  }
}

void TradeFile::hold_if_reversed() {
  const auto read_next = [&](Block& block) {
    if (!cut_block(block, 0)) return false;
    parse(block);
    finish(block);
    return true;
  };
  if (reverse_if_newest_first(format_->describe().source->profile.ties, read_next, held_))
    format_->notes.emplace_back("the file runs newest first, so it was taken from the bottom up");
}

bool TradeFile::next(Block& block, std::uint64_t stop) {
  if (held_.empty()) return cut_block(block, stop);
  block = std::move(held_.front());
  held_.pop_front();
  return true;
}

void TradeFile::fill(TextBuffer& text, std::size_t size) {
  if (text.size() >= size) return;
  const std::string_view held = std::string_view(unread_).substr(unread_from_, size - text.size());
  text.append(held);
  unread_from_ += held.size();
  offset_ += held.size();
  const std::size_t wanted = size - text.size();
  if (wanted == 0 || source_ended_) return;
  const std::span<char> room(text.room(wanted), wanted);
  const std::size_t count = text_->read(room);
  if (returns_end_lines_) std::ranges::replace(room.first(count), '\r', '\n');
  text.advance_to(room.data() + count);
  offset_ += count;
  source_ended_ = count < wanted;
}

void TradeFile::skip_overlong_line(Block& block) {
  if (!format_->has_lines())
    throw InputError("an element of the JSON array is over 1 MiB long, or nested without end");
  block.overlong = block.text.view().substr(0, 200);
  std::size_t line_end = std::string_view::npos;
  while (line_end == std::string_view::npos && block.text.size() > 0) {
    block.text.truncate(0);
    fill(block.text, kBlockBytes);
    line_end = block.text.view().find('\n');
  }
  put_back(block.text, line_end == std::string_view::npos ? 0 : line_end + 1);
  block.text.truncate(0);
}

void TradeFile::put_back(TextBuffer& text, std::size_t kept) {
  if (unread_from_ < unread_.size()) {
    // All of it came from there.
    unread_from_ -= text.size() - kept;
  } else {
    unread_ = text.view().substr(kept);
    unread_from_ = 0;
  }
  offset_ -= text.size() - kept;
  text.truncate(kept);
}

bool TradeFile::cut_block(Block& block, std::uint64_t stop) {
  if (ended_) return false;
  block.is_ready = block.is_last = false;
  block.text.truncate(0);
  block.overlong.clear();
  block.unfinished = {};
  block.may_be_cut = extent_ == Extent::kCopy;
  if (stop <= offset_) stop = taken_end_;
  if (excerpt_) {
    block.first_line = excerpt_->line_at(offset_);
    const std::uint64_t sheet_end = excerpt_->end_of_sheet(offset_);
    if (sheet_end != 0 && (stop <= offset_ || sheet_end < stop)) stop = sheet_end;
  }
  const std::uint64_t most = stop > offset_ ? stop - offset_ : ~std::uint64_t{0};
  for (const std::size_t size : {kBlockBytes, kLongest}) {
    fill(block.text, size);
    const bool is_all = block.text.size() < size;
    ended_ = is_all && extent_ != Extent::kGrowing && block.text.size() <= most;
    const std::size_t whole = block.text.size() >= most ? most
                              : ended_                  ? block.text.size()
                                                        : format_->whole_records(block.text.view());
    if (extent_ == Extent::kGrowing) source_ended_ = false;
    if (whole == 0 && !is_all) continue;
    put_back(block.text, whole);
    if (const std::string_view visible = trim(block.text.view()); !visible.empty())
      last_visible_ = visible.back();
    block.is_last = ended_;
    if (ended_) block.unfinished = format_->unfinished(last_visible_);
    return ended_ || whole > 0;
  }
  skip_overlong_line(block);
  return true;
}

void TradeFile::parse(Block& block) const {
  if (block.is_ready) return;
  block.reset(excerpt_ ? source_name(name_, excerpt_->sheets[excerpt_->place_of(block.first_line).sheet])
                       : name_);
  if (!block.overlong.empty()) {
    block.reject({block.lines++, block.overlong}, {"", "", "the line is over 1 MiB long"});
    return;
  }
  format_->parse(block);
  if (!block.unfinished.empty()) block.reject({block.lines, ""}, {"", "", std::string(block.unfinished)});
}

void TradeFile::finish(Block& block) {
  if (block.is_ready) return;
  for (Row& row : block.batch.rows()) row.line += next_line_;
  for (Reject& reject : block.rejects) reject.line += next_line_;
  block.first_line = next_line_;
  if (excerpt_) {
    for (const auto& [reason, count] : std::exchange(excerpt_->skipped, {})) block.skipped[reason] += count;
  }
  doubts_.see(block);
  next_line_ += block.lines;
  block.batch.derive_ids(occurrences_);
  if (excerpt_) place_in_sheet(block);
}

void TradeFile::place_in_sheet(Block& block) {
  const auto row_of = [&](std::uint64_t line) { return excerpt_->place_of(line - 1).row; };
  for (Row& row : block.batch.rows()) row.line = row_of(row.line);
  for (Reject& reject : block.rejects) reject.line = row_of(reject.line);
  for (Warning& warning : block.warnings) warning.line = row_of(warning.line);
  for (Record& record : block.added) record.line = row_of(record.line + block.first_line);
  block.first_line = 0;
}

}  // namespace deltamatch
