cmake_minimum_required(VERSION 3.25)
project(deltamatch VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Trade matching: fills in, unmatched rows out")

option(DELTAMATCH_TESTS "Build the tests" OFF)
option(DELTAMATCH_PYTHON "Build the Python package's engine" OFF)
option(DELTAMATCH_WERROR "Treat warnings as errors" OFF)
option(DELTAMATCH_UNITY "Compile each folder as one file, which makes a full build several times faster" ON)
set(DELTAMATCH_SANITIZE "" CACHE STRING "Sanitizers to build with, as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# A folder may use only those before it. Its own CMakeLists.txt says which.
foreach(folder values system toml engine reconcile reports store feeds tables api replay)
  add_subdirectory(${folder})
endforeach()
if(OpenSSL_FOUND)
  add_subdirectory(live)
endif()

add_library(deltamatch INTERFACE)
add_library(deltamatch::deltamatch ALIAS deltamatch)
target_link_libraries(deltamatch INTERFACE deltamatch_replay)

if(SKBUILD)
  # A wheel needs neither the server nor the command.
  add_subdirectory(config)
elseif(PROJECT_IS_TOP_LEVEL)
  foreach(folder config net client cluster server cli bench)
    add_subdirectory(${folder})
  endforeach()
  include(cmake/packaging.cmake)
endif()
if(DELTAMATCH_PYTHON)
  add_subdirectory(python/native bindings)
endif()
if(DELTAMATCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
