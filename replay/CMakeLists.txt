deltamatch_library(replay memory_warmer.cpp replay.cpp threads.cpp write_table.cpp)
target_link_libraries(deltamatch_replay PUBLIC deltamatch_feeds PRIVATE fmt::fmt Threads::Threads)
