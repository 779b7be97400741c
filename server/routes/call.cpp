#include "server/routes/call.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <charconv>

namespace deltamatch {

HttpError conflict(std::string_view code, const std::string& message) {
  HttpError error(409, message);
  error.body["code"] = code;
  return error;
}

std::uint64_t whole_number(std::string_view name, std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end())
    throw HttpError(400, fmt::format("{} {}: must be a whole number", name, in_quotes(text)));
  return value;
}

std::string open_at(const json::object& members, std::string_view key) {
  std::string text = json::serialize(members);
  text.back() = ',';
  return text + fmt::format("\"{}\":", key);
}

json::array to_json(const std::vector<Date>& dates) {
  json::array list;
  for (const Date date : dates) list.emplace_back(to_string(date));
  return list;
}

json::object Call::reply_object(json::object members) const {
  json::object all{{"store", live.store.id()}};
  for (auto& member : members) all.emplace(member.key(), std::move(member.value()));
  return all;
}

void Call::allow_only(std::initializer_list<std::string_view> names) const {
  for (const auto& [name, value] : exchange.url.query) {
    if (name != "store" && std::ranges::find(names, name) == names.end()) {
      throw HttpError(400,
                      fmt::format("{} is not a parameter here: {}", in_quotes(name),
                                  names.size() == 0 ? "there are none"
                                                    : fmt::format("they are {}", fmt::join(names, ", "))));
    }
    if (exchange.url.query.count(name) > 1) throw HttpError(400, name + " is given twice");
    if (!is_utf8(value)) throw HttpError(400, name + " is not UTF-8");
  }
  if (const std::string id = text("store"); !id.empty()) require_this_store(id);
}

void Call::require_this_store(std::string_view id) const {
  if (id == live.store.id()) return;
  throw conflict("other_store", fmt::format("this is store {}, not {}: start again from a snapshot",
                                            live.store.id(), in_quotes(id)));
}

std::string Call::text(std::string_view name) const {
  const auto found = exchange.url.query.find(name);
  return found == exchange.url.query.end() ? "" : std::string(trim(found->second));
}

std::optional<std::uint64_t> Call::number(std::string_view name) const {
  const std::string given = text(name);
  return given.empty() ? std::nullopt : std::optional(whole_number(name, given));
}

std::string_view Call::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  const std::string given = text(name);
  const auto* found = given.empty() ? choices.begin() : std::ranges::find(choices, given);
  if (found == choices.end())
    throw HttpError(
        400, fmt::format("{} {}: must be one of {}", name, in_quotes(given), fmt::join(choices, ", ")));
  return *found;
}

std::vector<std::string> Call::items(std::string_view name) const {
  return absl::StrSplit(text(name), ',');
}

std::vector<std::uint64_t> Call::cursor(std::string_view name, std::string_view text,
                                        std::size_t count) const {
  const std::vector<std::string> parts = absl::StrSplit(std::string(text), ':');
  if (parts.size() == 1 && count == 1) return {whole_number(name, text)};
  if (parts.size() != count + 1)
    throw HttpError(400, fmt::format("{} {}: is not one that this route gave", name, in_quotes(text)));
  require_this_store(parts.front());
  std::vector<std::uint64_t> numbers;
  for (const std::string& part : std::span(parts).subspan(1)) numbers.push_back(whole_number(name, part));
  return numbers;
}

}  // namespace deltamatch
