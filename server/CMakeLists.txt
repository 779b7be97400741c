find_package(prometheus-cpp REQUIRED)
find_library(QUICKFIX_LIBRARY quickfix REQUIRED)

add_library(deltamatch_quickfix STATIC sessions/quickfix_session.cpp)
deltamatch_compile(deltamatch_quickfix)
deltamatch_uses(deltamatch_quickfix config server)
# QuickFIX's headers have exception specifications, which C++17 removed.
target_compile_options(deltamatch_quickfix PRIVATE -Wno-deprecated)
set_target_properties(deltamatch_quickfix PROPERTIES COMPILE_FEATURES "" INTERFACE_COMPILE_FEATURES "" CXX_STANDARD 14)
target_link_libraries(deltamatch_quickfix PRIVATE ${QUICKFIX_LIBRARY})

deltamatch_embed(PAGE_TEXTS page/* FILENAME)
configure_file(page_files.hpp.in page_files.hpp @ONLY)

deltamatch_folder(server COMMAND_ONLY USES values system config net cluster CALLS live EXCEPT sessions/quickfix_session.cpp
  LINKS deltamatch_quickfix absl::strings absl::time Boost::json fmt::fmt OpenSSL::Crypto prometheus-cpp::core)
target_include_directories(deltamatch_server SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
