file(GLOB profiles CONFIGURE_DEPENDS files/profiles/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
set(PROFILE_TEXTS "")
foreach(profile IN LISTS profiles)
  cmake_path(GET profile STEM name)
  file(READ ${profile} text)
  string(APPEND PROFILE_TEXTS "    {\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
configure_file(files/built_in_profiles.hpp.in built_in_profiles.hpp @ONLY)

deltamatch_library(feeds
  config.cpp toml_table.cpp
  files/block.cpp files/byte_scan.cpp files/byte_source.cpp files/layout.cpp files/number_text.cpp
  files/profile.cpp files/row_decoder.cpp files/source.cpp files/survey.cpp files/time_text.cpp
  files/trade_file.cpp
  files/csv/csv_format.cpp files/csv/header.cpp files/csv/records.cpp
  files/fix/decoder.cpp files/fix/fix_format.cpp files/fix/message.cpp
  files/json/elements.cpp files/json/json_format.cpp
  tables/lineage_table.cpp tables/output.cpp tables/row_writer.cpp tables/table.cpp tables/table_text.cpp)
target_include_directories(deltamatch_feeds SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(deltamatch_feeds PUBLIC deltamatch_store PRIVATE
  absl::strings absl::time fmt::fmt simdjson::simdjson tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared)
