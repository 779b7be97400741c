deltamatch_library(store
  file_system.cpp folder.cpp group_commit.cpp journal.cpp published_log.cpp reader.cpp restore.cpp sealed_days.cpp
  statements.cpp store.cpp stored.cpp unbookable.cpp vacuum.cpp verify.cpp writer.cpp
  format/books.cpp format/day_file.cpp format/frames.cpp format/manifest.cpp format/published.cpp format/row_codec.cpp)
target_link_libraries(deltamatch_store PUBLIC deltamatch_engine PRIVATE fmt::fmt zstd::libzstd_shared Threads::Threads)
