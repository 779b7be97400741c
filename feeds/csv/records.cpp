#include "feeds/csv/records.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "engine/rows/validation.hpp"

namespace deltamatch {

bool QuotedRecord::take_quoted(std::string_view text, std::size_t& at) {
  const std::size_t begin = at + 1;
  bool doubled = false;
  for (at = text.find('"', begin); at != std::string_view::npos; at = text.find('"', at + 2)) {
    if (at + 1 < text.size() && text[at + 1] == '"') {
      doubled = true;
      continue;
    }
    std::string_view cell = text.substr(begin, at++ - begin);
    if (doubled)
      cell = unescaped_.emplace_back(absl::StrReplaceAll({cell.data(), cell.size()}, {{"\"\"", "\""}}));
    cells.push_back(cell);
    return true;
  }
  return false;
}

QuotedRecord::Outcome QuotedRecord::split(std::string_view text) {
  cells.clear();
  unescaped_.clear();
  const auto ends_cell = [&](std::size_t at) {
    return at == text.size() || text[at] == delimiter_ || text[at] == '\n';
  };
  for (std::size_t at = 0;; ++at) {
    const std::size_t begin = at;
    while (at < text.size() && text[at] == ' ') ++at;
    if (at < text.size() && text[at] == '"') {
      if (!take_quoted(text, at)) return Outcome::kNeedsMore;
      while (at < text.size() && (text[at] == ' ' || text[at] == '\r')) ++at;
      if (!ends_cell(at)) return Outcome::kBadQuote;
    } else {
      while (!ends_cell(at)) ++at;
      cells.push_back(text.substr(begin, at - begin));
    }
    if (at == text.size() || text[at] == '\n') {
      size_ = std::min(at + 1, text.size());
      return Outcome::kRead;
    }
  }
}

QuotedRecord::Outcome QuotedRecord::read(std::string_view text, bool more_may_follow) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  if (std::ranges::count(line, '"') % 2 == 1) {
    const std::string_view reach = text.substr(0, kMaxRowBytes);
    const bool cut = more_may_follow || reach.size() < text.size();
    Outcome outcome = split(reach);
    if (outcome == Outcome::kRead && cut && !reach.substr(0, size_).ends_with('\n'))
      outcome = Outcome::kNeedsMore;
    if (outcome == Outcome::kRead && (width_ == 0 || cells.size() == width_)) return outcome;
    if (outcome == Outcome::kNeedsMore && more_may_follow && text.size() < kMaxRowBytes) return outcome;
  }
  const Outcome outcome = split(line);
  size_ = line.size();
  return outcome == Outcome::kRead ? outcome : Outcome::kBadQuote;
}

}  // namespace deltamatch
