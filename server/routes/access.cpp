#include "server/routes/access.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "net/secret.hpp"
#include "net/socket.hpp"

namespace deltamatch {
namespace {

constexpr std::size_t kShortestToken = 16;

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
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    if (word != "read" && word != "write")
      throw InputError(where + ": a line is `read TOKEN` or `write TOKEN`");
    add(word == "read" ? Right::kRead : Right::kWrite, trim(text.substr(word.size())), where);
  }
  if (tokens_.size() == before)
    throw InputError(printable(file) + " has no token: a line is `read TOKEN` or `write TOKEN`");
}

void Access::add(Right right, std::string_view token, const std::string& where) {
  if (token.size() < kShortestToken ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    throw InputError(
        where + ": a token is at least 16 ASCII characters with no space, as from `openssl rand -hex 24`");
  tokens_.emplace_back(right, token);
}

void Access::require(Right needed, Exchange& exchange) const {
  if (!has_tokens()) return require_own_page(exchange);
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = exchange.headers.value("authorization");
  const std::string_view given = same_ignoring_case(header.substr(0, kScheme.size()), kScheme)
                                     ? trim(header.substr(kScheme.size()))
                                     : "";
  Right held = Right::kNone;
  for (const auto& [right, token] : tokens_) {
    if (token.size() == given.size() && CRYPTO_memcmp(token.data(), given.data(), token.size()) == 0)
      held = std::max(held, right);
  }
  if (held >= needed) return;
  if (held == Right::kRead) throw HttpError(403, "this token may only read");
  exchange.out.headers["www-authenticate"] = "Bearer";
  throw HttpError(
      401, given.empty() ? "a token is needed, as Authorization: Bearer TOKEN" : "the token is not known");
}

}  // namespace deltamatch
