#include "net/url.hpp"

#include <boost/url.hpp>

namespace deltamatch {

namespace urls = boost::urls;

std::optional<Url> Url::parse(std::string_view text) {
  const auto parsed = urls::parse_uri_reference(text);
  if (!parsed || parsed->has_userinfo() ||
      (!parsed->port().empty() && parsed->port() != "0" && parsed->port_number() == 0))
    return std::nullopt;
  // Boost 1.81 reads the host 127.0.0.1.example.com as an address and a path.
  if (parsed->has_authority() && !parsed->encoded_path().empty() && !parsed->is_path_absolute())
    return std::nullopt;
  Url url{parsed->scheme(), parsed->host_address(), parsed->port(), {}, {}};
  for (std::string segment : parsed->segments()) {
    if (!segment.empty()) url.path.push_back(std::move(segment));
  }
  const urls::encoding_opts as_a_form(true);
  for (const auto parameter : parsed->encoded_params()) {
    if (!parameter.key.empty())
      url.query.emplace(parameter.key.decode(as_a_form), parameter.value.decode(as_a_form));
  }
  return url;
}

std::string Url::authority() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + (port.empty() ? "" : ':' + port);
}

std::string Url::target() const {
  const auto encoded = [](const std::string& text) { return urls::encode(text, urls::unreserved_chars); };
  std::string text;
  for (const std::string& segment : path) text += '/' + encoded(segment);
  if (text.empty()) text += '/';
  char lead = '?';
  for (const auto& [key, value] : query)
    text += std::exchange(lead, '&') + encoded(key) + '=' + encoded(value);
  return text;
}

}  // namespace deltamatch
