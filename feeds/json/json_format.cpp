#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "feeds/conventions.hpp"
#include "feeds/formats.hpp"
#include "feeds/json/elements.hpp"
#include "feeds/json/object_reader.hpp"
#include "feeds/row_decoder.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// Objects may each have keys of their own, and most have those of the one before.
class Decoders {
 public:
  Decoders(const Source& source, Block& block) : source_(source), block_(block) {}

  RowDecoder& for_keys(std::span<const std::string_view> keys) {
    if (last_ != nullptr && std::ranges::equal(keys, last_->layout->names)) return last_->decoder;
    if (keys.size() > kMaxAttributeColumns) throw RowError("", "", "has over 1,000 keys");
    std::unique_ptr<Shape>& shape = shapes_[{keys.begin(), keys.end()}];
    if (!shape) shape = std::make_unique<Shape>(keys, source_, block_);
    if (!shape->layout->repeated.empty()) throw RowError(shape->layout->repeated, "", "is given twice");
    last_ = shape.get();
    return last_->decoder;
  }

 private:
  struct Shape {
    Shape(std::span<const std::string_view> keys, const Source& source, Block& block)
        : layout(Layout::of(keys, source.profile)), decoder(source, *layout, block) {}
    std::shared_ptr<const Layout> layout;
    RowDecoder decoder;
  };

  const Source& source_;
  Block& block_;
  absl::flat_hash_map<std::vector<std::string>, std::unique_ptr<Shape>> shapes_;
  Shape* last_ = nullptr;
};

class JsonFormat final : public Format {
 public:
  JsonFormat(const FileStart& start, bool may_be_array) {
    const std::string_view text = trim(start.text);
    is_array_ = text.starts_with('[') && may_be_array;
    one_a_line_ = !is_array_ && trim(text.substr(0, text.find('\n'))) != "{";
    counts_elements_ = is_array_ && text.find('\n') == std::string_view::npos;
    learn_conventions(start);
  }

  std::size_t whole_records(std::string_view text) override {
    if (one_a_line_) return text.rfind('\n') + 1;
    for (std::size_t whole = 0;;) {
      const JsonElement element = next_json_element(text, whole);
      if (!element.complete) return element.begin;
      whole = element.end;
    }
  }

  [[nodiscard]] Description describe() const override {
    return {one_a_line_ ? "JSON, an object a line" : "JSON", source_.get(), first_layout_.get()};
  }

  [[nodiscard]] bool has_lines() const override { return one_a_line_; }

  [[nodiscard]] std::string_view unfinished(char last_visible) const override {
    return is_array_ && last_visible != ']' ? "the JSON array is not closed: the file may be cut short" : "";
  }

  void parse(Block& block) const override {
    ObjectReader object;
    Decoders decoders(*source_, block);
    block.lines = for_each_record(block.text.view(), [&](const Record& record) {
      // Kafka's marker that a deleted key can be forgotten.
      if (record.text == "null") return block.skip("tombstone");
      try {
        object.read(record.text);
        decoders.for_keys(object.keys).decode(object.cells, record);
      } catch (RowError& error) {
        block.reject(record, std::move(error.fault));
      }
    });
  }

 private:
  /// Returns the lines passed.
  template <class Visit>
  std::uint32_t for_each_record(std::string_view text, Visit visit) const {
    std::uint32_t line = 0;
    if (one_a_line_) {
      for (std::size_t at = 0; at < text.size(); ++line) {
        const std::size_t end = std::min(text.find('\n', at), text.size());
        if (const std::string_view record = trim(text.substr(at, end - at)); !record.empty())
          visit({line, record});
        at = end + 1;
      }
      return line;
    }
    for (JsonElement element{};;) {
      const std::size_t previous = element.begin;
      element = next_json_element(text, element.end);
      if (!counts_elements_)
        line += static_cast<std::uint32_t>(
            std::ranges::count(text.substr(previous, element.begin - previous), '\n'));
      if (element.begin == element.end) return line;
      visit({line, text.substr(element.begin, element.end - element.begin)});
      line += static_cast<std::uint32_t>(counts_elements_);
    }
  }

  void learn_conventions(const FileStart& start) {
    ObjectReader object;
    Conventions seen;
    std::shared_ptr<const Layout> layout;
    std::vector<std::string> unmet;
    bool has_accounts = false;
    std::size_t bytes_seen = 0;
    bool has_seq = false;
    const auto see = [&](const Record& record) {
      bytes_seen += record.text.size();
      try {
        object.read(record.text);
      } catch (const RowError&) {
        return;  // It is reported when its block is parsed.
      }
      if (object.keys.size() > kMaxAttributeColumns) return;
      const bool first = !source_;
      if (first) source_ = std::make_unique<Source>(start.profile_for(object.keys), start.reading);
      layout = Layout::of(object.keys, source_->profile);
      if (first) first_layout_ = layout;
      has_seq = has_seq || layout->has(Field::kSeq);
      seen.see(*layout, object.cells);
      has_accounts = has_accounts || layout->has(Field::kAccount);
      if (first || layout->unmet.size() < unmet.size()) unmet = layout->unmet;
    };
    for (std::string_view rest = start.text; !rest.empty() && (bytes_seen == 0 || seen.has_doubts());) {
      const std::size_t whole = rest.size() <= FileStart::kBytesLearnedAtOnce
                                    ? rest.size()
                                    : whole_records(rest.substr(0, FileStart::kBytesLearnedAtOnce));
      if (whole == 0) break;
      for_each_record(rest.substr(0, whole), see);
      rest.remove_prefix(whole);
    }
    wants_whole_file = seen.has_doubts();
    if (!source_) source_ = std::make_unique<Source>(start.profile_for({}), start.reading);
    seen.apply_to(*source_, DecimalMark::kLikelyPoint);
    // JSON's numbers have a point, whatever the other files of a run have.
    if (source_->decimal_mark != DecimalMark::kPoint) source_->decimal_mark = DecimalMark::kLikelyPoint;
    source_->has_accounts = has_accounts;
    source_->undated = start.reading.undated;
    may_be_reversed = !has_seq;
    notes = notes_on(*source_, seen, unmet);
  }

  std::unique_ptr<Source> source_;
  std::shared_ptr<const Layout> first_layout_;
  bool is_array_ = false;
  bool one_a_line_ = false;
  /// In a file with no line ends, a row's place is its number.
  bool counts_elements_ = false;
};

}  // namespace

std::unique_ptr<Format> open_json(const FileStart& start) {
  const std::string_view text = trim(start.text);
  if (!text.starts_with('{') && !text.starts_with('[')) return nullptr;
  // A log line, or a title, may start with a bracket too.
  const std::string_view inside = trim(text.substr(1));
  if (text.starts_with('[') && inside.starts_with('['))
    throw InputError("JSON must be an array of objects, or an object a line");
  const std::string_view may_follow = text.starts_with('{') ? "\"}" : "{]";
  if (!inside.empty() && may_follow.find(inside.front()) == std::string_view::npos) return nullptr;
  return std::make_unique<JsonFormat>(start, true);
}

std::unique_ptr<Format> open_json_lines(const FileStart& start) {
  const std::string_view text = trim(start.text);
  const std::size_t first_end = text.find('\n');
  if (first_end > kMaxRowBytes || !trim(text.substr(first_end)).starts_with("{\"")) return nullptr;
  return std::make_unique<JsonFormat>(start, false);
}

}  // namespace deltamatch
