#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/history/saved.hpp"
#include "values/codec.hpp"

namespace deltamatch {

/// Packs rows by column, each as its difference from the row before, which is small and compresses well.
class RowEncoder {
 public:
  void add(const SavedRow& saved);
  [[nodiscard]] std::size_t size() const { return count_; }
  /// Writes the rows added, and starts again.
  void finish(Encoder& out);

  static constexpr std::size_t kColumns = 10;

 private:
  /// Written through a pointer: this runs for every row of a load.
  struct Column {
    std::vector<char> bytes;
    char* end = nullptr;
  };
  void make_room(std::size_t size);

  std::array<Column, kColumns> columns_;
  std::size_t room_ = 0;
  std::size_t count_ = 0;
  Row last_{};
  /// These borrow, so a row's text must last until `finish`.
  BookKey last_key_;
  std::string_view last_source_;
};

/// The rows borrow from the decoder's bytes.
void decode_rows(Decoder& in, std::vector<SavedRow>& rows);

}  // namespace deltamatch
