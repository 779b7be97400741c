#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace deltamatch {

/// With its quotes.
std::string json_string(std::string_view text);

/// A JSON object or array, written a member at a time.
class Json {
 public:
  static Json array() { return Json("[", ']'); }
  Json() = default;

  Json& add(std::string_view key, std::string_view text);
  Json& add(std::string_view key, const Json& value) { return add_raw(key, value.text()); }
  template <std::integral Number>
  Json& add(std::string_view key, Number number) {
    if constexpr (std::same_as<Number, bool>) return add_raw(key, number ? "true" : "false");
    return add_raw(key, std::to_string(number));
  }
  Json& add_null(std::string_view key) { return add_raw(key, "null"); }

  /// To an array.
  template <class Value>
  Json& push(const Value& value) {
    return add({}, value);
  }

  [[nodiscard]] std::string text() const { return text_ + end_; }
  /// Left open after this key, for a value that is too large to hold.
  [[nodiscard]] std::string open_at(std::string_view key) const { return Json(*this).add_raw(key, "").text_; }

 private:
  Json(const char* start, char end) : text_(start), end_(end) {}
  Json& add_raw(std::string_view key, std::string_view value);

  std::string text_ = "{";
  char end_ = '}';
};

}  // namespace deltamatch
