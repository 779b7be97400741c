#pragma once

#include <optional>
#include <string>

#include "engine/rows/attributes.hpp"
#include "feeds/formats.hpp"
#include "feeds/layout.hpp"

namespace deltamatch {

constexpr std::uint32_t kMostTitles = 500;
constexpr std::size_t kMostColumns = 2 * kMaxAttributeColumns;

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
/// Where no line will do, `why_not` says what the likeliest one lacks.
std::optional<CsvHeader> find_csv_header(const FileStart& start, std::optional<UnknownLayout>& why_not);

std::unique_ptr<Format> open_csv(const FileStart& start, CsvHeader header);

}  // namespace deltamatch
