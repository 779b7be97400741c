#pragma once

#include <string>
#include <string_view>

/// Kafka Connect's and Debezium's encodings of a column's value, turned into plain text. They throw a
/// `RowError`.
namespace deltamatch {

/// Digits, with perhaps a minus and a point.
bool is_plain_number(std::string_view text);
bool is_base64(std::string_view text);

/// A big-endian two's complement number in Base64, with `scale` places.
std::string connect_decimal(std::string_view column, std::string_view base64, int scale);
/// The same, from an object that has its own `scale` and `value`.
std::string variable_scale_decimal(std::string_view column, std::string_view json);

/// A date, a time of day or both, with no zone, by the schema's name for its type. With no name, a small
/// number is a date. Empty if the cell is to be read as it stands.
std::string connect_time(std::string_view cell, std::string_view type);

}  // namespace deltamatch
