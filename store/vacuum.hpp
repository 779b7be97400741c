#pragma once

#include "store/stored.hpp"

namespace deltamatch {

/// What a vacuum would do now.
///
/// The versions that stay must still be right, and so must every later edit. So the floor stops short of the
/// earliest time at which any of those versions changed a book, and a day with a row after the floor keeps
/// its file until a later vacuum.
class VacuumPlan {
 public:
  /// `today` has all the journal's rows.
  VacuumPlan(Stored& stored, const Core& today, std::int64_t now);

  [[nodiscard]] bool forgets_rows() const { return forgets_rows_; }
  /// Writes the new base, and the manifest that leaves the old files out.
  void replace_manifest(Stored& stored) const;

  Vacuumed outcome;

 private:
  Manifest next_;
  Manifest::SealedDay base_;
  bool forgets_rows_ = false;
};

void delete_set_aside(FileSystem& files, const Path& folder, const Manifest& manifest, std::int64_t now);

}  // namespace deltamatch
