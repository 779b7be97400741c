#pragma once

#include <cstring>
#include <map>
#include <string>
#include <string_view>

#include "net/socket.hpp"

namespace deltamatch {

/// By name in lower case.
struct Headers : std::map<std::string, std::string, std::less<>> {
  using map::map;

  /// Empty if there is none.
  [[nodiscard]] std::string_view value(std::string_view name) const {
    const auto found = find(name);
    return found == end() ? std::string_view() : found->second;
  }

  [[nodiscard]] std::string lines() const {
    std::string text;
    for (const auto& [name, value] : *this) text.append(name).append(": ").append(value).append("\r\n");
    return text;
  }
};

/// What has come from a socket and has not been parsed yet.
class Inbox {
 public:
  [[nodiscard]] std::string_view unread() const { return {bytes_.data() + begin_, end_ - begin_}; }
  void consume(std::size_t count) { begin_ += count; }

  /// As `Socket::read`.
  std::optional<std::size_t> fill(Socket& socket, Clock::time_point deadline, bool finishing) {
    std::memmove(bytes_.data(), bytes_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (end_ == bytes_.size()) throw NetworkError("a line of HTTP is too long");
    const auto count = socket.read(std::span(bytes_).subspan(end_), deadline, finishing);
    end_ += count.value_or(0);
    return count;
  }

 private:
  std::string bytes_ = std::string(std::size_t{1} << 16, '\0');
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace deltamatch
