#include "feeds/workbook/package.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <zip.h>

#include <algorithm>

#include "deltamatch/reading.hpp"
#include "feeds/whole_text.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kXmlSlice = std::size_t{1} << 17;
constexpr std::size_t kMostXmlAtOnce = std::size_t{16} << 20;

std::string entry_key(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return absl::AsciiStrToLower(name.substr(name.starts_with('/') ? 1 : 0));
}

void parse_xml(std::string_view xml, pugi::xml_document& document) {
  if (xml.size() > kMostXmlAtOnce)
    throw InputError("a row of the workbook, or its list of sheets or styles, unpacks to over 16 MiB");
  const auto result = document.load_buffer(
      xml.data(), xml.size(), pugi::parse_default | pugi::parse_fragment | pugi::parse_ws_pcdata_single,
      pugi::encoding_utf8);
  if (!result) fail_as_damaged(fmt::format("its XML has a fault: {}", result.description()));
}

/// Where the next element of this name opens, under any prefix.
std::size_t find_element(std::string_view xml, std::string_view name, std::size_t from) {
  for (std::size_t at = xml.find(name, from); at != std::string_view::npos; at = xml.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if (at == 0 || end == xml.size() || (xml[at - 1] != '<' && xml[at - 1] != ':') ||
        (xml[end] != '>' && xml[end] != '/' && !is_blank(xml[end])))
      continue;
    const std::size_t open = xml.find_last_of("<>/\" \t\n\v\f\r", at);
    if (open != std::string_view::npos && xml[open] == '<') return open;
  }
  return std::string_view::npos;
}

}  // namespace

void fail_as_damaged(std::string_view why) {
  throw InputError(fmt::format("the workbook is damaged ({}): export it again, or save it as CSV", why));
}

void fail_as_too_large(std::size_t most) {
  throw InputError(fmt::format(
      "the workbook unpacks to over {} MiB: export a shorter period, or save it as CSV", most >> 20));
}

Package::Package(std::string_view bytes, std::size_t most) : archive_(nullptr, zip_discard), most_(most) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(source);
    fail_as_damaged("it is cut short, or is no zip archive");
  }
  const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive_.get(), 0));
  for (std::uint64_t entry = 0; entry < count; ++entry) {
    if (const char* name = zip_get_name(archive_.get(), entry, 0)) entries_[entry_key(name)] = entry;
  }
}

bool Package::has(const std::string& part) const {
  return entries_.contains(entry_key(part));
}

std::string Package::text_of(const std::string& part) {
  const auto entry = entries_.find(entry_key(part));
  zip_stat_t declared;
  if (entry == entries_.end() || zip_stat_index(archive_.get(), entry->second, 0, &declared) != 0)
    fail_as_damaged("it lacks " + in_quotes(part));
  if (declared.encryption_method != ZIP_EM_NONE)
    throw InputError("the workbook is encrypted: save it without a password");
  if (declared.size > most_ - unpacked_) fail_as_too_large(most_);
  unpacked_ += declared.size;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), entry->second, 0), zip_fclose);
  // A byte more shows a size that lies. Only a read at the end checks the CRC.
  std::string text(declared.size + 1, '\0');
  if (!file || zip_fread(file.get(), text.data(), text.size()) != std::ssize(text) - 1 ||
      zip_fread(file.get(), &text.back(), 1) != 0)
    fail_as_damaged(in_quotes(part) + " does not unpack to the size and checksum that it declares");
  text.pop_back();
  if (text.size() < 2) return text;
  const bool is_marked = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (!is_marked && text[0] != '\0' && text[1] != '\0') return text;
  MemoryBytes bytes(text);
  try {
    const auto recoded = open_text(bytes, is_marked ? "UTF-16" : text[0] == '\0' ? "UTF-16BE" : "UTF-16LE");
    return read_up_to(*recoded, 2 * most_);
  } catch (const InputError&) {
    fail_as_damaged(in_quotes(part) + " is neither UTF-8 nor UTF-16");
  }
}

std::optional<std::string> Package::only_csv() {
  if (entries_.size() != 1 || !entries_.begin()->first.ends_with(".csv")) return std::nullopt;
  return text_of(entries_.begin()->first);
}

pugi::xml_document Package::document_of(const std::string& part) {
  pugi::xml_document document;
  parse_xml(text_of(part), document);
  return document;
}

std::string_view local_name(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

bool for_each_item(std::string_view xml, std::string_view list, std::string_view item,
                   absl::FunctionRef<void(pugi::xml_node)> visit) {
  const std::size_t open = find_element(xml, list, 0);
  if (open == std::string_view::npos) return false;
  xml.remove_prefix(open + 1);
  const std::size_t tag_end = xml.find('>');
  if (tag_end != std::string_view::npos && xml[tag_end - 1] == '/') return true;
  const std::size_t close = xml.rfind(fmt::format("</{}", xml.substr(0, xml.find(list) + list.size())));
  if (tag_end >= close || close == std::string_view::npos) fail_as_damaged("its XML is cut short");
  pugi::xml_document slice;
  for (xml = xml.substr(tag_end + 1, close - tag_end - 1); !xml.empty();) {
    const std::size_t size = std::min(find_element(xml, item, kXmlSlice), xml.size());
    if (size == 0) fail_as_damaged("its XML has a name without end");
    parse_xml(xml.substr(0, size), slice);
    for (const pugi::xml_node node : slice.children()) {
      if (local_name(node.name()) == item) visit(node);
    }
    xml.remove_prefix(size);
  }
  return true;
}

}  // namespace deltamatch
