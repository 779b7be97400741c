#include <algorithm>

#include "feeds/fix/decoder.hpp"
#include "feeds/formats.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

class FixFormat final : public Format {
 public:
  explicit FixFormat(const FileStart& start)
      : source_(start.profile_for({}), start.reading),
        settings_(start.settings),
        counts_messages_(trim(start.text).find('\n') == kNone) {
    if (source_.options.timezone.empty())
      notes.emplace_back("trade dates that are not given are UTC's (--timezone)");
  }

  [[nodiscard]] Description describe() const override { return {"a FIX log", &source_}; }

  std::size_t whole_records(std::string_view text) override {
    if (const std::size_t line_end = text.rfind('\n'); line_end != kNone) return line_end + 1;
    FixMessage message;
    std::size_t last = 0;
    for (std::size_t at = find_fix_message(text, 0); at != kNone;
         at = find_fix_message(text, at + message.read(text.substr(at)))) {
      last = at;
    }
    return last;
  }

  void parse(Block& block) const override {
    FixDecoder decoder(source_, settings_, memory_, block);
    FixMessage message;
    for (std::string_view rest = block.text.view(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      std::size_t at = find_fix_message(line, 0);
      account_for_prefix({block.lines, line.substr(0, at)}, at == kNone, block);
      while (at != kNone) {
        const std::size_t size = message.read(line.substr(at));
        decoder.decode(message, {block.lines, line.substr(at, size)});
        block.lines += static_cast<std::uint32_t>(counts_messages_);
        const std::size_t end = at + size;
        at = find_fix_message(line, end);
        account_for_prefix({block.lines, line.substr(end, at - end)}, false, block);
      }
      block.lines += static_cast<std::uint32_t>(!counts_messages_ && line.size() < rest.size());
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
  }

 private:
  /// Text outside any message is a log's own, unless it is the remains of a report.
  static void account_for_prefix(const Record& outside, bool whole_line, Block& block) {
    const auto has = [&](std::string_view field) { return outside.text.find(field) != kNone; };
    if (((has("35=8") || has("35=AE")) && (has("32=") || has("17=") || has("571="))) ||
        (has("32=") && has("31=") && has("10="))) {
      block.reject(
          outside,
          {"", "", "looks like a trade report, but does not start with 8=FIX, a version and SOH, | or ^A"});
    } else if (whole_line && !trim(outside.text).empty()) {
      block.skip("not a FIX message");
    }
  }

  Source source_;
  const Settings& settings_;
  mutable FixMemory memory_;
  /// In a file with no line ends, a message's place is its number.
  bool counts_messages_;
};

}  // namespace

std::unique_ptr<Format> open_fix(const FileStart& start) {
  return find_fix_message(start.text, 0) == kNone ? nullptr : std::make_unique<FixFormat>(start);
}

}  // namespace deltamatch
