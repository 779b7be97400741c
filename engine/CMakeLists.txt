deltamatch_library(engine
  changes.cpp core.cpp engine.cpp queries.cpp ../values/settings.cpp
  daily/admission.cpp daily/book_keys.cpp daily/book_terms.cpp daily/daily_table.cpp daily/edit_binder.cpp
  daily/hash_index.cpp daily/overflow_bounds.cpp daily/id_index.cpp daily/ledger.cpp daily/waiting_edits.cpp
  delta/book.cpp delta/delta_table.cpp delta/lot.cpp delta/matcher.cpp delta/move_queue.cpp
  history/coverage.cpp history/playback.cpp history/recall.cpp history/saving.cpp
  ../values/arithmetic.cpp ../values/decimal.cpp ../values/digits.cpp
  ../reconcile/fill.cpp ../reconcile/breaks.cpp ../reconcile/id_pass.cpp ../reconcile/key_passes.cpp ../reconcile/live_breaks.cpp
  ../reconcile/matching.cpp ../reconcile/reconcile.cpp
  rows/arena.cpp rows/attributes.cpp rows/batch.cpp rows/row.cpp ../values/text.cpp rows/trade_view.cpp
  rows/validation.cpp)
target_link_libraries(deltamatch_engine PRIVATE
  absl::btree absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::str_format absl::strings
  $<BUILD_INTERFACE:Boost::headers>)

# Inlined whole and then instrumented, the matcher takes the compiler many minutes.
if(DELTAMATCH_SANITIZE)
  set_source_files_properties(delta/matcher.cpp PROPERTIES COMPILE_OPTIONS -fno-inline)
endif()
