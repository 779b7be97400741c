#pragma once

#include <filesystem>
#include <string>

#include "deltamatch/reports.hpp"

/// The files in which a store keeps the marks and the rates that its server was sent.
namespace deltamatch {

/// Empty if there is no such file. Throws a `StoreError` if it is damaged.
std::string read_kept_prices(const std::filesystem::path& file);
/// For the store's one writer.
void write_kept_prices(const std::filesystem::path& file, std::string text);

}  // namespace deltamatch
