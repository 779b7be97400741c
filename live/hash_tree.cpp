#include "live/hash_tree.hpp"

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <charconv>

#include "reconcile/break_text.hpp"
#include "values/digits.hpp"
#include "values/invariant.hpp"
#include "values/text_buffer.hpp"

namespace deltamatch {
namespace {

class CanonicalText {
 public:
  void cell(std::string_view value) {
    char* out = text_.room(kMaxDigitsText + value.size());
    out = std::to_chars(out, out + kMaxDigitsText, value.size()).ptr;
    *out++ = ':';
    put_raw(out, value);
    text_.advance_to(out);
  }

  void cell(Side value) { cell(to_string(value)); }
  void cell(Effect value) { cell(to_string(value)); }
  void cell(const std::optional<Time>& value) { cell(value, write_time); }
  void cell(const std::optional<Date>& value) { cell(value, write_date); }
  void cell(const std::optional<Decimal>& value) { cell(value, write_decimal); }

  /// Its SHA-256 as a big-endian number. The text starts again.
  RowSum take_hash() {
    std::array<unsigned char, 32> digest{};
    invariant(EVP_DigestInit_ex2(context_.get(), sha256_.get(), nullptr) == 1 &&
                  EVP_DigestUpdate(context_.get(), text_.view().data(), text_.size()) == 1 &&
                  EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1,
              "OpenSSL has SHA-256");
    text_.truncate(0);
    const char* in = reinterpret_cast<const char*>(digest.data());
    const auto word = [&in] { return UInt128{__builtin_bswap64(take_bytes<std::uint64_t>(in))}; };
    const std::array words{word(), word(), word(), word()};
    return {words[0] << 64 | words[1], words[2] << 64 | words[3], 1};
  }

 private:
  template <class Value, class Write>
  void cell(const std::optional<Value>& value, Write write) {
    std::array<char, kMaxDigitsText> digits{};
    cell(std::string_view(digits.data(), value ? write(digits.data(), *value) : digits.data()));
  }

  TextBuffer text_;
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> sha256_{EVP_MD_fetch(nullptr, "SHA256", nullptr),
                                                          EVP_MD_free};
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string RowSum::hex() const {
  return fmt::format("{:032x}{:032x}", high, low);
}

RowSum hash_row(Seq seq, const TradeView& row, const std::vector<std::string>& attributes) {
  thread_local CanonicalText text;
  const fmt::format_int digits(seq);
  text.cell(std::string_view(digits.data(), digits.size()));
  for_each_column<column::kUnmatched>([&]<class Column>(Column column) {
    static_assert(Column::kSinceFormat == 1, "a released client hashes any later column as an attribute");
    text.cell(column.in(row));
  });

  absl::InlinedVector<std::pair<std::string_view, std::string_view>, 8> named;
  for_each_attribute(row.attributes, [&](AttributeColumn column, std::string_view value) {
    named.emplace_back(attributes.at(column), value);
  });
  std::ranges::sort(named);
  for (const auto& [name, value] : named) {
    text.cell(name);
    text.cell(value);
  }
  return text.take_hash();
}

RowSum hash_break(const Break& found) {
  thread_local CanonicalText text;
  for (const std::string& cell : cells_of(found)) text.cell(std::string_view(cell));
  text.cell(std::string_view(std::to_string(found.seq)));
  text.cell(std::string_view(std::to_string(found.age)));
  std::map<std::string_view, std::string> named;
  for (std::size_t at = 0; const std::string& cell : later_cells_of(found))
    named[kLaterBreakColumns[at++]] = cell;
  for (const auto& [name, value] : named) {
    if (value.empty()) continue;
    text.cell(name);
    text.cell(std::string_view(value));
  }
  return text.take_hash();
}

std::optional<HashTree::Node> HashTree::Node::parse(std::string_view name) {
  Node node{static_cast<unsigned>(name.size())};
  const char* end = std::from_chars(name.begin(), name.end(), node.number, kChildren).ptr;
  return name.size() <= kDepth && end == name.end() ? std::optional(node) : std::nullopt;
}

std::string HashTree::Node::name() const {
  return depth == 0 ? "" : fmt::format("{:0{}x}", number, depth);
}

HashTree::HashTree() {
  for (unsigned depth = 0; depth <= kDepth; ++depth) levels_[depth].resize(std::size_t{1} << 4 * depth);
}

}  // namespace deltamatch
