#pragma once

#include <string>
#include <vector>

#include "client/remote.hpp"
#include "config/config.hpp"
#include "deltamatch/table.hpp"
#include "net/stop.hpp"
#include "net/url.hpp"

namespace deltamatch {

enum ExitCode : int {
  kAllWell = 0,
  /// Finished, with rejected rows, pending edits, or a fault in a store that could be passed over.
  kNeedsAttention = 1,
  kCouldNotRun = 2
};

/// The flags, as given: empty where they were not.
struct Flags {
  std::string config;
  std::string format;
  std::string method;
  unsigned threads = 0;
  ReadOptions input;

  std::vector<std::string> files;
  std::string print;
  std::string out;
  bool strict = false;

  std::string store;
  std::string to;
  std::string id;
  std::optional<Seq> version;
  std::string as_of;
  std::string until;
  Filter filter;
  bool dry_run = false;

  std::string url;
  std::vector<std::string> urls;
  std::string token_file;
  std::string authority_file;
  double speed = 0;
  std::string after;

  std::string listen;
  std::string tokens;
  TlsFiles tls;
  std::vector<std::string> followed;
  bool demo = false;

  std::string nats, stream;
  std::optional<unsigned> partition, replicas, keep_days;
  unsigned partitions = 0;
  std::vector<std::string> together;

  std::string ours, theirs, positions, rules, trade_date;
  ReadOptions ours_input, theirs_input;

  std::string author, counterparty, action, text, since, role;
  std::vector<Seq> breaks;
  std::vector<std::string> accounts;
  bool replace = false, are_positions = false;

  std::string from, base;
  std::vector<std::string> by, marks, rates;

  /// `--author`, or else the system's user.
  [[nodiscard]] std::string author_or_user() const;
  [[nodiscard]] RemoteOptions remote(const std::string& server) const {
    return {server, token_file, authority_file, author_or_user()};
  }

  /// The config file, with these flags laid over it.
  [[nodiscard]] Config to_config() const;
  [[nodiscard]] TableFormat table_format() const;
};

/// The system takes a process's memory back far faster than freeing each book would.
template <class Object, class... Arguments>
Object& never_destroyed(Arguments&&... arguments) {
  // Kept in reach, so that a leak checker has nothing to report.
  static Object* volatile object = nullptr;
  object = new Object(std::forward<Arguments>(arguments)...);
  return *object;
}

ExitCode run_replay(const Flags& flags);
ExitCode run_show(const Flags& flags);
ExitCode run_explain(const Flags& flags);
ExitCode run_roll(const Flags& flags);
ExitCode run_verify(const Flags& flags);
ExitCode run_vacuum(const Flags& flags);
ExitCode run_restore(const Flags& flags);
ExitCode run_serve(const Flags& flags);
ExitCode run_follow(const Flags& flags);
ExitCode run_reconcile(const Flags& flags);
ExitCode run_report(const Flags& flags);
ExitCode run_inspect(const Flags& flags);
ExitCode run_cluster_init(const Flags& flags);
ExitCode run_cluster_roll(const Flags& flags);
ExitCode run_cluster_vacuum(const Flags& flags);

ExitCode run_statement(const Flags& flags);
ExitCode run_breaks(const Flags& flags);
ExitCode run_sign_off(const Flags& flags);
ExitCode run_diff(const Flags& flags);
ExitCode run_token(const Flags& flags);

/// For a query's `format`.
std::string format_name(TableFormat format);
/// Prints a table that a server makes, and returns its version.
std::string print_from(Remote& server, const std::string& route, Query query, TableFormat format);

/// One that SIGTERM and SIGINT raise from now on.
Stop& stop_on_signal();

}  // namespace deltamatch
