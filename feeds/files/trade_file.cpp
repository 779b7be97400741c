#include "feeds/files/trade_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/rows/text.hpp"
#include "feeds/files/formats.hpp"

namespace deltamatch {
namespace {

/// Small enough that a block's text and rows stay in one core's cache from reading to booking.
constexpr std::size_t kBlockBytes = std::size_t{1} << 17;
/// The longest record, and its line end.
constexpr std::size_t kLongest = kMaxRowBytes + 2;
constexpr std::size_t kFirstRead = 900;

std::unique_ptr<Format> open_format(const FileStart& start) {
  if (auto json = open_json(start)) return json;
  std::string why_not;
  if (auto csv = open_csv(start, why_not)) return csv;
  if (auto fix = open_fix(start)) return fix;
  if (auto json = open_json_lines(start)) return json;
  if (start.text.size() < kMaxRowBytes && start.text.find('\0') != std::string_view::npos) {
    throw InputError("this is not UTF-8 text: if it is text, name its encoding, as --encoding utf-16le");
  }
  throw InputError(why_not.empty() ? "found no header, JSON or FIX message at the start of the file"
                                   : why_not);
}

}  // namespace

std::vector<std::string> notes_on(const Source& source, const std::vector<std::string_view>& unmet) {
  std::vector<std::string> notes;
  if (!source.profile.headers.empty() && source.profile.name != "deltamatch")
    notes.push_back("read with the profile " + source.profile.name);
  if (source.options.timezone.empty())
    notes.emplace_back("times and trade dates with no zone are UTC's (--timezone)");
  if (!unmet.empty() && !is_built_in_profile(source.profile.name)) {
    notes.push_back(fmt::format("the file lacks the profile's column for {}", fmt::join(unmet, ", ")));
  }
  return notes;
}

TradeFile::TradeFile(std::string name, ByteSource& bytes, const Reading& reading, const Settings& settings,
                     Extent extent)
    : name_(std::move(name)), extent_(extent) {
  const auto& [options, profile] = reading;
  text_ =
      open_text(bytes, profile && options.encoding.empty() ? profile->defaults.encoding : options.encoding);
  TextBuffer head;
  // A request is often one trade, for which the full buffer would cost more than the reading.
  for (const std::size_t size : {kFirstRead, kLongest + kBlockBytes}) fill(head, size);
  unread_ = head.view();
  if (unread_.starts_with("\uFEFF")) unread_.erase(0, 3);
  // Line feeds inside a few quoted cells do not make them the file's line end.
  returns_end_lines_ = unread_.find('\r') != std::string::npos && unread_.find("\r\n") == std::string::npos &&
                       std::ranges::count(unread_, '\r') > 2 * std::ranges::count(unread_, '\n');
  if (returns_end_lines_) std::ranges::replace(unread_, '\r', '\n');
  ended_ = source_ended_ && trim(unread_).empty();
  if (ended_) return;

  const std::size_t size = unread_.size();
  unread_.resize(size + TextBuffer::kPadding);
  std::string_view start(unread_.data(), size);
  const bool growing = extent_ == Extent::kGrowing;
  if (growing && start.find('\n') != std::string_view::npos) start = start.substr(0, start.rfind('\n') + 1);
  format_ = open_format({start, source_ended_ && !growing, options, profile.get(), settings});
  unread_.resize(size);
  offset_ = unread_from_ = format_->preamble.size;
  next_line_ += format_->preamble.lines;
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
  unread_.replace(0, unread_from_, text.view().substr(kept));
  unread_from_ = 0;
  offset_ -= text.size() - kept;
  text.truncate(kept);
}

bool TradeFile::next(Block& block, std::uint64_t stop) {
  if (ended_) return false;
  block.text.truncate(0);
  block.overlong.clear();
  block.unfinished = {};
  if (stop <= offset_) stop = settled_end_;
  const std::uint64_t most = stop > offset_ ? stop - offset_ : ~std::uint64_t{0};
  for (const std::size_t size : {kBlockBytes, kLongest}) {
    fill(block.text, size);
    const bool is_all = block.text.size() < size;
    ended_ = is_all && extent_ == Extent::kWhole && block.text.size() <= most;
    const std::size_t whole = block.text.size() >= most ? most
                              : ended_                  ? block.text.size()
                                                        : format_->whole_records(block.text.view());
    if (extent_ == Extent::kGrowing) source_ended_ = false;
    if (whole == 0 && !is_all) continue;
    put_back(block.text, whole);
    if (const std::string_view visible = trim(block.text.view()); !visible.empty())
      last_visible_ = visible.back();
    if (ended_) block.unfinished = format_->unfinished(last_visible_);
    return ended_ || whole > 0;
  }
  skip_overlong_line(block);
  return true;
}

void TradeFile::parse(Block& block) const {
  block.reset(name_);
  if (!block.overlong.empty()) {
    block.reject({block.lines++, block.overlong}, {"", "", "the line is over 1 MiB long"});
    return;
  }
  format_->parse(block);
  if (!block.unfinished.empty()) block.reject({block.lines, ""}, {"", "", std::string(block.unfinished)});
}

void TradeFile::finish(Block& block) {
  for (Row& row : block.batch.rows()) row.line += next_line_;
  for (Reject& reject : block.rejects) reject.line += next_line_;
  block.first_line = next_line_;
  next_line_ += block.lines;
  block.batch.derive_ids(occurrences_);
}

}  // namespace deltamatch
