#pragma once

#include <memory>
#include <string>
#include <vector>

#include "deltamatch/tables.hpp"
#include "net/stop.hpp"

namespace deltamatch {

/// What Prometheus is told. Any thread may call it.
class Metrics {
 public:
  /// A value as it stands when asked for.
  struct Gauge {
    std::string name;
    std::string help;
    double value;
    /// Its label, if it has one.
    std::string source{};
  };

  Metrics();
  ~Metrics();

  void count_rows(const std::string& source, const Receipt& receipt, std::uint64_t skipped);
  void count_reply(unsigned status);
  /// Of all there have been.
  void show_reloads(std::uint64_t books);
  void observe_commit(Clock::duration time);

  [[nodiscard]] std::string text(const std::vector<Gauge>& gauges) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace deltamatch
