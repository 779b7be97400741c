add_executable(bench_scaling EXCLUDE_FROM_ALL scaling.cpp)
deltamatch_compile(bench_scaling)
target_link_libraries(bench_scaling PRIVATE deltamatch::deltamatch fmt::fmt)
