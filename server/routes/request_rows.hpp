#pragma once

#include "feeds/block.hpp"
#include "server/routes/call.hpp"

/// The rows in a request's body, and what its reply says of those that cannot be booked.
namespace deltamatch {

/// Past this many a request is plainly not what its sender meant, and reading on would only fill memory.
constexpr std::size_t kMostRejects = 10'000;

/// A connection keeps a few blocks between requests, which would otherwise map fresh pages for every trade.
class RequestBlocks {
 public:
  RequestBlocks() = default;
  RequestBlocks(const RequestBlocks&) = delete;
  RequestBlocks& operator=(const RequestBlocks&) = delete;
  ~RequestBlocks() { kept().resize(used_ <= kMostKept ? std::min(kept().size(), kMostKept) : 0); }

  Block& spare() { return used_ < kept().size() ? kept()[used_] : kept().emplace_back(); }
  void use_spare() { rejects_ += kept()[used_++].rejects.size(); }
  [[nodiscard]] std::span<Block> used() const { return std::span(kept()).first(used_); }
  [[nodiscard]] bool has_too_many_rejects() const { return rejects_ > kMostRejects; }

 private:
  static constexpr std::size_t kMostKept = 2;
  static std::vector<Block>& kept() {
    thread_local std::vector<Block> blocks;
    return blocks;
  }

  std::size_t used_ = 0;
  std::size_t rejects_ = 0;
};

bool is_statement(const Call& call);
void read_body(const Call& call, RequestBlocks& blocks);

Json to_json(const std::vector<Reject>& rejects);
[[noreturn]] void refuse_rows(const std::string& why, const std::vector<Reject>& rejects);

}  // namespace deltamatch
