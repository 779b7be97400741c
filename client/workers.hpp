#pragma once

#include <vector>

#include "client/remote.hpp"

namespace deltamatch {

/// The servers that a client was given: one that stands alone, or workers of one cluster with their standbys.
/// Any thread may call it.
class Workers {
 public:
  /// Throws a `NetworkError` if none answers, and an `InputError` if they are not of one cluster.
  Workers(const std::vector<std::string>& urls, RemoteOptions options, const Stop& stop);

  struct Choice {
    RemoteOptions remote;
    /// Why its rows may be out of date, if no worker of the partition has its stream.
    std::string cut_off;
  };
  /// Asks them all again, and gives the best that has reached `version`. Throws a `NetworkError` that says
  /// the partition is missing if there is none.
  [[nodiscard]] Choice choose(unsigned partition, std::uint64_t version = 0) const;

  [[nodiscard]] bool is_cluster() const { return !cluster_.empty(); }
  /// A lone server is the only one.
  [[nodiscard]] unsigned partitions() const { return partitions_; }

 private:
  struct Status;
  [[nodiscard]] std::vector<Status> ask_all() const;

  std::vector<RemoteOptions> remotes_;
  const Stop& stop_;
  std::string cluster_;
  unsigned partitions_ = 1;
};

/// Why a worker lacks its stream, by its status or heartbeat; empty if it has it, or needs none.
std::string why_cut_off(simdjson::dom::element status);

}  // namespace deltamatch
