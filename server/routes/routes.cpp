#include "server/routes/routes.hpp"

#include "page_files.hpp"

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
  call.exchange.reply_headers["content-security-policy"] = kPagePolicy;
  call.exchange.reply(200, type, std::ranges::find(kPageFiles, name, &PageFile::name)->text);
}

struct Route {
  /// `*` is any one segment.
  std::vector<std::string> path;
  /// A route that writes is a POST, and any other a GET.
  Right right;
  void (*answer)(const Call&);
};

std::vector<Route> all_routes() {
  std::vector<Route> routes{{{"v1", "trades"}, Right::kWrite, post_rows},
                            {{"v1", "publish"}, Right::kWrite, post_to_stream},
                            {{"v1", "statements"}, Right::kWrite, post_rows},
                            {{"v1", "breaks", "pair"}, Right::kWrite, post_resolution},
                            {{"v1", "breaks", "write-off"}, Right::kWrite, post_resolution},
                            {{"v1", "roll"}, Right::kWrite, post_roll},
                            {{"v1", "vacuum"}, Right::kWrite, post_vacuum},
                            {{"v1", "accounts", "*", "reload"}, Right::kWrite, post_reload},
                            {{"v1", "changes"}, Right::kRead, get_changes},
                            {{"v1", "stream"}, Right::kRead, get_stream},
                            {{"v1", "tree"}, Right::kRead, get_tree},
                            {{"v1", "explain"}, Right::kRead, get_explain},
                            {{"v1", "status"}, Right::kRead, get_status},
                            {{"v1", "activity"}, Right::kRead, get_activity},
                            {{"metrics"}, Right::kRead, get_metrics},
                            {{"healthz"}, Right::kNone, get_health},
                            {{}, Right::kNone, get_page_file}};
  for (const std::string_view table : kTables)
    routes.push_back({{"v1", std::string(table)}, Right::kRead, get_table});
  for (const PageFile& file : kPageFiles)
    routes.push_back({{std::string(file.name)}, Right::kNone, get_page_file});
  return routes;
}

}  // namespace

void route(const Call& call, const Access& access) {
  static const std::vector<Route> kRoutes = all_routes();
  Exchange& exchange = call.exchange;
  const auto has_path = [&](const Route& one) {
    return std::ranges::equal(one.path, exchange.url.path, [](const auto& pattern, const auto& segment) {
      return pattern == "*" || pattern == segment;
    });
  };
  auto found = std::ranges::find_if(kRoutes, [&](const Route& one) {
    return (one.right == Right::kWrite) == (exchange.method == "POST") && has_path(one);
  });
  if (found == kRoutes.end()) found = std::ranges::find_if(kRoutes, has_path);
  if (found == kRoutes.end()) throw HttpError(404, "there is no such route: /openapi.json lists them");
  access.require(found->right, exchange);
  const bool writes = found->right == Right::kWrite;
  if (writes ? exchange.method != "POST" : exchange.method != "GET" && exchange.method != "HEAD") {
    exchange.reply_headers["allow"] = writes ? "POST" : "GET, HEAD";
    throw HttpError(405, writes ? "this route takes POST" : "this route takes GET");
  }
  if (found->right == Right::kRead) exchange.reply_headers["deltamatch-store"] = call.live.store.id;
  try {
    found->answer(call);
  } catch (const Forgotten& error) {
    HttpError gone(410, error.what());
    gone.body.add("store", call.live.store.id).add("oldest_version", error.oldest);
    throw std::move(gone);
  } catch (const NoSuchVersion& error) {
    throw HttpError(400, error.what());
  } catch (const InputError& error) {
    throw HttpError(400, error.what());
  } catch (const Consumers::TooMany& error) {
    throw HttpError(503, error.what());
  } catch (const Stopped& error) {
    throw HttpError(503, error.what());
  } catch (const StoreError& error) {
    if (call.live.store.failure().empty()) throw;
    throw HttpError(503, std::string("the store has failed, and the server is stopping: ") + error.what());
  }
}

}  // namespace deltamatch
