find_package(doctest REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
set(DELTAMATCH_SEEDS 120 CACHE STRING "How many seeds each property test tries")

add_executable(deltamatch_tests main.cpp
  cli/replay_test.cpp cli/store_test.cpp
  values/decimal_test.cpp engine/edits_test.cpp engine/engine_test.cpp engine/matching_test.cpp
  engine/limits_test.cpp engine/long_book_test.cpp engine/property_test.cpp engine/rising_ids_test.cpp
  feeds/csv_test.cpp feeds/fix_test.cpp feeds/json_test.cpp feeds/plain_row_test.cpp feeds/profile_test.cpp
  feeds/values_test.cpp
  replay/threads_test.cpp
  store/crash_test.cpp store/property_test.cpp store/store_test.cpp store/sync_test.cpp
  support/day.cpp support/memory_disk.cpp support/model_identity.cpp support/model_matching.cpp support/random_rows.cpp
  support/scratch.cpp)
deltamatch_compile(deltamatch_tests)
# Optimising tests costs more time in the compiler than it saves in the run.
target_compile_options(deltamatch_tests PRIVATE -O0)
target_compile_definitions(deltamatch_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  DELTAMATCH_BIN="${PROJECT_BINARY_DIR}" DELTAMATCH_SOURCE="${PROJECT_SOURCE_DIR}")
set_source_files_properties(engine/property_test.cpp store/property_test.cpp PROPERTIES
  COMPILE_DEFINITIONS DELTAMATCH_SEEDS=${DELTAMATCH_SEEDS})
target_link_libraries(deltamatch_tests PRIVATE deltamatch_replay doctest::doctest ${GMP_LIBRARY})
add_dependencies(deltamatch_tests deltamatch_cli)

add_test(NAME engine COMMAND deltamatch_tests --test-suite=engine)
add_test(NAME store COMMAND deltamatch_tests --test-suite=store)
add_test(NAME files_and_commands COMMAND deltamatch_tests --test-suite-exclude=engine,store)

# Debian's own Python, for which its pytest and selenium are installed.
set(pytest ${CMAKE_COMMAND} -E env DELTAMATCH_PROGRAM=$<TARGET_FILE:deltamatch_cli>
  /usr/bin/python3 -B -m pytest)
add_test(NAME server COMMAND ${pytest} --ignore live/test_page.py live WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME page COMMAND ${pytest} live/test_page.py WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
# In the environment that scripts/python-env makes.
foreach(suite python cluster docs compatibility)
  add_test(NAME ${suite} COMMAND ${CMAKE_COMMAND} -E env DELTAMATCH_PROGRAM=$<TARGET_FILE:deltamatch_cli>
    ${PROJECT_SOURCE_DIR}/build/python/bin/python -B -m pytest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
add_test(NAME torture COMMAND ${CMAKE_COMMAND} -E env DELTAMATCH_PROGRAM=$<TARGET_FILE:deltamatch_cli>
  ${PROJECT_SOURCE_DIR}/scripts/torture)
add_test(NAME compatibility_library COMMAND sh -c
  "folder=$(mktemp -d) && $<TARGET_FILE:compatibility_library> $folder && rm -r $folder")
add_test(NAME embed COMMAND sh -c "$<TARGET_FILE:embed> examples/day.csv | diff - tests/package/expected.txt"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
get_directory_property(suites TESTS)
set_tests_properties(${suites} PROPERTIES TIMEOUT 900)

add_executable(embed ../examples/embed.cpp)
deltamatch_compile(embed)
target_link_libraries(embed PRIVATE deltamatch::deltamatch)

file(GLOB frozen_program compatibility/library/*.cpp)
add_executable(compatibility_library ${frozen_program})
deltamatch_compile(compatibility_library)
target_compile_options(compatibility_library PRIVATE -O0)
target_link_libraries(compatibility_library PRIVATE deltamatch::deltamatch)

# Only scripts/fuzz builds it, since only clang has libFuzzer.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/journal.cpp fuzz/main.cpp fuzz/readers.cpp support/memory_disk.cpp
  ../api/wire.cpp)
deltamatch_compile(fuzz_readers)
target_link_libraries(fuzz_readers PRIVATE deltamatch_feeds doctest::doctest fmt::fmt)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
