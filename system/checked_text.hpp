#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// Text that a person can read, with a last line that shows whether it is still as it was written.
namespace deltamatch {

std::string with_checksum(std::string text);

/// The text without that line, or nothing if the two do not agree or the file cannot be read.
std::optional<std::string> read_checked(const std::filesystem::path& path);

}  // namespace deltamatch
