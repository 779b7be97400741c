#include "net/exchange.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <boost/json/serialize.hpp>

#include "net/log.hpp"
#include "values/text.hpp"

namespace deltamatch {

HttpError::HttpError(unsigned code, const std::string& message)
    : std::runtime_error(message), status(code), body({{"error", legible(message)}}) {}

void Exchange::count_body(std::size_t size) {
  if (size <= counted_) return;
  const std::size_t all = all_bodies_ += size - std::exchange(counted_, size);
  if (all > 4 * kMostBodyBytes)
    throw HttpError(503, "the requests under way have 256 MiB between them: send this one again");
}

std::optional<double> Exchange::quality_of(std::string_view media_type) const {
  const std::string family = std::string(media_type.substr(0, media_type.find('/'))) + "/*";
  const std::vector<std::string> entries =
      absl::StrSplit(absl::AsciiStrToLower(std::string(headers.value("accept"))), ',');
  for (const std::string_view range : {media_type, std::string_view(family), std::string_view("*/*")}) {
    for (const std::string& entry : entries) {
      const std::vector<std::string> parts = absl::StrSplit(entry, ';');
      if (trim(parts.front()) != range) continue;
      for (const std::string& part : parts) {
        if (double quality = 0;
            trim(part).starts_with("q=") && absl::SimpleAtod(std::string(trim(part).substr(2)), &quality))
          return quality;
      }
      return 1;
    }
  }
  return std::nullopt;
}

void Exchange::reply(std::string_view media_type, std::string content) {
  out.headers["content-type"] = media_type;
  out.text = std::move(content);
}

void Exchange::reply(std::string_view media_type, std::unique_ptr<Spool> content) {
  reply(media_type, "");
  out.spool = std::move(content);
}

void Exchange::reply(const json::object& content) {
  reply(kJsonType, json::serialize(content) + '\n');
}

void Exchange::refuse(const std::exception_ptr& failure) {
  const auto answer = [&](const HttpError& error) {
    out = {error.status, std::move(out.headers), {}, {}, {}};
    if (error.status == 503) out.headers["retry-after"] = "1";
    reply(error.body);
  };
  try {
    std::rethrow_exception(failure);
  } catch (const HttpError& error) {
    answer(error);
  } catch (const Spool::NoRoom& error) {
    answer({503, error.what()});
  } catch (const std::exception& error) {
    log_error(fmt::format("{} {}: {}", method, url.target(), error.what()));
    answer({500, error.what()});
  }
}

}  // namespace deltamatch
