#include "server/routes/access.hpp"

#include <absl/strings/escaping.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "net/secret.hpp"
#include "net/socket.hpp"
#include "system/descriptor.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kShortestToken = 16;
constexpr std::size_t kLongestName = 100;
constexpr std::string_view kHashMark = "sha256:";
constexpr std::array<std::string_view, 3> kRoles{"reader", "writer", "approver"};
constexpr const char* kLineForms =
    "a line is `read TOKEN` or `write TOKEN`, or one that `deltamatch token` wrote";

/// A token is random and long, so a plain hash keeps it as safe as a slow one would.
std::string digest_of(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

/// With no token, being on this machine is the only proof, and a browser here would lend it to any page:
/// directly, which `Origin` shows, or by pointing the page's own name at loopback, which `Host` shows.
void require_own_page(const Exchange& exchange) {
  const std::string_view host = exchange.headers.value("host");
  thread_local std::string last_allowed;
  if (host != last_allowed && !host.empty()) {
    if (const auto named = Url::parse_authority(host); !named || !is_loopback(named->host))
      throw HttpError(403, "with no token set, the Host must be localhost or a loopback address");
    last_allowed = host;
  }
  const std::string_view origin = exchange.headers.value("origin");
  if (!origin.empty() && origin != "http://" + std::string(host) && origin != "https://" + std::string(host))
    throw HttpError(403, "with no token set, a page from another origin is refused");
}

}  // namespace

Access::Access(const std::string& file) {
  for (const auto& [right, variable] :
       {std::pair(Right::kRead, "DELTAMATCH_READ_TOKEN"), {Right::kWrite, "DELTAMATCH_WRITE_TOKEN"}}) {
    if (std::getenv(variable) != nullptr) add(right, read_secret("", variable), variable);
  }
  if (file.empty()) return;
  const std::size_t before = tokens_.size();
  std::istringstream lines(read_secret(file, ""));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string where = fmt::format("{}:{}", printable(file), ++number);
    const std::string_view text = trim(line);
    if (text.empty() || text.starts_with('#')) continue;
    add_line(text, where);
  }
  if (tokens_.size() == before) throw InputError(printable(file) + " has no token: " + kLineForms);
}

void Access::add_line(std::string_view line, const std::string& where) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  const std::string_view rest = trim(line.substr(word.size()));
  if (word == "read" || word == "write")
    return add(word == "read" ? Right::kRead : Right::kWrite, rest, where);
  const auto* role = std::ranges::find(kRoles, word);
  const std::size_t mark = rest.rfind(kHashMark);
  if (role == kRoles.end() || mark == 0 ||
      mark + kHashMark.size() + std::size_t{2} * SHA256_DIGEST_LENGTH != rest.size())
    throw InputError(where + ": " + kLineForms);
  tokens_.push_back({static_cast<Right>(role - kRoles.begin() + 1), legible(trim(rest.substr(0, mark))),
                     std::string(rest.substr(mark + kHashMark.size()))});
}

std::string add_token(const std::string& file, const std::string& role, const std::string& name) {
  if (name.empty() || name != printable(trim(name)) || name.size() > kLongestName)
    throw InputError("a token's name is one line of up to 100 bytes");
  const std::string before = std::filesystem::exists(file) ? read_secret(file, "") : "";
  if (before.find(' ' + name + ' ' + std::string(kHashMark)) != std::string::npos)
    throw InputError(printable(file) + " already has a token for " + in_quotes(name) +
                     ": remove its line first");
  std::array<unsigned char, 24> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    throw std::runtime_error("the system gives no random bytes");
  std::string token = absl::BytesToHexString({reinterpret_cast<const char*>(random.data()), random.size()});
  const std::string line =
      fmt::format("{}{} {} {}{}\n", before.empty() ? "" : "\n", role, name, kHashMark, digest_of(token));
  const Descriptor out(::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (out.number() < 0 || ::write(out.number(), line.data(), line.size()) != std::ssize(line) ||
      ::fsync(out.number()) != 0)
    throw std::system_error(errno, std::generic_category(), printable(file));
  return token;
}

void Access::add(Right right, std::string_view token, const std::string& where) {
  if (token.size() < kShortestToken ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    throw InputError(
        where + ": a token is at least 16 ASCII characters with no space, as from `openssl rand -hex 24`");
  tokens_.push_back({right, "", digest_of(token)});
}

void Access::require(Right needed, Exchange& exchange) const {
  if (!has_tokens()) {
    // Nobody is known, so a sender's own word is all there is.
    exchange.sender = printable(exchange.headers.value("deltamatch-author").substr(0, kLongestName));
    return require_own_page(exchange);
  }
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = exchange.headers.value("authorization");
  const std::string_view given = same_ignoring_case(header.substr(0, kScheme.size()), kScheme)
                                     ? trim(header.substr(kScheme.size()))
                                     : "";
  Right held = Right::kNone;
  const std::string digest = digest_of(given);
  for (const Token& token : tokens_) {
    if (CRYPTO_memcmp(token.digest.data(), digest.data(), digest.size()) != 0 || token.right < held) continue;
    held = token.right;
    exchange.sender = token.name;
    exchange.role = kRoles.at(static_cast<std::size_t>(held) - 1);
  }
  if (held >= needed) return;
  if (held == Right::kRead) throw HttpError(403, "this token may only read");
  if (held == Right::kWrite)
    throw HttpError(403, "only an approver's token may sign off: `deltamatch token` makes one");
  exchange.out.headers["www-authenticate"] = "Bearer";
  throw HttpError(
      401, given.empty() ? "a token is needed, as Authorization: Bearer TOKEN" : "the token is not known");
}

}  // namespace deltamatch
