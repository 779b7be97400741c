find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(deltamatch_cli ${sources})
deltamatch_compile(deltamatch_cli)
deltamatch_uses(deltamatch_cli cli values system config net client cluster server replay)
set_target_properties(deltamatch_cli PROPERTIES OUTPUT_NAME deltamatch RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(deltamatch_cli PRIVATE DELTAMATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(deltamatch_cli PRIVATE deltamatch_client deltamatch_server deltamatch_replay absl::strings CLI11::CLI11 fmt::fmt simdjson::simdjson)
# Only flags and summaries are handled here, and optimising the parser's templates fully is slow. It cannot be skipped: the
# linker would take this folder's unoptimised copies of inline functions, such as std::string's, for the whole program.
target_compile_options(deltamatch_cli PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS deltamatch_cli)
