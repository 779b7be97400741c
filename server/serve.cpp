#include "server/serve.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <deque>
#include <future>

#include "cluster/worker.hpp"
#include "net/log.hpp"
#include "server/routes/router.hpp"
#include "server/sessions/demo_feed.hpp"
#include "server/sessions/drop_folder.hpp"
#include "server/sessions/fix_feed.hpp"
#include "server/sessions/followed_file.hpp"

namespace deltamatch {
namespace {

/// The latest moment, not after `now`, at which the zone's clocks showed this time of day.
absl::Time last_time_of_day(std::chrono::seconds time_of_day, absl::TimeZone zone, absl::Time now) {
  for (absl::CivilDay day = absl::ToCivilDay(now, zone);; --day) {
    const absl::Time then = absl::FromCivil(absl::CivilSecond(day) + time_of_day.count(), zone);
    if (then <= now) return then;
  }
}

void roll_each_day(std::chrono::seconds at, const std::string& zone_name, Live& live) {
  absl::TimeZone zone;
  if (!zone_name.empty()) absl::LoadTimeZone(zone_name, &zone);
  do {
    // Asked this way, a roll that fell due while the server was down is not missed.
    const Time due = absl::ToChronoTime(last_time_of_day(at, zone, absl::Now()));
    if (live.store.status().day_began.value_or(due) >= due) continue;
    try {
      live.roll(due);
    } catch (const NetworkError& error) {
      log_warning(std::string("the day is not yet rolled: ") + error.what());
    }
  } while (live.stop.sleep_for(std::chrono::milliseconds(250)));
}

std::unique_ptr<Cluster> cluster_of(const Config& config, const Stop& stop) {
  if (config.nats.url.empty() == config.nats.partition.has_value())
    throw InputError("a worker needs both --nats URL and --partition K");
  if (config.nats.url.empty()) return nullptr;
  return std::make_unique<Cluster>(config.nats, stop);
}

Worker::Host as_host(Live& live) {
  return {live.store, live.stop,
          [&live](std::span<Booking> batches) {
            live.book(kStreamSource, batches);
            live.sources.heard_from(kStreamSource);
          },
          [&live](const std::string& why_down) {
            live.sources.set(kStreamSource, why_down.empty() ? Sources::State::kUp : Sources::State::kDown,
                             why_down);
          }};
}

void keep_house(Live& live) {
  do {
    live.reader.keep_house();
    live.views.release_idle();
  } while (live.stop.sleep_for(std::chrono::milliseconds(250)));
}

void follow(const FileSource& source, const Path& path) {
  std::error_code missing;
  path.filename().empty() || is_directory(path, missing) ? DropFolder(source, path).run()
                                                         : FollowedFile(source, path).run();
}

Url address_to_listen_on(const ServeConfig& config, const Access& access) {
  auto address = Url::parse_authority(config.listen);
  if (!address || address->host.empty() || address->port.empty() || !address->path.empty())
    throw InputError("cannot listen on " + in_quotes(config.listen) +
                     ": give a host and a port, as 127.0.0.1:7400");
  if (!is_loopback(address->host)) {
    if (!access.has_tokens())
      throw InputError(printable(config.listen) +
                       " is not a loopback address, so it needs a token: set DELTAMATCH_WRITE_TOKEN, or give "
                       "--tokens FILE");
    if (config.tls.certificate.empty())
      log_warning("without --tls-cert, tokens and trades cross the network as plain text");
  }
  return std::move(*address);
}

}  // namespace

void serve(const Config& config, bool with_demo_feed, Stop& stop) {
  const ServeConfig& own = config.serve;
  const Access access(own.tokens);
  const Url address = address_to_listen_on(own, access);
  if (own.tls.certificate.empty() && !own.tls.key.empty())
    throw InputError("a TLS key needs its certificate: give --tls-cert");
  const auto tls =
      own.tls.certificate.empty() ? std::nullopt : std::optional(Tls(Tls::Role::kServer, own.tls));
  const auto checked = [&](const ReadOptions& options) { return Reading(overlay(options, config.input)); };
  Reading reading = checked({});
  Reading statement_reading(own.statements);
  reading.most_held = statement_reading.most_held = kMostBodyBytes + 1;
  std::vector<DeskOrder> desk_settings = config.desk_settings();
  HttpServer http(address.host, address.port);

  const std::unique_ptr<Cluster> cluster = cluster_of(config, stop);
  const unsigned partition = config.nats.partition.value_or(0);
  Live live(own.store, cluster ? worker_store_options(*cluster, partition, config.store) : config.store, stop,
            [&http] { http.wake_streams(); });
  live.consumers.most = own.most_connections - (own.most_connections + 2) / 4;
  live.reports = config.reports;
  std::optional<Worker> worker;
  if (cluster) {
    live.worker = &worker.emplace(*cluster, partition, as_host(live));
    live.reading_settings.multipliers = cluster->settings.multipliers;
  }
  std::deque<FixFeed> sessions;
  for (const FixFeedConfig& session : own.sessions)
    sessions.emplace_back(session, checked(session.input), live);
  std::vector<FileSource> files;
  for (const FileFeedConfig& followed : own.followed) {
    files.push_back({followed.name, checked(followed.input), live});
    live.sources.set(followed.name, Sources::State::kDown, "starting");
  }
  std::vector<std::pair<FileSource, Path>> statement_folders;
  for (const CounterpartyConfig& one : config.counterparties) {
    const std::string& name = one.compared.name;
    Reading& own_reading =
        live.counterparty_readings.emplace(name, Reading(overlay(one.input, own.statements))).first->second;
    own_reading.most_held = statement_reading.most_held;
    if (one.folder.empty()) continue;
    statement_folders.emplace_back(FileSource{name, own_reading, live, StatementTerms{name, one.replaces}},
                                   one.folder);
    live.sources.set(name, Sources::State::kDown, "starting");
  }
  live.sources.set("http", Sources::State::kUp);

  std::vector<std::future<void>> threads;
  const auto stop_all = [&stop] { stop.raise(); };
  const absl::Cleanup stop_before_joining = stop_all;
  const auto start = [&](const std::function<void()>& job) {
    threads.push_back(std::async(std::launch::async, [job, stop_all] {
      const absl::Cleanup stop_the_others = stop_all;
      try {
        job();
      } catch (const Stopped&) {
        // What it had not passed on is past its position, and is read again.
        return;
      }
    }));
  };
  start([&] { keep_house(live); });
  if (own.roll_at) start([&, at = *own.roll_at] { roll_each_day(at, own.roll_timezone, live); });
  if (worker) start([&running = *worker] { running.run(); });
  for (DeskOrder& order : desk_settings) {
    order.author = "config";
    if (BreakDesk(live.store).differs_from(order)) live.carry_out(order);
  }
  for (const auto& folder : statement_folders)
    start([&folder] { DropFolder(folder.first, folder.second).run(); });
  for (FixFeed& session : sessions) start([&session] { session.run(); });
  for (std::size_t i = 0; i < files.size(); ++i) start([&, i] { follow(files[i], own.followed[i].path); });
  if (with_demo_feed) start([&] { run_demo_feed(live); });

  log_info(fmt::format("listening on {}://{}, with {} at version {}", tls ? "https" : "http", http.address(),
                       own.store, live.store.status().version));
  {
    Router router(live, access, reading, statement_reading);
    http.serve({[&](Exchange& exchange) { return router.admit(exchange); },
                [&](Exchange& exchange, const Done& done) { router.answer(exchange, done); },
                [&](unsigned status) { live.metrics.count_reply(status); }, tls ? &*tls : nullptr,
                own.most_connections, own.idle},
               stop);
  }
  for (const std::future<void>& thread : threads) thread.wait();
  if (const std::string failure = live.store.failure(); !failure.empty()) throw StoreError(failure);
  for (std::future<void>& thread : threads) thread.get();
  live.store.checkpoint();
  log_info(fmt::format("stopped at version {}", live.store.status().version));
}

}  // namespace deltamatch
