#pragma once

#include <deque>
#include <filesystem>
#include <span>
#include <string_view>

#include "deltamatch/table.hpp"
#include "system/output.hpp"
#include "values/text.hpp"

namespace deltamatch {

/// The files of `--out`. They are opened before any work is done, so that a folder that cannot be written is
/// known at once, and all are on disk before any replaces an older one.
class OutFolder {
 public:
  /// With no folder it has no files. Its tables are CSV unless `asked` is a workbook.
  OutFolder(const std::filesystem::path& folder, std::span<const std::string_view> names, TableFormat asked)
      : format(asked == TableFormat::kWorkbook ? asked : TableFormat::kCsv) {
    if (folder.empty()) return;
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw std::system_error(error, "cannot make the folder " + printable(folder.string()));
    for (const std::string_view name : names) {
      std::filesystem::path path = folder / name;
      if (format == TableFormat::kWorkbook && path.extension() == ".csv") path.replace_extension(".xlsx");
      files.emplace_back(path);
    }
  }

  void publish() {
    for (WholeFile& file : files) file.sync();
    for (WholeFile& file : files) file.publish();
  }

  TableFormat format;
  std::deque<WholeFile> files;
};

}  // namespace deltamatch
