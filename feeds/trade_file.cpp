#include "feeds/trade_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "feeds/formats.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Small enough that a block's text and rows stay in one core's cache from reading to booking.
constexpr std::size_t kBlockBytes = std::size_t{1} << 17;
/// The longest record, and its line end.
constexpr std::size_t kLongest = kMaxRowBytes + 2;
constexpr std::size_t kFirstRead = 900;

std::unique_ptr<Format> open_format(const FileStart& start) {
  if (auto json = open_json(start)) return json;
  if (auto statement = open_statement(start)) return statement;
  std::optional<UnknownLayout> why_not;
  if (auto csv = open_csv(start, why_not)) return csv;
  if (auto fix = open_fix(start)) return fix;
  if (auto json = open_json_lines(start)) return json;
  if (start.text.size() < kMaxRowBytes && start.text.find('\0') != std::string_view::npos) {
    throw InputError("this is not UTF-8 text: if it is text, name its encoding, as --encoding utf-16le");
  }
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
  if (unread_.starts_with("\uFEFF")) unread_.erase(0, 3);
  // Line feeds inside a few quoted cells do not make them the file's line end.
  returns_end_lines_ = unread_.find('\r') != std::string::npos && unread_.find("\r\n") == std::string::npos &&
                       std::ranges::count(unread_, '\r') > 2 * std::ranges::count(unread_, '\n');
  if (returns_end_lines_) std::ranges::replace(unread_, '\r', '\n');
  ended_ = source_ended_ && trim(unread_).empty();
  if (ended_) return;

  const bool growing = extent_ == Extent::kGrowing;
  const auto open = [&] {
    const std::size_t size = unread_.size();
    unread_.resize(size + TextBuffer::kPadding);
    std::string_view start(unread_.data(), size);
    if (growing && start.find('\n') != std::string_view::npos) start = start.substr(0, start.rfind('\n') + 1);
    format_ = open_format({start, source_ended_ && !growing, growing, reading, settings});
    unread_.resize(size);
  };
  open();
  if (format_->wants_whole_file && !source_ended_ && !growing) {
    read_start(reading.most_held);
    open();
  }
  offset_ = unread_from_ = format_->preamble.size;
  next_line_ += format_->preamble.lines;
  if (extent_ == Extent::kFile && format_->may_be_reversed) hold_if_reversed();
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
  const Profile::Ties ties = format_->describe().source->profile.ties;
  if (ties == Profile::Ties::kOldestFirst) return;
  // Brokers' files have a few rows out of place, so it is enough that most steps in time go back.
  std::size_t falls = 0;
  std::size_t rises = 0;
  std::size_t trades = 0;
  std::optional<std::int64_t> last;
  for (Block block; cut_block(block, 0); block = Block()) {
    parse(block);
    finish(block);
    block.is_ready = true;
    bool has_edits = false;
    for (const Row& row : held_.emplace_back(std::move(block)).batch.rows()) {
      // A broker's history may have a cancel, which finds its trade in either order.
      const bool is_orderless = ties == Profile::Ties::kNewestFirst && row.action == Action::kCancel;
      has_edits = has_edits || (is_edit(row.action) && !is_orderless);
      if (row.action != Action::kNew) continue;
      falls += static_cast<std::size_t>(row.time < last.value_or(row.time));
      rises += static_cast<std::size_t>(row.time > last.value_or(row.time));
      last = row.time;
      ++trades;
    }
    if (has_edits || falls < 3 * rises) return;
  }
  if (falls == 0 && (ties != Profile::Ties::kNewestFirst || trades < 2)) return;
  std::ranges::reverse(held_);
  for (Block& block : held_) block.batch.reverse();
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
  block.reset(name_);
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
  doubts_.see(block);
  next_line_ += block.lines;
  block.batch.derive_ids(occurrences_);
}

}  // namespace deltamatch
