cmake_minimum_required(VERSION 3.25)
project(deltamatch_compatibility CXX)

find_package(deltamatch 0.1 REQUIRED)

add_executable(compatibility_library main.cpp)
target_link_libraries(compatibility_library PRIVATE deltamatch::deltamatch)
