deltamatch_embed(PROFILE_TEXTS profiles/*.toml STEM)
configure_file(built_in_profiles.hpp.in built_in_profiles.hpp @ONLY)

deltamatch_folder(feeds USES values system toml engine LINKS
  absl::strings absl::time fmt::fmt pugixml::pugixml simdjson::simdjson tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared
  deltamatch_needs::re2 deltamatch_needs::zip)
target_include_directories(deltamatch_feeds SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${HIGHWAY_INCLUDE_DIR})

# It names FIX's tags as others name our fields.
set_source_files_properties(fix/decoder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# It includes itself.
set_source_files_properties(byte_scan.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
