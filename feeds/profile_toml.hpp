#pragma once

#include "feeds/profile.hpp"
#include "toml/toml_table.hpp"

/// Reads a profile from its TOML. A fault is an `InputError` that names the line.
namespace deltamatch {

constexpr std::string_view kUsualProfile = "usual";

/// The fields that `[columns]` may name. The fee has a section of its own.
constexpr auto kColumnFields = std::span(kFieldNames).first(static_cast<std::size_t>(Field::kFee));

std::vector<ColumnNames> headers_in(const toml::table& file);
/// `profile` with the changes that `file` makes to it.
Profile laid_over(Profile profile, std::string_view name, const toml::table& file);
/// The profile of usual names, which every other is laid over.
Profile usual_profile(std::string_view source);

}  // namespace deltamatch
