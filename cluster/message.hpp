#pragma once

#include <limits>
#include <string>
#include <vector>

#include "deltamatch/desk.hpp"

/// What travels through a partition. docs/format.md has the bytes.
namespace deltamatch {

struct Message {
  /// Workers once took settings without checking them against their books, and a rebuild must do as they did.
  enum class Kind : std::uint8_t { kBatch, kRoll, kVacuum, kUncheckedSettings, kSettings, kOrder };
  Kind kind = Kind::kBatch;

  /// Of a batch: runs of rows in their wire form, and what its publisher could not read.
  std::vector<std::string_view> runs{};
  std::vector<Reject> rejects{};
  /// Of a roll: only a day that began before this is sealed, so that every worker can ask for the same one.
  std::int64_t began_before = std::numeric_limits<std::int64_t>::max();
  StoreOptions settings{};
  /// Of a batch, where they are given. With `terms` it is a statement.
  std::string author{};
  std::optional<StatementTerms> terms{};
  DeskOrder order{};

  [[nodiscard]] bool has_settings() const {
    return kind == Kind::kUncheckedSettings || kind == Kind::kSettings;
  }
};

/// A batch is its start, and then any number of these parts.
std::string batch_start();
std::string batch_part(std::string_view run);
std::string batch_part(const Reject& reject);
std::string batch_part(const StatementTerms& terms);
/// Empty for no author.
std::string author_part(std::string_view author);

std::string order_message(const DeskOrder& order);

std::string roll_message(std::optional<Time> began_before = {});
std::string vacuum_message();
std::string settings_message(Message::Kind kind, const StoreOptions& settings);

/// Any other is a text of trades, from a publisher that is not this program.
bool is_own_message(std::string_view bytes);
/// It borrows `bytes`, trusts nothing in them, and throws an `InputError` if they are no message.
Message read_message(std::string_view bytes);

}  // namespace deltamatch
