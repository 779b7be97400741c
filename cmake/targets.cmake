# What every target of the project is compiled with. None of it reaches a program that links the library.
function(deltamatch_compile target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS ON)
  # Reading the headers is most of a file's time in the compiler, so files are compiled several at once.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DELTAMATCH_UNITY} UNITY_BUILD_BATCH_SIZE 8)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wnon-virtual-dtor
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${DELTAMATCH_WERROR}>:-Werror>)
  # g++ otherwise reloads 128-bit numbers through vector registers just after writing them in halves, which
  # stalls each time.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release")
    target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize
      $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mno-stv>)
  endif()
  if(DELTAMATCH_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${DELTAMATCH_SANITIZE} -fno-sanitize-recover=all
      $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    target_link_options(${target} PRIVATE -fsanitize=${DELTAMATCH_SANITIZE})
  endif()
endfunction()

# One source folder, as deltamatch::NAME.
function(deltamatch_library name)
  set(target deltamatch_${name})
  add_library(${target} STATIC ${ARGN})
  add_library(deltamatch::${name} ALIAS ${target})
  deltamatch_compile(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} EXPORT deltamatch-targets)
  endif()
endfunction()

# Code that only the command uses. It is not installed, so a program that links the library needs none of its
# dependencies.
function(deltamatch_command_part name)
  add_library(deltamatch_${name} STATIC ${ARGN})
  deltamatch_compile(deltamatch_${name})
endfunction()

# Sets `variable` to C++ initialisers that hold the name and the text of each file that fits `pattern`.
function(deltamatch_embed variable pattern name_part)
  file(GLOB paths CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(texts "")
  foreach(path IN LISTS paths)
    cmake_path(GET path ${name_part} name)
    file(READ ${path} text)
    string(APPEND texts "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set(${variable} "${texts}" PARENT_SCOPE)
endfunction()
