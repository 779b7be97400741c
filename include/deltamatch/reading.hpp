#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "deltamatch/settings.hpp"
#include "deltamatch/trade.hpp"

namespace deltamatch {

class ByteSource;
struct Profile;
class Instruments;

/// A file, profile or setting that cannot be used at all. A bad row is a `Reject` instead.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How to read a source. What is left empty comes from the profile, or from the file itself.
struct ReadOptions {
  /// The name of a built-in profile, or the path of a TOML file.
  std::string profile{};
  /// For times that carry no zone, and for trade dates: an IANA name, as `America/Chicago`.
  std::string timezone{};
  /// `dmy` or `mdy`.
  std::string date_order{};
  /// `point` or `comma`.
  std::string decimal{};
  /// Any name that iconv knows.
  std::string encoding{};
  /// For trades that give none.
  std::string account{};
  std::string currency{};
  /// The path of a table of multipliers, options' terms and aliases.
  std::string instruments{};
  /// What an exercise or an assignment does with the option's premium: `carry` it into the delivery's price,
  /// which is the default, or `realize` it.
  std::string premium{};
  /// Where a file holds several tables: shell patterns for a workbook's sheet, and for the title above a
  /// table.
  std::string sheet{};
  std::string table{};
  /// Each is `field=header`, as `price=Avg Px`, and comes before the profile's.
  std::vector<std::string> columns{};
};

/// `preferred`, with each gap filled from `fallback`.
ReadOptions overlay(ReadOptions preferred, const ReadOptions& fallback);

bool is_built_in_profile(std::string_view name);
std::vector<std::string> built_in_profile_names();
/// The folder of a store in which its server saves profiles.
constexpr std::string_view kKeptProfiles = "profiles";

/// Options that have been checked, with their profile loaded. Making one throws an `InputError`.
struct Reading {
  explicit Reading(ReadOptions given = {});
  /// With these laid over its own.
  [[nodiscard]] Reading with(const ReadOptions& given) const;

  ReadOptions options;
  std::shared_ptr<const Profile> profile;
  /// The date of the rows of a file that has no column for one; without it such a file is refused.
  std::optional<Date> undated{};
  /// The most text that is held, so that conventions can be learned from all of it.
  std::size_t most_held = std::size_t{2} << 30;
  std::shared_ptr<const Instruments> instruments{};
  /// The built-in profiles with `options.columns` laid over each; null if there are none.
  std::shared_ptr<const std::vector<Profile>> adapted{};
  /// Whether to count what becomes of each kind of row, for `layout_of`.
  bool counts_kinds = false;
};

/// A time in any form that a file may have; a date alone is the end of that day. Nothing for empty text.
/// `name` is for the `InputError`.
std::optional<Time> read_moment(std::string_view name, std::string_view text, const ReadOptions& options);

/// The same for a date with no time.
std::optional<Date> read_date(std::string_view name, std::string_view text, const ReadOptions& options);

/// How a file is read.
struct FileLayout {
  /// For a person: its format, or why it cannot be read.
  std::string description;
  bool is_readable = false;
  /// The same as TOML, for a profile to start from.
  std::string profile;
  /// For a person: a line for each column, and one for each kind of row.
  std::vector<std::string> columns{}, kinds{};

  struct Column {
    std::string name, use;
    /// One of `fields`, if it holds any.
    std::string field;
  };
  std::vector<Column> by_column{};
  /// Those that `ReadOptions::columns` can name.
  std::vector<std::string> fields{};
  /// What was assumed.
  std::vector<std::string> notes{};
};

/// A profile that reads such a file as `options` did. If they name a file of one, it is that with their
/// changes.
std::string profile_to_keep(const FileLayout& layout, const ReadOptions& options);
FileLayout layout_of(const std::string& path, const Reading& reading, const Settings& settings);
FileLayout layout_of(const std::string& name, ByteSource& bytes, const Reading& reading,
                     const Settings& settings);

}  // namespace deltamatch
