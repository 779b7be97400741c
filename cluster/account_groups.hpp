#pragma once

#include <map>
#include <string>
#include <vector>

namespace deltamatch {

/// Accounts that transfer lots to each other, and so must be in one partition.
class AccountGroups {
 public:
  AccountGroups() = default;
  /// Each is accounts joined by commas. Throws an `InputError` for one that is in two.
  explicit AccountGroups(const std::vector<std::string>& groups);
  /// As `words` gave them.
  static AccountGroups from_words(const std::vector<std::string>& words);

  /// The CRC-32 of the UTF-8 of the account, or of the lowest in its group, modulo the count.
  [[nodiscard]] unsigned partition_of(std::string_view account, unsigned partitions) const;
  /// A space and a word for each group, for the stream's description.
  [[nodiscard]] std::string words() const;

 private:
  /// The lowest of its group, by account.
  std::map<std::string, std::string, std::less<>> leaders_;
};

}  // namespace deltamatch
