#pragma once

#include <string>
#include <vector>

#include "net/exchange.hpp"

namespace deltamatch {

/// Each includes those before it.
enum class Right : std::uint8_t { kNone, kRead, kWrite, kApprove };

/// Who may ask what.
class Access {
 public:
  /// Takes the tokens in `file`, if named, and in the environment. Throws an `InputError`.
  explicit Access(const std::string& file);

  [[nodiscard]] bool has_tokens() const { return !tokens_.empty(); }
  /// Sets the exchange's `sender`, or throws an `HttpError`.
  void require(Right needed, Exchange& exchange) const;

 private:
  struct Token {
    Right right;
    /// Empty for one that the file has in the clear.
    std::string name;
    std::string digest;
  };

  void add(Right right, std::string_view token, const std::string& where);
  void add_line(std::string_view line, const std::string& where);

  std::vector<Token> tokens_;
};

/// Makes a token for a reader, a writer or an approver, and adds its hash to the file. Throws an
/// `InputError`.
std::string add_token(const std::string& file, const std::string& role, const std::string& name);

}  // namespace deltamatch
