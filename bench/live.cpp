// The clients of bench/live.py. Each command prints its figures on one line.
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <sys/prctl.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <fstream>
#include <future>
#include <iostream>
#include <latch>
#include <thread>

#include "net/http_client.hpp"

namespace {

using namespace deltamatch;
namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::microseconds;
using Seconds = std::chrono::duration<double>;

constexpr microseconds kSteadyGap{500};
const Stop& never() {
  static const Stop stop;
  return stop;
}

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw std::runtime_error(std::string(otherwise));
}

/// The first rows of a day, in batches, and without its header.
struct Day {
  Day(const std::string& path, std::size_t rows, std::size_t rows_a_batch) : batches(rows / rows_a_batch) {
    std::ifstream file(path);
    std::getline(file, header);
    std::string line;
    for (std::size_t row = 0; row < rows && std::getline(file, line); ++row)
      batches[row / rows_a_batch] += line + '\n';
  }
  std::string header;
  std::vector<std::string> batches;
};

template <class Job>
void on_threads(std::size_t count, Job job) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (std::size_t index = 0; index < count; ++index)
    threads.push_back(std::async(std::launch::async, job, index));
  for (std::future<void>& thread : threads) thread.get();
}

std::uint64_t number_after(std::string_view text, std::string_view lead) {
  return std::strtoull(text.data() + text.find(lead) + lead.size(), nullptr, 10);
}

class Server {
 public:
  explicit Server(const std::string& url) : client_(url, "", never()) {}
  static std::string prepare(const Day& day, const std::string& batch) { return day.header + '\n' + batch; }

  /// Returns the version.
  std::uint64_t send(const std::string& body) {
    const auto reply = client_.send({.path = {"v1", "trades"}, .body = body});
    require(reply.status == 200 && number_after(reply.body, "\"duplicates\":") == 0, reply.body);
    return number_after(reply.body, "\"version\":");
  }
  /// The hash tree is kept up behind the writer, and its work counts too.
  void finish() { client_.send({{"v1", "status"}}); }

 private:
  HttpClient client_;
};

class Postgres {
 public:
  explicit Postgres(const std::string& address) : connection_(PQconnectdb(address.c_str()), PQfinish) {}
  void finish() {}

 protected:
  void check(PGresult* result, ExecStatusType wanted = PGRES_COMMAND_OK) {
    const ExecStatusType status = PQresultStatus(result);
    PQclear(result);
    require(status == wanted, PQerrorMessage(connection_.get()));
  }
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

/// One prepared statement with a parameter for each cell, which passes over a duplicate as the server does.
class Inserts : public Postgres {
 public:
  using Postgres::Postgres;
  static std::vector<std::string> prepare(const Day& /*day*/, const std::string& batch) {
    return absl::StrSplit(batch.substr(0, batch.size() - 1), absl::ByAnyChar(",\n"));
  }

  void send(const std::vector<std::string>& cells) {
    constexpr std::size_t kColumns = 10;
    if (!std::exchange(prepared_, true)) {
      std::string values;
      for (std::size_t at = 0; at < cells.size(); ++at)
        values += fmt::format("{}${}", at == 0 ? "" : at % kColumns == 0 ? "),(" : ",", at + 1);
      check(PQprepare(connection_.get(), "add",
                      ("insert into trades values (" + values + ") on conflict do nothing").c_str(), 0,
                      nullptr));
    }
    std::vector<const char*> values(cells.size());
    std::ranges::transform(cells, values.begin(), &std::string::c_str);
    check(PQexecPrepared(connection_.get(), "add", static_cast<int>(values.size()), values.data(), nullptr,
                         nullptr, 0));
  }

 private:
  bool prepared_ = false;
};

/// PostgreSQL's fastest way in, though one duplicate fails the batch.
class Copies : public Postgres {
 public:
  using Postgres::Postgres;
  static std::string prepare(const Day& /*day*/, const std::string& batch) { return batch; }

  void send(const std::string& rows) {
    check(PQexec(connection_.get(), "copy trades from stdin (format csv)"), PGRES_COPY_IN);
    PQputCopyData(connection_.get(), rows.data(), static_cast<int>(rows.size()));
    PQputCopyEnd(connection_.get(), nullptr);
    check(PQgetResult(connection_.get()));
    PQclear(PQgetResult(connection_.get()));
  }
};

template <class Target>
void print_seconds_to_send(const std::string& address, const Day& day, std::size_t connections) {
  std::vector<decltype(Target::prepare(day, ""))> batches;
  batches.reserve(day.batches.size());
  for (const std::string& batch : day.batches) batches.push_back(Target::prepare(day, batch));
  std::atomic<std::size_t> next = 0;
  const auto began = Clock::now();
  on_threads(connections, [&](std::size_t /*index*/) {
    Target target(address);
    for (std::size_t at = next++; at < batches.size(); at = next++) target.send(batches[at]);
    target.finish();
  });
  std::cout << Seconds(Clock::now() - began).count() << '\n';
}

double percentile_in_microseconds(std::vector<Clock::duration>& times, double share) {
  std::ranges::sort(times);
  return Seconds(times[static_cast<std::size_t>(share * static_cast<double>(times.size()))]).count() * 1e6;
}

/// When each version's event came. It fails unless each comes once and in order.
std::vector<Clock::time_point> listen(const std::string& url, std::size_t versions,
                                      absl::FunctionRef<void()> on_connected) {
  struct HasAll : std::exception {};
  std::vector<Clock::time_point> heard(1);
  std::string unread;
  try {
    bool is_first = true;
    HttpClient(url, "", never()).send({{"v1", "stream"}, {{"after", "0"}}}, [&](std::string_view bytes) {
      const auto now = Clock::now();
      if (std::exchange(is_first, false)) on_connected();
      unread += bytes;
      std::size_t begin = 0;
      for (std::size_t end = 0; (end = unread.find("\n\n", begin)) != std::string::npos; begin = end + 2) {
        const std::string_view event = std::string_view(unread).substr(begin, end - begin);
        if (event.find("event: changes") == std::string_view::npos) continue;
        require(number_after(event, "\"version\":") == heard.size(),
                "a consumer missed a batch, or had one twice");
        heard.push_back(now);
      }
      unread.erase(0, begin);
      if (heard.size() > versions) throw HasAll();
    });
  } catch (const HasAll&) {
    return heard;
  }
  throw std::runtime_error("a stream ended early");
}

/// Of the first consumer. If there are more, the last reads nothing until all has been sent.
void print_latency(const std::string& url, const Day& day, std::size_t consumers) {
  constexpr std::size_t kSenders = 16;
  const std::size_t count = day.batches.size();
  std::vector<Clock::time_point> due(count + 1);
  std::vector<Clock::time_point> heard;
  std::latch connected(static_cast<std::ptrdiff_t>(consumers));
  std::latch sent(1);
  auto listeners = std::async(std::launch::async, [&] {
    on_threads(consumers, [&](std::size_t index) {
      auto times = listen(url, count, [&] {
        connected.count_down();
        if (index > 0 && index + 1 == consumers) sent.wait();
      });
      if (index == 0) heard = std::move(times);
    });
  });
  connected.wait();
  const auto start = Clock::now() + std::chrono::milliseconds(100);
  on_threads(kSenders, [&](std::size_t sender) {
    Server server(url);
    for (std::size_t at = sender; at < count; at += kSenders) {
      const std::string body = Server::prepare(day, day.batches[at]);
      const Clock::time_point scheduled = start + at * kSteadyGap;
      std::this_thread::sleep_until(scheduled);
      due.at(server.send(body)) = scheduled;
    }
  });
  sent.count_down();
  listeners.get();
  std::vector<Clock::duration> delays;
  for (std::size_t version = 1; version <= count; ++version) delays.push_back(heard[version] - due[version]);
  for (const double share : {0.5, 0.99, 0.999}) std::cout << percentile_in_microseconds(delays, share) << ' ';
  std::cout << '\n';
}

/// The medians of an append with its `fdatasync`, and of a round trip on loopback, at the same steady rate.
void print_floor(const std::string& path) {
  constexpr std::size_t kTimes = 4000;
  const auto median_of = [](auto step) {
    std::vector<Clock::duration> times;
    for (auto next = Clock::now(); times.size() < kTimes; std::this_thread::sleep_until(next += kSteadyGap)) {
      const auto began = Clock::now();
      step();
      times.push_back(Clock::now() - began);
    }
    return percentile_in_microseconds(times, 0.5);
  };
  std::string bytes(150, 'x');
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  std::cout << median_of([&] {
    require(::write(file.number(), bytes.data(), bytes.size()) > 0 && ::fdatasync(file.number()) == 0, path);
  });

  asio::io_context context;
  tcp::acceptor listener(context, {asio::ip::address_v4::loopback(), 0});
  const std::jthread echo([&listener, own = bytes]() mutable {
    tcp::socket line = listener.accept();
    for (error_code error; line.read_some(asio::buffer(own), error) > 0;)
      asio::write(line, asio::buffer(own));
  });
  tcp::socket line(context);
  line.connect(listener.local_endpoint());
  std::cout << ' ' << median_of([&] {
    asio::write(line, asio::buffer(bytes));
    asio::read(line, asio::buffer(bytes));
  }) << '\n';
}

/// Streams of which every second one is never read. The others are drained, on a thread that gives way to
/// all else, as if they were on another machine.
class Listeners {
 public:
  Listeners(const std::string& url, std::size_t count) {
    const Url server = Url::parse(url).value();
    const auto places = tcp::resolver(context_).resolve(server.host, server.port);
    const std::string request =
        fmt::format("GET /v1/stream HTTP/1.1\r\nHost: {}\r\n\r\n", server.authority());
    while (sockets_.size() < count) {
      tcp::socket& socket = sockets_.emplace_back(context_);
      asio::connect(socket, places);
      asio::write(socket, asio::buffer(request));
      socket.read_some(asio::buffer(scrap_));
      require(std::string_view(scrap_.data(), scrap_.size()).starts_with("HTTP/1.1 200"),
              "a stream was refused");
      if (sockets_.size() % 2 == 0) drain(socket);
    }
    reader_ = std::jthread([this] {
      const sched_param none{};
      ::sched_setscheduler(0, SCHED_IDLE, &none);
      context_.run();
    });
  }
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners() { context_.stop(); }

  std::atomic<std::size_t> ended = 0;

 private:
  void drain(tcp::socket& socket) {
    socket.async_read_some(asio::buffer(scrap_), [this, &socket](error_code error, std::size_t /*size*/) {
      error ? void(++ended) : drain(socket);
    });
  }

  asio::io_context context_;
  std::deque<tcp::socket> sockets_;
  std::vector<char> scrap_ = std::vector<char>(1 << 16);
  std::jthread reader_;
};

/// The median and the 99th percentile of the time that a POST takes, at 200 a second.
void print_post_time(const std::string& url, const Day& day, std::size_t listening) {
  const Listeners listeners(url, listening);
  Server server(url);
  std::vector<Clock::duration> times;
  for (const std::string& batch : day.batches) {
    const std::string body = Server::prepare(day, batch);
    const auto began = Clock::now();
    server.send(body);
    times.push_back(Clock::now() - began);
    std::this_thread::sleep_until(began + std::chrono::milliseconds(5));
  }
  require(listeners.ended == 0, "a stream that was being read ended");
  std::cout << percentile_in_microseconds(times, 0.5) << ' ' << percentile_in_microseconds(times, 0.99)
            << '\n';
}

void run(const std::vector<std::string>& arguments) {
  const std::string& command = arguments.at(0);
  const std::string& address = arguments.at(1);
  if (command == "floor") return print_floor(address);
  const Day day(arguments.at(2), std::stoul(arguments.at(3)), std::stoul(arguments.at(4)));
  const std::map<std::string, void (*)(const std::string&, const Day&, std::size_t)> commands{
      {"post", print_seconds_to_send<Server>},
      {"insert", print_seconds_to_send<Inserts>},
      {"copy", print_seconds_to_send<Copies>},
      {"latency", print_latency},
      {"listeners", print_post_time}};
  commands.at(command)(address, day, std::stoul(arguments.at(5)));
}

}  // namespace

int main(int argc, char** argv) {
  // Linux otherwise lets a sleep run 50 µs over, which would be counted as latency.
  prctl(PR_SET_TIMERSLACK, 1);
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what()
              << "\nusage: bench_live floor FILE | post|insert|copy|latency|listeners ADDRESS DAY ROWS BATCH "
                 "CLIENTS\n";
    return 1;
  }
}
