#include "cluster/account_groups.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <zlib.h>

#include <set>

#include "deltamatch/reading.hpp"
#include "values/text.hpp"

namespace deltamatch {

AccountGroups::AccountGroups(const std::vector<std::string>& groups) {
  for (const std::string& group : groups) {
    std::set<std::string> accounts;
    for (const auto name : absl::StrSplit(group, ',')) accounts.emplace(trim({name.data(), name.size()}));
    if (accounts.size() < 2 || accounts.contains(""))
      throw InputError("--together " + in_quotes(group) + ": give two accounts or more, joined by commas");
    for (const std::string& account : accounts) {
      if (account.ends_with('*'))
        throw InputError("--together takes accounts, not a pattern such as " + in_quotes(account));
      if (!leaders_.emplace(account, *accounts.begin()).second)
        throw InputError("--together has " + in_quotes(account) + " in two groups: make them one");
    }
  }
  constexpr std::size_t kMostDescribed = 4000;
  if (words().size() > kMostDescribed)
    throw InputError(
        "--together names more than the stream's description holds, which is about 3,000 bytes of them");
}

AccountGroups AccountGroups::from_words(const std::vector<std::string>& words) {
  std::vector<std::string> groups;
  for (const std::string& word : words) {
    if (!absl::WebSafeBase64Unescape(word, &groups.emplace_back())) return {};
  }
  return AccountGroups(groups);
}

unsigned AccountGroups::partition_of(std::string_view account, unsigned partitions) const {
  if (const auto grouped = leaders_.find(account); grouped != leaders_.end()) account = grouped->second;
  return static_cast<unsigned>(crc32_z(0, reinterpret_cast<const Bytef*>(account.data()), account.size()) %
                               partitions);
}

std::string AccountGroups::words() const {
  std::map<std::string, std::string> groups;
  for (const auto& [account, leader] : leaders_) groups[leader] += (account == leader ? "" : ",") + account;
  std::string text;
  for (const auto& [leader, group] : groups) text += ' ' + absl::WebSafeBase64Escape(group);
  return text;
}

}  // namespace deltamatch
