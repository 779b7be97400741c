deltamatch_embed(PROFILE_TEXTS files/profiles/*.toml STEM)
configure_file(files/built_in_profiles.hpp.in built_in_profiles.hpp @ONLY)

deltamatch_library(feeds
  config.cpp rules_file.cpp serve_config.cpp toml_table.cpp
  files/block.cpp files/byte_scan.cpp files/byte_source.cpp files/layout.cpp files/number_text.cpp
  files/plain_row.cpp files/profile.cpp files/row_decoder.cpp files/source.cpp files/survey.cpp files/time_text.cpp
  files/trade_file.cpp
  files/positions.cpp files/csv/csv_format.cpp files/csv/footers.cpp files/csv/header.cpp files/csv/records.cpp
  files/fix/decoder.cpp files/fix/fix_format.cpp files/fix/message.cpp
  files/json/elements.cpp files/json/json_format.cpp files/json/object_reader.cpp
  files/sections/activity.cpp files/sections/sections.cpp files/sections/statement_format.cpp
  tables/break_tables.cpp tables/json_text.cpp tables/report_page.cpp tables/lineage_table.cpp tables/output.cpp tables/row_writer.cpp tables/table.cpp
  tables/table_page.cpp tables/table_text.cpp tables/trade_rows.cpp)
target_include_directories(deltamatch_feeds SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(deltamatch_feeds PUBLIC deltamatch_store PRIVATE
  absl::strings absl::time fmt::fmt pugixml::pugixml simdjson::simdjson tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared)

# The first names FIX's tags as others name our fields; the rest keep a library's types to themselves.
set_source_files_properties(files/fix/decoder.cpp cluster/jetstream.cpp net/socket.cpp session/quickfix_session.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
find_package(PkgConfig REQUIRED)
# Its own CMake file names a static library that Debian leaves out.
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET GLOBAL libnats)
find_library(QUICKFIX_LIBRARY quickfix REQUIRED)

add_library(deltamatch_quickfix STATIC session/quickfix_session.cpp)
deltamatch_compile(deltamatch_quickfix)
# QuickFIX's headers have exception specifications, which C++17 removed.
target_compile_options(deltamatch_quickfix PRIVATE -Wno-deprecated)
set_target_properties(deltamatch_quickfix PROPERTIES COMPILE_FEATURES "" INTERFACE_COMPILE_FEATURES "" CXX_STANDARD 14)
target_link_libraries(deltamatch_quickfix PRIVATE ${QUICKFIX_LIBRARY})

deltamatch_embed(PAGE_TEXTS server/page/* FILENAME)
configure_file(server/page_files.hpp.in page_files.hpp @ONLY)

deltamatch_command_part(server
  client/listen.cpp client/merged_table.cpp client/remote.cpp client/workers.cpp
  cluster/cluster.cpp cluster/jetstream.cpp cluster/message.cpp cluster/outbox.cpp cluster/stream_booker.cpp cluster/worker.cpp
  follow/drop_folder.cpp follow/file_intake.cpp follow/followed_file.cpp follow/relatives.cpp
  live/change_feed.cpp live/hash_tree.cpp live/live_store.cpp live/live_store_breaks.cpp live/metrics.cpp live/reconciler.cpp
  live/replicas.cpp live/sources.cpp live/table_hashes.cpp live/wire.cpp
  net/http_client.cpp net/http_server.cpp net/log.cpp net/socket.cpp net/spool.cpp net/stop.cpp net/url.cpp
  server/access.cpp server/call.cpp server/change_text.cpp server/changes_route.cpp server/demo_feed.cpp
  server/request_rows.cpp server/routes.cpp server/serve.cpp server/status_routes.cpp server/stream_route.cpp
  server/table_routes.cpp server/tree_route.cpp server/write_routes.cpp
  session/fix_feed.cpp)
target_include_directories(deltamatch_server SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(deltamatch_server PUBLIC deltamatch_feeds fmt::fmt simdjson::simdjson PRIVATE
  deltamatch_quickfix absl::strings absl::time Boost::url OpenSSL::SSL prometheus-cpp::core spdlog::spdlog PkgConfig::NATS ZLIB::ZLIB)
