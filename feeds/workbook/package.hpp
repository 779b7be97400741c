#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>

struct zip;

namespace deltamatch {

/// The zip archive of XML parts that a workbook is. Faults are `InputError`s.
class Package {
 public:
  /// `bytes` must outlive it. The parts that are read may unpack to `most` bytes in all.
  Package(std::string_view bytes, std::size_t most);

  [[nodiscard]] bool has(const std::string& part) const;
  /// As UTF-8.
  std::string text_of(const std::string& part);
  /// Nothing unless the archive is just one CSV file.
  std::optional<std::string> only_csv();
  /// For a part that is small.
  pugi::xml_document document_of(const std::string& part);

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  absl::flat_hash_map<std::string, std::uint64_t> entries_;
  std::size_t most_;
  std::size_t unpacked_ = 0;
};

[[noreturn]] void fail_as_damaged(std::string_view why);
[[noreturn]] void fail_as_too_large(std::size_t most);

/// Writers choose their own prefixes for namespaces, so names are compared without them.
std::string_view local_name(std::string_view name);
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);

/// Visits each `item` in the element `list`. They are parsed a few at a time, since the tree of a whole sheet
/// would take many times the memory of its text. False if there is no such list.
bool for_each_item(std::string_view xml, std::string_view list, std::string_view item,
                   absl::FunctionRef<void(pugi::xml_node)> visit);

}  // namespace deltamatch
