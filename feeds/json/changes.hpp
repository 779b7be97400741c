#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "feeds/block.hpp"
#include "feeds/json/object_reader.hpp"
#include "feeds/layout.hpp"
#include "feeds/source.hpp"

namespace deltamatch {

/// One stream of Debezium's changes to a table. docs/databases.md has the rules.
class ChangeStream {
 public:
  /// `chosen` is the user's profile, or null; it must outlive this.
  explicit ChangeStream(const Profile* chosen) : chosen_(chosen) {}

  /// Looks at one of the first objects, for what the key is. False if it is no change.
  bool see(ObjectReader& object);
  /// After that: null if they are not changes, or else the profile that reads them.
  const Profile* settle();

  /// Gives a flattened row the `__op` that an envelope's has. False if the object is no change.
  bool mark(ObjectReader& object) const;
  /// Throws a `RowError` for a change that names no row.
  void check(const ObjectReader& object, const Layout& layout) const;
  /// Rewrites decimals, dates and times as a person would write them. Returns what it had to assume, if
  /// anything.
  std::string decode_cells(ObjectReader& object, const Layout& layout, const Source& source) const;
  /// Once a stream, warns of a key that was guessed, and of times whose zone is not known.
  void warn_once(const ObjectReader& object, const Layout& layout, const Source& source, Block& block,
                 const Record& record) const;

 private:
  const Profile* chosen_;
  std::vector<std::string> columns_;
  /// The one column that a delete gave a value in.
  std::string proven_key_;
  std::string guessed_key_;
  std::unique_ptr<Profile> profile_;
  mutable std::atomic_flag has_warned_;
};

}  // namespace deltamatch
