# The libraries are static, so a program links what they use, though it includes none of it.
include(CMakeFindDependencyMacro)
foreach(dependency absl fmt pugixml simdjson tomlplusplus Threads ZLIB zstd)
  find_dependency(${dependency})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/deltamatch-targets.cmake)
