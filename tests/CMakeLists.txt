find_package(doctest REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
set(DELTAMATCH_SEEDS 120 CACHE STRING "How many seeds each property test tries")

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp cli/*.cpp engine/*.cpp feeds/*.cpp replay/*.cpp store/*.cpp values/*.cpp support/*.cpp)
add_executable(deltamatch_tests main.cpp ${sources})
deltamatch_compile(deltamatch_tests)
# Tests see every folder, and give their own helpers the same short names.
target_include_directories(deltamatch_tests PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(deltamatch_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
# Optimising tests costs more time in the compiler than it saves in the run.
target_compile_options(deltamatch_tests PRIVATE -O0)
target_compile_definitions(deltamatch_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  DELTAMATCH_BIN="${PROJECT_BINARY_DIR}" DELTAMATCH_SOURCE="${PROJECT_SOURCE_DIR}")
set_source_files_properties(engine/property_test.cpp store/property_test.cpp PROPERTIES
  COMPILE_DEFINITIONS DELTAMATCH_SEEDS=${DELTAMATCH_SEEDS})
target_link_libraries(deltamatch_tests PRIVATE deltamatch_live deltamatch_replay doctest::doctest ${GMP_LIBRARY})
add_dependencies(deltamatch_tests deltamatch_cli)

add_test(NAME engine COMMAND deltamatch_tests --test-suite=engine)
add_test(NAME store COMMAND deltamatch_tests --test-suite=store)
add_test(NAME files_and_commands COMMAND deltamatch_tests --test-suite-exclude=engine,store)

# Debian's own Python, for which its pytest and selenium are installed.
set(pytest ${CMAKE_COMMAND} -E env DELTAMATCH_PROGRAM=$<TARGET_FILE:deltamatch_cli>
  /usr/bin/python3 -B -m pytest)
add_test(NAME server COMMAND ${pytest} live WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME events COMMAND ${pytest} events WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME reading COMMAND ${pytest} reading WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME reports COMMAND ${pytest} reports WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME desk COMMAND ${pytest} desk WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME page COMMAND ${pytest} page WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
# In the environment that scripts/python-env makes.
foreach(suite python cluster docs compatibility)
  add_test(NAME ${suite} COMMAND ${CMAKE_COMMAND} -E env DELTAMATCH_PROGRAM=$<TARGET_FILE:deltamatch_cli>
    ${PROJECT_SOURCE_DIR}/build/python/bin/python -B -m pytest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
add_test(NAME torture COMMAND ${CMAKE_COMMAND} -E env DELTAMATCH_PROGRAM=$<TARGET_FILE:deltamatch_cli>
  ${PROJECT_SOURCE_DIR}/scripts/torture)
add_test(NAME compatibility_library COMMAND sh -c
  "folder=$(mktemp -d) && $<TARGET_FILE:compatibility_library> $folder && rm -r $folder")
add_library(wrong_include OBJECT EXCLUDE_FROM_ALL layout/wrong_include.cpp)
target_include_directories(wrong_include PRIVATE $<TARGET_PROPERTY:deltamatch_engine,INCLUDE_DIRECTORIES>)
set_target_properties(wrong_include PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME layout COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target wrong_include)
set_tests_properties(layout PROPERTIES PASS_REGULAR_EXPRESSION "store/journal.hpp.*(No such file|not found)")
get_directory_property(suites TESTS)
set_tests_properties(${suites} PROPERTIES TIMEOUT 900)
# The longest start first, so that none is left to run alone at the end.
set_tests_properties(python server PROPERTIES COST 2)
set_tests_properties(cluster page PROPERTIES COST 1)

# Only for the linter. tests/package/check builds them as a user would.
add_subdirectory(../examples examples EXCLUDE_FROM_ALL)

file(GLOB frozen_program compatibility/library/*.cpp)
add_executable(compatibility_library ${frozen_program})
deltamatch_compile(compatibility_library)
target_compile_options(compatibility_library PRIVATE -O0)
target_link_libraries(compatibility_library PRIVATE deltamatch::deltamatch)

# Only scripts/fuzz builds it, since only clang has libFuzzer.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/journal.cpp fuzz/main.cpp fuzz/readers.cpp support/memory_disk.cpp)
deltamatch_compile(fuzz_readers)
target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_readers PRIVATE deltamatch_api doctest::doctest fmt::fmt)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
