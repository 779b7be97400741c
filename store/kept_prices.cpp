#include "store/kept_prices.hpp"

#include "deltamatch/store.hpp"
#include "store/file_system.hpp"
#include "system/checked_text.hpp"
#include "system/output.hpp"
#include "values/text.hpp"

namespace deltamatch {

std::string read_kept_prices(const std::filesystem::path& file) {
  if (!exists(file)) return {};
  if (std::optional<std::string> text = read_checked(file)) return std::move(*text);
  throw StoreError(
      printable(file.string()) +
      " is damaged or was edited: copy it from a backup, or move it away and post the prices again");
}

void write_kept_prices(const std::filesystem::path& file, std::string text) {
  // What a writer left when it was killed.
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path())) {
    if (entry.path().filename().string().starts_with('.' + file.filename().string()) &&
        entry.path().extension() == ".part")
      remove(entry.path());
  }
  WholeFile draft(file);
  draft.write(with_checksum(std::move(text)));
  draft.sync();
  draft.publish();
  file_system(nullptr).sync_folder(file.parent_path());
}

}  // namespace deltamatch
