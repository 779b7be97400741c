find_package(prometheus-cpp REQUIRED)
find_library(QUICKFIX_LIBRARY quickfix REQUIRED)

add_library(deltamatch_quickfix STATIC sessions/quickfix_session.cpp)
deltamatch_compile(deltamatch_quickfix)
deltamatch_uses(deltamatch_quickfix config server)
# QuickFIX's headers have exception specifications, which C++17 removed.
target_compile_options(deltamatch_quickfix PRIVATE -Wno-deprecated)
set_target_properties(deltamatch_quickfix PROPERTIES COMPILE_FEATURES "" INTERFACE_COMPILE_FEATURES "" CXX_STANDARD 14)
target_link_libraries(deltamatch_quickfix PRIVATE ${QUICKFIX_LIBRARY})

# A target of its own, so that a change to the page compiles nothing else.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
deltamatch_embed(PAGE_TEXTS page/* FILENAME)
deltamatch_embed(CHART_TEXT ${CHART_JS} FILENAME)
configure_file(page_files.cpp.in page_files.cpp @ONLY)
add_library(deltamatch_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_compile_features(deltamatch_page PRIVATE cxx_std_20)
deltamatch_uses(deltamatch_page server)
set_target_properties(deltamatch_page PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

deltamatch_folder(server COMMAND_ONLY USES values system config net cluster CALLS live EXCEPT sessions/quickfix_session.cpp
  LINKS deltamatch_page deltamatch_quickfix absl::strings absl::time Boost::json fmt::fmt OpenSSL::Crypto prometheus-cpp::core)
