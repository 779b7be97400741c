# Debian has no CMake files for these, or ones that need the libraries' tools as well.
foreach(library re2 utf8proc xlsxwriter zip)
  find_library(DELTAMATCH_${library}_LIBRARY ${library} REQUIRED)
  if(NOT TARGET deltamatch_needs::${library})
    add_library(deltamatch_needs::${library} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(deltamatch_needs::${library} PROPERTIES IMPORTED_LOCATION ${DELTAMATCH_${library}_LIBRARY})
  endif()
endforeach()
