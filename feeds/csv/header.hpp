#pragma once

#include <optional>
#include <string>

#include "feeds/formats.hpp"
#include "feeds/layout.hpp"

namespace deltamatch {

struct CsvHeader {
  char delimiter;
  const Profile* profile;
  std::shared_ptr<const Layout> layout;
  /// From 1.
  std::uint32_t line;
  /// It ends with the header, unless rows stand above that.
  Format::Preamble preamble;
};

/// The first line that names the columns a trade needs, under whichever delimiter makes it do so.
std::optional<CsvHeader> find_csv_header(const FileStart& start, std::optional<UnknownLayout>& why_not);

}  // namespace deltamatch
