#pragma once

#include <string>

#include "feeds/block.hpp"
#include "values/codec.hpp"

/// Rows that a reader has made sense of, on their way to another process. Text formats would lose what only
/// some sources say, such as an alias or that a date was implied, and where in its file each row was.
namespace deltamatch {

constexpr std::string_view kWireType = "application/vnd.deltamatch.rows";

/// A run is its start, and then any rows of one finished batch.
class WireWriter {
 public:
  explicit WireWriter(Batch& batch);
  [[nodiscard]] const std::string& start() const { return start_; }
  /// Valid until the next call.
  std::string_view row(std::size_t index);

 private:
  Batch& batch_;
  std::string start_;
  Encoder row_;
};

/// The rows of a finished batch from `first` up to `end`.
std::string to_wire(Batch& batch, std::size_t first, std::size_t end);

/// The block borrows `bytes`. It trusts nothing in them, and throws an `InputError` if they are not such
/// rows.
void from_wire(std::string_view bytes, Block& block);

}  // namespace deltamatch
