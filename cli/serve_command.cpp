#include <absl/cleanup/cleanup.h>
#include <sys/resource.h>

#include <csignal>

#include "cli/commands.hpp"
#include "server/serve.hpp"
#include "server/sessions/demo_feed.hpp"

namespace deltamatch {
namespace {

/// The usual soft limit of 1,024 is too near what the connections and their spools can take.
void allow_all_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

ExitCode run_serve(const Flags& flags) {
  Config config = flags.to_config();
  ServeConfig& own = config.serve;
  for (const auto& [setting, flag] : {std::pair(&own.store, &flags.store),
                                      {&own.listen, &flags.listen},
                                      {&own.tokens, &flags.tokens},
                                      {&own.tls.certificate, &flags.tls.certificate},
                                      {&own.tls.key, &flags.tls.key}}) {
    if (!flag->empty()) *setting = *flag;
  }
  for (const std::string& path : flags.followed) own.followed.push_back({path, path, {}});
  allow_all_descriptors();
  // A reader of the log that has gone away is no reason to stop booking.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Stop& stop = stop_on_signal();
  if (flags.demo) {
    own.store = std::filesystem::temp_directory_path() / "deltamatch-demo-XXXXXX";
    if (mkdtemp(own.store.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), own.store);
    configure_demo(config);
  }
  const absl::Cleanup remove_demo_store = [&] {
    if (std::error_code ignored; flags.demo) std::filesystem::remove_all(own.store, ignored);
  };
  serve(config, flags.demo, stop);
  return kAllWell;
}

}  // namespace deltamatch
