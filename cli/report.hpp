#pragma once

#include <chrono>
#include <cstdint>

#include "cli/commands.hpp"
#include "deltamatch/replay.hpp"
#include "values/text.hpp"

/// What a person is told on standard error.
namespace deltamatch {

/// Drawn only on a terminal, and only once a run has lasted long enough to need it.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::uint64_t rows, double share);

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  bool drawn_ = false;
};

/// How many rejects, or pending edits, are named one by one.
constexpr std::size_t kMostNamed = 50;

/// What opening a store found wrong.
ExitCode report(const std::vector<std::string>& notices);

/// Accounts for every row, and names those that need attention. With `strict`, a warning does.
ExitCode report(const ReplaySummary& summary, const Overview& left, bool strict);
ExitCode report(const ReplaySummary& summary, Remote& server, bool strict);
ExitCode report_published(const ReplaySummary& summary);

/// Lines that account for every row of one file, and name those that need attention.
std::vector<std::string> account_for(const ReplaySummary& summary, const Overview& left);
/// A line for the first of each kind and cause.
std::vector<std::string> name_warnings(const std::vector<Warning>& warnings);
std::string counted(std::size_t count, std::string_view noun);

}  // namespace deltamatch
