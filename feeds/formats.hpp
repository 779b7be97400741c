#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "feeds/block.hpp"
#include "feeds/conventions.hpp"
#include "feeds/csv/excerpt.hpp"

/// Each format is set up from the first part of a file, and gives null if the file is not of its kind.
namespace deltamatch {

struct FileStart {
  /// Followed by `TextBuffer::kPadding` readable bytes.
  std::string_view text;
  bool whole_file;
  bool is_growing;
  const Reading& reading;
  /// For multipliers, where a fee is a fraction of the value. It outlives the format.
  const Settings& settings;
  /// Set if `text` is not the file's own.
  const Excerpt* excerpt = nullptr;

  /// Conventions are learned from this much at a time.
  static constexpr std::size_t kBytesLearnedAtOnce = std::size_t{1} << 18;

  [[nodiscard]] const Profile& profile_for(std::span<const std::string_view> header) const {
    if (excerpt != nullptr && excerpt->profile != nullptr) return *excerpt->profile;
    return profile_for_header(header, reading);
  }
  /// Both from 1.
  [[nodiscard]] std::uint32_t line_for_user(std::uint32_t line) const {
    return excerpt == nullptr ? line : excerpt->place_of(line - 1).row;
  }
  [[nodiscard]] std::size_t joined_columns() const {
    return excerpt == nullptr ? 0 : excerpt->joined_columns;
  }
};

std::unique_ptr<Format> open_json(const FileStart& start);
/// For a file whose first line is not JSON, but whose second is.
std::unique_ptr<Format> open_json_lines(const FileStart& start);
std::unique_ptr<Format> open_fix(const FileStart& start);

/// A file that is no table of trades as it stands. `columns` are those of its likeliest header.
struct UnknownLayout : InputError {
  explicit UnknownLayout(const std::string& why, std::vector<std::string> names = {})
      : InputError(why), columns(std::move(names)) {}
  std::vector<std::string> columns;
};

/// Interactive Brokers' statements in sections, as XML or CSV, which are read whole.
std::unique_ptr<Format> open_statement(const FileStart& start);

/// What a summary should say about how a table of `source` is read.
std::vector<std::string> notes_on(const Source& source, const Conventions& seen,
                                  const std::vector<std::string>& unmet);

}  // namespace deltamatch
