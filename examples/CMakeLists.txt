# Builds the examples against an installed deltamatch, or from its git repository if DELTAMATCH_GIT names one.
cmake_minimum_required(VERSION 3.25)
project(deltamatch_examples CXX)

if(DELTAMATCH_GIT)
  include(FetchContent)
  FetchContent_Declare(deltamatch GIT_REPOSITORY ${DELTAMATCH_GIT} GIT_TAG ${DELTAMATCH_COMMIT} GIT_CONFIG advice.detachedHead=false)
  FetchContent_MakeAvailable(deltamatch)
elseif(PROJECT_IS_TOP_LEVEL)
  find_package(deltamatch 0.1 REQUIRED)
endif()

foreach(name embed feed_handler historical_replay)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE deltamatch::deltamatch)
endforeach()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE deltamatch::live)
