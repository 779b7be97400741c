#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "feeds/conventions.hpp"
#include "feeds/formats.hpp"
#include "feeds/json/changes.hpp"
#include "feeds/json/elements.hpp"
#include "feeds/json/object_reader.hpp"
#include "feeds/row_decoder.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

std::string_view past_tombstones(std::string_view text) {
  while (trim(text.substr(0, text.find('\n'))) == "null") text = trim(text.substr(4));
  return text;
}

/// Objects may each have keys of their own, and most have those of the one before.
class Decoders {
 public:
  Decoders(const Source& source, Block& block) : source_(source), block_(block) {}

  struct Shape {
    Shape(std::span<const std::string_view> keys, const Source& source, Block& block)
        : layout(Layout::of(keys, source.profile)), decoder(source, *layout, block) {}
    std::shared_ptr<const Layout> layout;
    RowDecoder decoder;
  };

  Shape& for_keys(std::span<const std::string_view> keys) {
    if (last_ != nullptr && std::ranges::equal(keys, last_->layout->names)) return *last_;
    if (keys.size() > kMaxAttributeColumns) throw RowError("", "", "has over 1,000 keys");
    std::unique_ptr<Shape>& shape = shapes_[{keys.begin(), keys.end()}];
    if (!shape) shape = std::make_unique<Shape>(keys, source_, block_);
    if (!shape->layout->repeated.empty()) throw RowError(shape->layout->repeated, "", "is given twice");
    last_ = shape.get();
    return *last_;
  }

 private:
  const Source& source_;
  Block& block_;
  absl::flat_hash_map<std::vector<std::string>, std::unique_ptr<Shape>> shapes_;
  Shape* last_ = nullptr;
};

class JsonFormat final : public Format {
 public:
  JsonFormat(const FileStart& start, bool may_be_array) : changes_(start.reading.profile.get()) {
    const std::string_view text = trim(start.text);
    is_array_ = text.starts_with('[') && may_be_array;
    const std::string_view first = past_tombstones(text);
    one_a_line_ = !is_array_ && trim(first.substr(0, first.find('\n'))) != "{";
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
    bool is_past_snapshot = false;
    block.lines = for_each_record(block.text.view(), [&](const Record& record) {
      try {
        object.read(record.text);
        if (object.is_tombstone()) return block.skip("tombstone");
        if (are_changes_ && changes_.mark(object))
          return read_change(object, decoders, block, record, is_past_snapshot);
        decoders.for_keys(object.keys).decoder.decode(object.cells, record);
      } catch (RowError& error) {
        block.reject(record, std::move(error.fault));
      }
    });
  }

 private:
  void read_change(ObjectReader& object, Decoders& decoders, Block& block, const Record& record,
                   bool& is_past_snapshot) const {
    const std::string_view operation = object.member(ObjectReader::kOperation);
    if (operation == "m") return block.skip("message from the database");
    // A snapshot that follows changes is no resend, even of a row that is back as it first was.
    if (operation == "r" && is_past_snapshot) object.set(ObjectReader::kOperation, "upsert");
    is_past_snapshot = is_past_snapshot || operation == "u" || operation == "d";
    auto& [layout, decoder] = decoders.for_keys(object.keys);
    changes_.check(object, *layout);
    changes_.warn_once(object, *layout, *source_, block, record);
    if (const std::string assumed = changes_.decode_cells(object, *layout, *source_); !assumed.empty())
      block.warn(record, assumed);
    decoder.decode(object.cells, record);
  }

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

  void look_for_changes(const FileStart& start) {
    // A stream starts with its changes, but for a few other messages; and most JSON is no such stream.
    constexpr int kMostOthers = 20;
    int others = 0;
    ObjectReader object;
    for_each_record(start.text.substr(0, kMaxRowBytes), [&](const Record& record) {
      if (others >= kMostOthers) return;
      try {
        object.read(record.text);
        if (!object.is_tombstone() && !changes_.see(object)) ++others;
      } catch (const RowError&) {
        ++others;  // It is reported when its block is parsed.
      }
    });
    const Profile* profile = changes_.settle();
    are_changes_ = profile != nullptr;
    if (are_changes_) source_ = std::make_unique<Source>(*profile, start.reading);
  }

  void learn_conventions(const FileStart& start) {
    look_for_changes(start);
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
        if (object.is_tombstone() || object.keys.size() > kMaxAttributeColumns) return;
        const bool is_change = are_changes_ && changes_.mark(object);
        if (!source_) source_ = std::make_unique<Source>(start.profile_for(object.keys), start.reading);
        layout = Layout::of(object.keys, source_->profile);
        if (is_change) changes_.decode_cells(object, *layout, *source_);
      } catch (const RowError&) {
        return;  // It is reported when its block is parsed.
      }
      const bool first = !first_layout_;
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
    source_->settings = &start.settings;
    source_->undated = start.reading.undated;
    may_be_reversed = !has_seq && !are_changes_;
    notes = notes_on(*source_, seen, unmet);
  }

  ChangeStream changes_;
  bool are_changes_ = false;
  std::unique_ptr<Source> source_;
  std::shared_ptr<const Layout> first_layout_;
  bool is_array_ = false;
  bool one_a_line_ = false;
  /// In a file with no line ends, a row's place is its number.
  bool counts_elements_ = false;
};

}  // namespace

std::unique_ptr<Format> open_json(const FileStart& start) {
  const std::string_view text = past_tombstones(trim(start.text));
  if (text.empty() && !trim(start.text).empty()) return std::make_unique<JsonFormat>(start, false);
  if (!text.starts_with('{') && !text.starts_with('[')) return nullptr;
  // A log line, or a title, may start with a bracket too.
  const std::string_view inside = trim(text.substr(1));
  if (text.starts_with('[') && inside.starts_with('['))
    throw InputError("JSON must be an array of objects, or an object a line");
  const std::string_view may_follow = text.starts_with('{') ? "\"}" : "{]";
  if (!inside.empty() && !inside.starts_with("null") &&
      may_follow.find(inside.front()) == std::string_view::npos)
    return nullptr;
  return std::make_unique<JsonFormat>(start, true);
}

std::unique_ptr<Format> open_json_lines(const FileStart& start) {
  const std::string_view text = trim(start.text);
  const std::size_t first_end = text.find('\n');
  if (first_end > kMaxRowBytes || !trim(text.substr(first_end)).starts_with("{\"")) return nullptr;
  return std::make_unique<JsonFormat>(start, false);
}

}  // namespace deltamatch
