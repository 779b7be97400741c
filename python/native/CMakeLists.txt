if(NOT SKBUILD)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/build/python/bin/python CACHE FILEPATH "The Python that the engine is for")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_deltamatch NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
deltamatch_compile(_deltamatch)
deltamatch_uses(_deltamatch python values system engine reconcile store feeds tables api replay config)
target_link_libraries(_deltamatch PRIVATE deltamatch_replay deltamatch_config absl::time fmt::fmt)
# Other modules in the process bring their own versions of the libraries whose templates are in ours.
target_link_options(_deltamatch PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Only this file needs Python's headers.
set_source_files_properties(module.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The linter is for our own code.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(SKBUILD)
  install(TARGETS _deltamatch LIBRARY DESTINATION . COMPONENT python)
endif()
