deltamatch_library(replay ../api/memory_warmer.cpp replay.cpp ../api/reconcile.cpp row_counts.cpp ../system/threads.cpp ../tables/write_table.cpp)
target_link_libraries(deltamatch_replay PUBLIC deltamatch_feeds PRIVATE fmt::fmt Threads::Threads)

if(PROJECT_IS_TOP_LEVEL)
  deltamatch_command_part(pacing paced_replay.cpp)
  target_link_libraries(deltamatch_pacing PUBLIC deltamatch_replay deltamatch_server)
endif()
