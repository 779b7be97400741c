#pragma once

#include <span>
#include <string>
#include <vector>

#include "feeds/profile.hpp"

/// A profile's `[[join]]`: the cells of some rows become further columns of the row that they belong with.
namespace deltamatch {

/// `names`, and then each again for every role, as `paid.amount`.
std::vector<std::string> with_joined_columns(std::vector<std::string> names, const Profile& profile);

class RowJoiner {
 public:
  /// `rows` are CSV with no line ends, and are padded here to the header's width. They must outlive it, as
  /// must `names` and `profile`.
  RowJoiner(const std::vector<std::string>& names, const Profile& profile, std::span<std::string> rows,
            char delimiter);

  [[nodiscard]] std::size_t added_columns() const { return roles_.size() * names_.size(); }
  /// About joins that the file lacks the columns for.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] std::string header() const;
  [[nodiscard]] bool is_joined_to_another(std::size_t row) const { return states_[row] == State::kTaken; }
  [[nodiscard]] std::string row(std::size_t at) const;

 private:
  enum class State : std::uint8_t { kFree, kKept, kTaken, kDamaged };
  static constexpr std::uint32_t kNoRow = ~std::uint32_t{0};

  void even_out_rows();
  void apply(const Profile::Join& join);

  const std::vector<std::string>& names_;
  const Profile& profile_;
  std::span<std::string> rows_;
  char delimiter_;
  std::vector<std::string> roles_;
  std::vector<State> states_;
  /// For each row, the row in each role.
  std::vector<std::uint32_t> partners_;
  std::vector<std::string> notes_;
};

}  // namespace deltamatch
