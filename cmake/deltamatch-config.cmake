# The libraries are static, so a program links what they use, though it includes none of it.
include(CMakeFindDependencyMacro)
foreach(dependency absl fmt pugixml simdjson tomlplusplus Threads ZLIB zstd)
  find_dependency(${dependency})
endforeach()
find_dependency(Boost 1.81 COMPONENTS json)
include(${CMAKE_CURRENT_LIST_DIR}/plain-libraries.cmake)
# Only deltamatch::live needs it.
find_package(OpenSSL 3 QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/deltamatch-targets.cmake)
