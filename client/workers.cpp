#include "client/workers.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <future>

#include "config/nats_config.hpp"
#include "deltamatch/reading.hpp"
#include "values/text.hpp"

namespace deltamatch {

struct Workers::Status {
  const RemoteOptions* remote = nullptr;
  /// If it did not answer.
  std::string trouble{};
  std::string cluster{};
  std::uint64_t partition = 0;
  std::uint64_t partitions = 1;
  std::uint64_t version = 0;
  std::string cut_off{};
};

std::string why_cut_off(simdjson::dom::element status) {
  if (!status["cluster"].is_string()) return {};
  for (const auto source : status["sources"]) {
    if (text_at(source, "name") == kStreamSource && text_at(source, "state") == "down")
      return text_at(source, "detail");
  }
  return {};
}

Workers::Workers(const std::vector<std::string>& urls, RemoteOptions options, const Stop& stop)
    : stop_(stop) {
  for (const std::string& joined : urls) {
    for (const auto url : absl::StrSplit(joined, ',')) {
      options.url = std::string(url);
      remotes_.push_back(options);
    }
  }
  std::vector<std::string> troubles;
  for (const Status& status : ask_all()) {
    if (!status.trouble.empty()) {
      troubles.push_back(status.trouble);
    } else if (cluster_.empty()) {
      cluster_ = status.cluster;
      partitions_ = static_cast<unsigned>(status.partitions);
    }
  }
  if (troubles.size() == remotes_.size()) throw NetworkError(fmt::to_string(fmt::join(troubles, "; ")));
}

/// All at once, so that one which hangs costs its patience only once.
std::vector<Workers::Status> Workers::ask_all() const {
  const bool has_others = remotes_.size() > 1;
  const auto ask = [&](const RemoteOptions& remote) {
    Status status{&remote};
    try {
      Remote server(remote, stop_);
      const auto said =
          server.ask({.path = {"v1", "status"}, .patience = std::chrono::seconds(has_others ? 3 : 60)});
      status.version = said["version"];
      status.cut_off = why_cut_off(said);
      if (!said["cluster"].is_string()) return status;
      status.cluster = text_at(said, "cluster");
      status.partition = said["partition"];
      status.partitions = said["partitions"];
    } catch (const NetworkError& error) {
      status.trouble = has_others ? printable(remote.url) + ": " + error.what() : error.what();
    }
    return status;
  };
  std::vector<std::future<Status>> asked;
  asked.reserve(remotes_.size());
  for (const RemoteOptions& remote : remotes_)
    asked.push_back(std::async(std::launch::async, ask, std::cref(remote)));

  std::vector<Status> found;
  found.reserve(asked.size());
  std::string cluster = cluster_;
  for (std::future<Status>& answer : asked) {
    const Status& status = found.emplace_back(answer.get());
    if (!status.trouble.empty()) continue;
    if (cluster.empty()) cluster = status.cluster;
    if (status.cluster != cluster || (cluster.empty() && has_others))
      throw InputError(printable(status.remote->url) + " and the other URLs are not workers of one cluster");
  }
  return found;
}

Workers::Choice Workers::choose(unsigned partition, std::uint64_t version) const {
  if (!is_cluster()) return {remotes_.front(), {}};
  const std::vector<Status> all = ask_all();
  const Status* best = nullptr;
  std::string troubles;
  const auto merit = [](const Status& status) { return std::pair(status.cut_off.empty(), status.version); };
  for (const Status& status : all) {
    if (!status.trouble.empty()) {
      troubles += "; " + status.trouble;
    } else if (status.partition == partition && status.version < version) {
      troubles += fmt::format("; {} has not yet reached version {}", printable(status.remote->url), version);
    } else if (status.partition == partition && (best == nullptr || merit(status) > merit(*best))) {
      best = &status;
    }
  }
  if (best == nullptr)
    throw NetworkError(
        fmt::format("partition {} is missing: no worker that answers has it{}", partition, troubles));
  return {*best->remote, best->cut_off};
}

}  // namespace deltamatch
