#include "server/routes/router.hpp"

#include "server/page_files.hpp"

namespace deltamatch {
namespace {

/// Even if users' text became markup, it could run nothing and fetch nothing.
constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri "
    "'none'; "
    "form-action 'none'; frame-ancestors 'none'";

void get_page_file(const Call& call) {
  const std::vector<std::string>& path = call.exchange.url.path;
  const std::string name = path.empty() ? "index.html" : path.front();
  const char* type = name.ends_with(".html")  ? "text/html; charset=utf-8"
                     : name.ends_with(".css") ? "text/css; charset=utf-8"
                     : name.ends_with(".js")  ? "text/javascript; charset=utf-8"
                                              : kJsonType;
  call.exchange.out.headers["content-security-policy"] = kPagePolicy;
  call.exchange.reply(type, std::string(std::ranges::find(page_files(), name, &PageFile::name)->text));
}

/// It says who may ask, and which threads answer. A route that writes is a POST, and any other a GET.
enum class Duty : std::uint8_t { kOpen, kRead, kWrite, kUpkeep, kApprove };

struct Route {
  /// `*` is any one segment.
  std::vector<std::string> path;
  Duty duty;
  /// Null for trades, which are answered only after their thread has gone on.
  void (*answer)(const Call&);

  [[nodiscard]] bool writes() const { return duty >= Duty::kWrite; }
};

std::vector<Route> all_routes() {
  std::vector<Route> routes{{{"v1", "trades"}, Duty::kWrite, nullptr},
                            {{"v1", "publish"}, Duty::kWrite, post_to_stream},
                            {{"v1", "statements"}, Duty::kWrite, post_statement},
                            {{"v1", "positions"}, Duty::kWrite, post_positions},
                            {{"v1", "sign-off"}, Duty::kApprove, post_sign_off},
                            {{"v1", "diff"}, Duty::kRead, get_diff},
                            {{"v1", "view"}, Duty::kRead, get_view},
                            {{"v1", "me"}, Duty::kRead, get_me},
                            {{"v1", "profiles"}, Duty::kRead, get_profiles},
                            {{"v1", "inspect"}, Duty::kWrite, post_inspect},
                            {{"v1", "pnl"}, Duty::kRead, get_report},
                            {{"v1", "gains"}, Duty::kRead, get_report},
                            {{"v1", "marks"}, Duty::kWrite, post_prices},
                            {{"v1", "rates"}, Duty::kWrite, post_prices},
                            {{"v1", "roll"}, Duty::kUpkeep, post_roll},
                            {{"v1", "vacuum"}, Duty::kUpkeep, post_vacuum},
                            {{"v1", "accounts", "*", "reload"}, Duty::kUpkeep, post_reload},
                            {{"v1", "changes"}, Duty::kRead, get_changes},
                            {{"v1", "stream"}, Duty::kRead, get_stream},
                            {{"v1", "tree"}, Duty::kRead, get_tree},
                            {{"v1", "explain"}, Duty::kRead, get_explain},
                            {{"v1", "status"}, Duty::kRead, get_status},
                            {{"v1", "activity"}, Duty::kRead, get_activity},
                            {{"metrics"}, Duty::kRead, get_metrics},
                            {{"healthz"}, Duty::kOpen, get_health},
                            {{}, Duty::kOpen, get_page_file}};
  for (const std::string_view table : kTables)
    routes.push_back({{"v1", std::string(table)}, Duty::kRead, get_table});
  for (const auto& [name, kind] : kBreakActions)
    routes.push_back({{"v1", "breaks", std::string(name)}, Duty::kWrite, post_action});
  for (const PageFile& file : page_files())
    routes.push_back({{std::string(file.name)}, Duty::kOpen, get_page_file});
  return routes;
}

const Route& route_of(const Exchange& exchange) {
  static const std::vector<Route> kRoutes = all_routes();
  const auto has_path = [&](const Route& one) {
    return std::ranges::equal(one.path, exchange.url.path, [](const auto& pattern, const auto& segment) {
      return pattern == "*" || pattern == segment;
    });
  };
  auto found = std::ranges::find_if(kRoutes, [&](const Route& one) {
    return one.writes() == (exchange.method == "POST") && has_path(one);
  });
  if (found == kRoutes.end()) found = std::ranges::find_if(kRoutes, has_path);
  if (found == kRoutes.end()) throw HttpError(404, "there is no such route: /openapi.json lists them");
  return *found;
}

}  // namespace

bool Router::admit(Exchange& exchange) const {
  const Route& route = route_of(exchange);
  const bool writes = route.writes();
  access_.require(route.duty == Duty::kApprove ? Right::kApprove
                  : writes                     ? Right::kWrite
                  : route.duty == Duty::kRead  ? Right::kRead
                                               : Right::kNone,
                  exchange);
  if (writes ? exchange.method != "POST" : exchange.method != "GET" && exchange.method != "HEAD") {
    exchange.out.headers["allow"] = writes ? "POST" : "GET, HEAD";
    throw HttpError(405, writes ? "this route takes POST" : "this route takes GET");
  }
  if (route.duty == Duty::kRead) exchange.out.headers["deltamatch-store"] = live_.store.id();
  return writes;
}

void Router::answer(Exchange& exchange, const Done& done) {
  const Route& route = route_of(exchange);
  const Call call{exchange, live_, reading_, statement_reading_};
  // These wait for nothing, and must be answered however busy the server is.
  if (route.duty == Duty::kOpen || route.answer == get_metrics || route.answer == get_me) {
    route.answer(call);
    return done(nullptr);
  }
  const Done finish = [this, done](const std::exception_ptr& failure) {
    done(failure ? as_refusal(failure) : nullptr);
  };
  ThreadPool& threads = route.duty == Duty::kRead ? reads_ : route.duty == Duty::kWrite ? writes_ : upkeep_;
  if (route.answer != nullptr) return threads.post([&route, call] { route.answer(call); }, finish);
  threads.post([this, call, finish] { post_trades(call, queue_, finish); },
               [finish](const std::exception_ptr& failure) {
                 if (failure) finish(failure);
               });
}

std::exception_ptr Router::as_refusal(const std::exception_ptr& failure) const {
  const auto refusal = [](unsigned status, const std::string& message) {
    return std::make_exception_ptr(HttpError(status, message));
  };
  try {
    std::rethrow_exception(failure);
  } catch (const BreakDesk::Refused& error) {
    return std::make_exception_ptr(conflict(error.code, error.what()));
  } catch (const Forgotten& error) {
    HttpError gone(410, error.what());
    gone.body.insert({{"store", live_.store.id()}, {"oldest_version", error.oldest}});
    return std::make_exception_ptr(gone);
  } catch (const NoSuchVersion& error) {
    return refusal(400, error.what());
  } catch (const InputError& error) {
    return refusal(400, error.what());
  } catch (const Consumers::TooMany& error) {
    return refusal(503, error.what());
  } catch (const Stopped& error) {
    return refusal(503, error.what());
  } catch (const NetworkError& error) {
    return refusal(503,
                   std::string("some partitions may have it, and it can be sent again: ") + error.what());
  } catch (const StoreError& error) {
    return live_.store.failure().empty()
               ? failure
               : refusal(503,
                         std::string("the store has failed, and the server is stopping: ") + error.what());
  } catch (const std::exception&) {
    return failure;
  }
}

}  // namespace deltamatch
