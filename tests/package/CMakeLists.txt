cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(DELTAMATCH_GIT)
  include(FetchContent)
  FetchContent_Declare(deltamatch GIT_REPOSITORY ${DELTAMATCH_GIT} GIT_TAG ${DELTAMATCH_COMMIT} GIT_CONFIG advice.detachedHead=false)
  FetchContent_MakeAvailable(deltamatch)
else()
  find_package(deltamatch 0.1 REQUIRED)
endif()

add_executable(embed ../../examples/embed.cpp)
target_link_libraries(embed PRIVATE deltamatch::deltamatch)
