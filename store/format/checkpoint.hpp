#pragma once

#include "store/format/books.hpp"
#include "values/codec.hpp"

namespace deltamatch {

/// The books at some point of the journal, from which a reader can go on without the rows before.
struct Checkpoint {
  /// Of which store and journal it is.
  std::string store_id;
  Seq sealed_version = 0;
  Seq version = 0;
  /// Where the journal's frames after it start.
  std::uint64_t journal_size = 0;
  std::int64_t latest_time = 0;
  SavedBooks books;

  template <class Codec, class AnyCheckpoint>
  static void layout(Codec& codec, AnyCheckpoint& checkpoint) {
    codec.text(checkpoint.store_id);
    codec.number(checkpoint.sealed_version);
    codec.number(checkpoint.version);
    codec.number(checkpoint.journal_size);
    codec.number(checkpoint.latest_time);
    SavedBooks::layout(codec, checkpoint.books);
  }
};

}  // namespace deltamatch
