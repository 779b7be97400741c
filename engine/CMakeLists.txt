deltamatch_folder(engine USES values LINKS absl::btree absl::flat_hash_map absl::flat_hash_set absl::inlined_vector
  deltamatch_needs::utf8proc)

# The matcher is inlined whole, and within a large file the compiler would run out of its budget for that. Instrumented as
# well, it takes many minutes.
set_source_files_properties(delta/matcher.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(DELTAMATCH_SANITIZE)
  set_source_files_properties(delta/matcher.cpp PROPERTIES COMPILE_OPTIONS -fno-inline)
endif()
