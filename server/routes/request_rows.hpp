#pragma once

#include "server/routes/call.hpp"

/// The rows in a request's body, and what its reply says of those that cannot be booked.
namespace deltamatch {

class RequestRows {
 public:
  /// Throws a 422 if the body cannot be read at all.
  RequestRows(const Call& call, const Reading& usual);
  RequestRows(const RequestRows&) = delete;
  RequestRows& operator=(const RequestRows&) = delete;

  [[nodiscard]] std::span<Rows> runs() { return std::span(lent_.runs).first(used_); }
  /// Past so many a request is plainly not what its sender meant, and reading on would only fill memory.
  [[nodiscard]] bool has_too_many_rejects() const;

 private:
  /// Runs that small requests have used are lent again, since new ones would map fresh pages for every trade.
  struct Lent {
    Lent();
    Lent(const Lent&) = delete;
    Lent& operator=(const Lent&) = delete;
    ~Lent();
    std::vector<Rows> runs;
  };

  Rows& spare() { return used_ < lent_.runs.size() ? lent_.runs[used_] : lent_.runs.emplace_back(); }
  void use_spare() { rejects_ += lent_.runs[used_++].rejects().size(); }
  void parse_text(const Call& call, const Reading& reading);
  void parse_runs(std::string_view body);

  Lent lent_;
  std::size_t used_ = 0;
  std::size_t rejects_ = 0;
};

/// With the request's own parameters laid over it.
Reading reading_for(const Call& call, const Reading& usual);

/// Where the store keeps a profile of this name. Throws an `HttpError` for a name that none can have.
std::filesystem::path saved_profile(const Call& call, const std::string& name);
/// The readers' advice names the command's flags.
std::string with_parameters(const std::string& advice);

json::array to_json(const std::vector<Reject>& rejects);
json::array to_json(const std::vector<Warning>& warnings);
[[noreturn]] void refuse_rows(const std::string& why, const std::vector<Reject>& rejects);

}  // namespace deltamatch
