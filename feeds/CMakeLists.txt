deltamatch_embed(PROFILE_TEXTS profiles/*.toml STEM)
configure_file(built_in_profiles.hpp.in built_in_profiles.hpp @ONLY)

deltamatch_library(feeds
  ../config/config.cpp ../config/rules_file.cpp ../config/serve_config.cpp ../toml/toml_table.cpp
  block.cpp byte_scan.cpp byte_source.cpp layout.cpp number_text.cpp
  plain_row.cpp profile.cpp row_decoder.cpp source.cpp conventions.cpp time_text.cpp
  trade_file.cpp
  statements/positions.cpp csv/csv_format.cpp csv/footers.cpp csv/header.cpp csv/records.cpp
  fix/decoder.cpp fix/fix_format.cpp fix/message.cpp
  json/elements.cpp json/json_format.cpp json/object_reader.cpp
  statements/activity.cpp statements/sections.cpp statements/statement_format.cpp
  ../tables/break_tables.cpp ../tables/json_text.cpp ../tables/report_page.cpp ../tables/lineage_table.cpp ../system/output.cpp ../tables/row_writer.cpp ../tables/table.cpp
  ../tables/table_page.cpp ../tables/table_text.cpp ../tables/trade_rows.cpp)
target_include_directories(deltamatch_feeds SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(deltamatch_feeds PUBLIC deltamatch_store PRIVATE
  absl::strings absl::time fmt::fmt pugixml::pugixml simdjson::simdjson tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared)

# The first names FIX's tags as others name our fields; the rest keep a library's types to themselves.
set_source_files_properties(fix/decoder.cpp ../cluster/jetstream.cpp ../net/socket.cpp ../server/sessions/quickfix_session.cpp PROPERTIES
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

add_library(deltamatch_quickfix STATIC ../server/sessions/quickfix_session.cpp)
deltamatch_compile(deltamatch_quickfix)
# QuickFIX's headers have exception specifications, which C++17 removed.
target_compile_options(deltamatch_quickfix PRIVATE -Wno-deprecated)
set_target_properties(deltamatch_quickfix PROPERTIES COMPILE_FEATURES "" INTERFACE_COMPILE_FEATURES "" CXX_STANDARD 14)
target_link_libraries(deltamatch_quickfix PRIVATE ${QUICKFIX_LIBRARY})

deltamatch_embed(PAGE_TEXTS ../server/page/* FILENAME)
configure_file(../server/page_files.hpp.in page_files.hpp @ONLY)

deltamatch_command_part(server
  ../client/listen.cpp ../client/merged_table.cpp ../client/remote.cpp ../client/workers.cpp
  ../cluster/cluster.cpp ../cluster/jetstream.cpp ../cluster/message.cpp ../cluster/outbox.cpp ../cluster/stream_booker.cpp ../cluster/worker.cpp
  ../server/sessions/drop_folder.cpp ../server/sessions/file_intake.cpp ../server/sessions/followed_file.cpp ../server/sessions/rotated_files.cpp
  ../live/change_feed.cpp ../live/hash_tree.cpp ../live/live_store.cpp ../live/break_desk.cpp ../server/state/metrics.cpp ../live/reconciler.cpp
  ../live/replicas.cpp ../server/state/sources.cpp ../live/table_hashes.cpp ../api/wire.cpp
  ../net/http_client.cpp ../net/http_server.cpp ../net/log.cpp ../net/socket.cpp ../net/spool.cpp ../net/stop.cpp ../net/url.cpp
  ../server/routes/access.cpp ../server/routes/call.cpp ../live/change_reader.cpp ../server/routes/changes_route.cpp ../server/sessions/demo_feed.cpp
  ../server/routes/request_rows.cpp ../server/routes/routes.cpp ../server/serve.cpp ../server/routes/status_routes.cpp ../server/routes/stream_route.cpp
  ../server/routes/table_routes.cpp ../server/routes/tree_route.cpp ../server/routes/write_routes.cpp
  ../server/sessions/fix_feed.cpp)
target_include_directories(deltamatch_server SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(deltamatch_server PUBLIC deltamatch_feeds fmt::fmt simdjson::simdjson PRIVATE
  deltamatch_quickfix absl::strings absl::time Boost::url OpenSSL::SSL prometheus-cpp::core spdlog::spdlog PkgConfig::NATS ZLIB::ZLIB)
