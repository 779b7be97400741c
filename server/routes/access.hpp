#pragma once

#include <string>
#include <vector>

#include "net/exchange.hpp"

namespace deltamatch {

/// Each includes those before it.
enum class Right : std::uint8_t { kNone, kRead, kWrite };

/// Who may ask what.
class Access {
 public:
  /// Takes the tokens in `file`, if named, and in the environment. Throws an `InputError`.
  explicit Access(const std::string& file);

  [[nodiscard]] bool has_tokens() const { return !tokens_.empty(); }
  /// Throws an `HttpError`.
  void require(Right needed, Exchange& exchange) const;

 private:
  void add(Right right, std::string_view token, const std::string& where);

  std::vector<std::pair<Right, std::string>> tokens_;
};

}  // namespace deltamatch
