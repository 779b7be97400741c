find_package(CLI11 REQUIRED)

add_executable(deltamatch_cli cluster_command.cpp flags.cpp follow_command.cpp inspect_command.cpp main.cpp reconcile_command.cpp
  replay_command.cpp report.cpp serve_command.cpp
  show_commands.cpp signals.cpp upkeep_commands.cpp)
deltamatch_compile(deltamatch_cli)
set_target_properties(deltamatch_cli PROPERTIES OUTPUT_NAME deltamatch RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(deltamatch_cli PRIVATE DELTAMATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(deltamatch_cli PRIVATE deltamatch_pacing absl::strings CLI11::CLI11 fmt::fmt)
# Only flags are parsed there, and optimising that library's templates is slow. A release cannot skip it: the linker
# would take this file's unoptimised copies of inline functions, such as std::string's, for the whole program.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O0> SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS deltamatch_cli)
