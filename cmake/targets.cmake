# What every target of the project is compiled with. None of it reaches a program that links the library.
function(deltamatch_compile target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS ON)
  # Reading the headers is most of a file's time in the compiler, so a target's files are compiled as one.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DELTAMATCH_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wnon-virtual-dtor
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${DELTAMATCH_WERROR}>:-Werror>)
  # g++ takes the files of such a group for headers, where a type with no linkage would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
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

# Lets `target` include the headers of these folders, and of no others. Each folder has a directory of its own in the
# build, which holds only a link to it, so an include that goes against the design does not compile.
function(deltamatch_uses target)
  foreach(folder IN LISTS ARGN)
    set(door ${PROJECT_BINARY_DIR}/folders/${folder})
    file(MAKE_DIRECTORY ${door})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${door}/${folder} SYMBOLIC)
    target_include_directories(${target} PRIVATE ${door})
  endforeach()
endfunction()

# Builds the sources under this folder as deltamatch::NAME.
#   USES          the folders whose headers it may include. Every folder may include the public ones.
#   CALLS         those that it reaches only through the public headers.
#   LINKS         other projects' libraries.
#   EXCEPT        sources that are built apart.
#   COMMAND_ONLY  it is not installed, so a program that links the library needs none of its dependencies.
function(deltamatch_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 given "COMMAND_ONLY" "" "USES;CALLS;LINKS;EXCEPT")
  set(target deltamatch_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources ${given_EXCEPT})
  add_library(${target} STATIC ${sources})
  add_library(deltamatch::${name} ALIAS ${target})
  deltamatch_compile(${target})
  deltamatch_uses(${target} ${name} ${given_USES})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set(below ${given_USES} ${given_CALLS})
  list(TRANSFORM below PREPEND deltamatch_)
  target_link_libraries(${target} PUBLIC ${below} PRIVATE ${given_LINKS})
  if(PROJECT_IS_TOP_LEVEL AND NOT given_COMMAND_ONLY)
    install(TARGETS ${target} EXPORT deltamatch-targets)
  endif()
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
