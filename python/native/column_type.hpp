#pragma once

#include <absl/time/time.h>

#include <memory>
#include <optional>

#include "python/native/arrow_abi.hpp"

namespace deltamatch::bindings {

/// An Arrow type that a cell can be made of.
struct ColumnType {
  enum class Kind : std::uint8_t {
    kNull,
    kBool,
    kSigned,
    kUnsigned,
    kFloat,
    kDecimal,
    kText,
    kTextView,
    kDate,
    kClock,
    kTimestamp
  };

  /// Throws an `InputError` that names the column for any other type.
  static ColumnType of(const ArrowSchema& field);

  /// The type of its cells, which in a dictionary is not its own.
  [[nodiscard]] const ColumnType& plain() const { return values ? *values : *this; }
  [[nodiscard]] bool is_text() const {
    return plain().kind == Kind::kText || plain().kind == Kind::kTextView;
  }
  [[nodiscard]] bool is_number() const {
    return plain().kind >= Kind::kSigned && plain().kind <= Kind::kDecimal;
  }

  Kind kind = Kind::kNull;
  /// In bytes: of a value, or of a text's offset.
  std::size_t width = 0;
  /// A decimal's places, or those of a second that a time counts in.
  int places = 0;
  std::optional<absl::TimeZone> zone{};
  /// Set for a dictionary, whose own `kind` is that of its indexes.
  std::shared_ptr<const ColumnType> values{};
};

}  // namespace deltamatch::bindings
