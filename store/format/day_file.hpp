#pragma once

#include <optional>
#include <vector>

#include "engine/history/history.hpp"
#include "engine/history/saving.hpp"
#include "store/format/books.hpp"
#include "store/format/commit.hpp"

namespace deltamatch {

/// A sealed day's table of contents.
struct DayContents {
  /// Lineages by holding. A large holding goes on over several blocks.
  std::vector<BlockRef> blocks;
  /// The frames of the id index, which says in which blocks a name may be.
  std::vector<std::uint64_t> buckets;
  std::vector<Commit> commits;
  /// All sources' positions, and the books, when the day closed.
  SourcePositions positions;
  SavedBooks closing;
  /// Only in a base: the books at the floor.
  SavedBooks at_floor;

  /// Adds the day's rows and their index to `file`.
  void write_rows(const Day& day, FrameWriter& file);
  void finish(FrameWriter& file) const;
};

/// Reads a sealed day. Nothing but its header is read until something is asked of it.
class DayFile {
 public:
  DayFile(FileSystem& files, const Path& path) : file(files, path, FileKind::kDay) {}

  const DayContents& contents();

  /// The blocks that may have a row with this id or alias.
  std::vector<std::size_t> blocks_naming(std::string_view name);
  void named(std::string_view name, History::Rows take);
  void held(const BookKey& holding, History::Rows take);
  /// Each lineage once. `keep` takes over the bytes that the rows borrow, if given.
  void all(History::Rows take, std::deque<std::string>* keep = nullptr);

  FrameReader file;

 private:
  using TakeLineage = absl::FunctionRef<void(const BookKey& holding, std::span<const SavedRow>)>;
  void read_block(std::size_t block, TakeLineage take, std::deque<std::string>* keep = nullptr);

  std::optional<DayContents> contents_;
};

}  // namespace deltamatch
