#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "feeds/files/block.hpp"
#include "feeds/files/source.hpp"

/// Each format is set up from the first part of a file, and gives null if the file is not of its kind.
namespace deltamatch {

struct FileStart {
  /// Followed by `TextBuffer::kPadding` readable bytes.
  std::string_view text;
  bool whole_file;
  const ReadOptions& options;
  /// If the options name one. It outlives the format.
  const Profile* profile;
  /// For multipliers, where a fee is a fraction of the value. It outlives the format.
  const Settings& settings;

  /// The part from which conventions are learned.
  static constexpr std::size_t kSurveyBytes = std::size_t{1} << 18;

  [[nodiscard]] const Profile& profile_for(std::span<const std::string_view> header) const {
    return profile != nullptr ? *profile : profile_for_header(header);
  }
};

std::unique_ptr<Format> open_json(const FileStart& start);
/// For a file whose first line is not JSON, but whose second is.
std::unique_ptr<Format> open_json_lines(const FileStart& start);
std::unique_ptr<Format> open_fix(const FileStart& start);

/// Where no line will do as a header, `why_not` says what the likeliest one lacks.
std::unique_ptr<Format> open_csv(const FileStart& start, std::string& why_not);

/// What a summary should say about how a table of `source` is read.
std::vector<std::string> notes_on(const Source& source, const std::vector<std::string_view>& unmet);

}  // namespace deltamatch
