add_executable(bench_scaling EXCLUDE_FROM_ALL scaling.cpp)
deltamatch_compile(bench_scaling)
target_link_libraries(bench_scaling PRIVATE deltamatch::deltamatch fmt::fmt)

find_package(PostgreSQL QUIET)
if(PostgreSQL_FOUND)
  add_executable(bench_live EXCLUDE_FROM_ALL live.cpp)
  deltamatch_compile(bench_live)
  target_link_libraries(bench_live PRIVATE deltamatch_server PostgreSQL::PostgreSQL)
endif()

add_executable(bench_bare_nats EXCLUDE_FROM_ALL bare_nats.cpp)
deltamatch_compile(bench_bare_nats)
target_link_libraries(bench_bare_nats PRIVATE fmt::fmt PkgConfig::NATS)
