#pragma once

#include <optional>
#include <string>

#include "feeds/files/formats.hpp"
#include "feeds/files/layout.hpp"

namespace deltamatch {

struct CsvHeader {
  char delimiter;
  const Profile* profile;
  std::shared_ptr<const Layout> layout;
  /// Where the first row starts.
  std::size_t end;
  /// The lines up to there, and how many of those above the header hold text.
  std::uint32_t lines;
  std::uint32_t titles;
};

/// The first line that names the columns a trade needs, under whichever delimiter makes it do so.
std::optional<CsvHeader> find_csv_header(const FileStart& start, std::optional<UnknownLayout>& why_not);

}  // namespace deltamatch
