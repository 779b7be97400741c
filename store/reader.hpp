#pragma once

#include "store/stored.hpp"

namespace deltamatch {

/// What is behind a `Snapshot`. It loads no more than the table asked for needs.
class Reader {
 public:
  Reader(FileSystem& files, const Path& folder, const When& when)
      : stored(files, folder, false), version(stored.resolve(when)), until_(when.until) {}

  /// An engine whose table of this name is right for the books that pass `filter`.
  Engine& engine_for(std::string_view table, const Filter& filter);
  std::vector<Lineage> explain(std::string_view id);

  Stored stored;
  const Seq version;

 private:
  Core& with_rows();

  std::optional<Time> until_;
  std::unique_ptr<Loaded> loaded_;
};

Reader& reader_of(Snapshot& snapshot);

/// Brings back the history that a table of a store's engine reaches into.
void recall_for_table(Core& core, std::string_view table, const Filter& filter);

}  // namespace deltamatch
