#pragma once

#include <atomic>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <memory>

#include "net/http.hpp"
#include "net/spool.hpp"
#include "net/url.hpp"

namespace deltamatch {

namespace json = boost::json;

constexpr const char* kJsonType = "application/json";
constexpr const char* kCsvType = "text/csv; charset=utf-8";

/// Thrown to answer a request with a refusal.
struct HttpError : std::runtime_error {
  HttpError(unsigned code, const std::string& message);
  unsigned status;
  json::object body;
};

/// A reply that lasts as long as its connection. It is asked for one piece at a time, and only once the last
/// is sent, so a reader that stalls holds that piece and nothing else.
class EventSource {
 public:
  enum class Occasion : std::uint8_t { kNews, kHeartbeat, kStopping };
  struct Piece {
    /// Null if there is nothing to send.
    std::shared_ptr<const Spool> bytes;
    bool has_more = false;
    bool is_last = false;
  };

  virtual ~EventSource() = default;
  /// If not, `next` is called on the thread that serves all streams.
  [[nodiscard]] virtual bool may_wait(Occasion occasion) const = 0;
  virtual Piece next(Occasion occasion) = 0;
};

/// One request and its reply. It is on one thread at a time.
class Exchange {
 public:
  /// `all_bodies` counts the bytes of every request under way.
  explicit Exchange(std::atomic<std::size_t>& all_bodies) : all_bodies_(all_bodies) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { all_bodies_ -= counted_; }

  /// Counts the body at this size, if that is more, towards the limit on all of them.
  void count_body(std::size_t size);
  /// How much the request wants this type, from 0 to 1, by the most exact entry of `Accept` that fits it.
  [[nodiscard]] std::optional<double> quality_of(std::string_view media_type) const;

  void reply(std::string_view media_type, std::string content);
  void reply(std::string_view media_type, std::unique_ptr<Spool> content);
  void reply(const json::object& content);
  /// With what went wrong in answering, in place of any reply so far.
  void refuse(const std::exception_ptr& failure);

  std::string method;
  Url url;
  Headers headers;
  std::string body;
  /// The name and the role of its token, once those are known. With no tokens it has no role.
  std::string sender;
  std::string_view role;

  struct Reply {
    unsigned status = 200;
    Headers headers;
    /// They are sent in this order.
    std::string text;
    std::unique_ptr<Spool> spool;
    std::unique_ptr<EventSource> events;
  };
  Reply out;

 private:
  std::atomic<std::size_t>& all_bodies_;
  std::size_t counted_ = 0;
};

}  // namespace deltamatch
