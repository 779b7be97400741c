#pragma once

#include <span>
#include <string_view>

namespace deltamatch {

struct PageFile {
  std::string_view name;
  std::string_view text;
};

/// Those of server/page, and the chart library.
std::span<const PageFile> page_files();

}  // namespace deltamatch
