cmake_minimum_required(VERSION 3.25)
project(deltamatch VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Trade matching: fills in, unmatched rows out")

option(DELTAMATCH_TESTS "Build the tests" OFF)
option(DELTAMATCH_WERROR "Treat warnings as errors" OFF)
option(DELTAMATCH_UNITY "Compile several files as one, which halves a full build" ON)
set(DELTAMATCH_SANITIZE "" CACHE STRING "Sanitizers to build with, as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(engine)
add_subdirectory(store)
add_subdirectory(feeds)
add_subdirectory(replay)

add_library(deltamatch INTERFACE)
add_library(deltamatch::deltamatch ALIAS deltamatch)
target_link_libraries(deltamatch INTERFACE deltamatch_replay)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(cli)
  add_subdirectory(bench)
  include(cmake/packaging.cmake)
endif()
if(DELTAMATCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
