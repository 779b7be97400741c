// bench_bare_nats URL STREAM PARTITIONS: sends a cluster's messages through a new stream like it, with
// nothing but the NATS client, and prints the seconds until the last has been received, and their bytes.
#include <fmt/format.h>
#include <nats/nats.h>

#include <chrono>
#include <iostream>
#include <latch>
#include <stdexcept>
#include <vector>

namespace {

void check(natsStatus status) {
  if (status != NATS_OK) throw std::runtime_error(natsStatus_GetText(status));
}

jsCtx* connect_to(const char* url) {
  natsConnection* connection = nullptr;
  jsCtx* context = nullptr;
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = options.PublishAsync.StallWait = 60'000;
  options.PublishAsync.MaxPending = 8;
  check(natsConnection_ConnectTo(&connection, url));
  check(natsConnection_JetStream(&context, connection, &options));
  return context;
}

/// Makes the new stream, and returns the old one's messages.
std::vector<natsMsg*> copy_stream(jsCtx* context, const std::string& stream, const std::string& copy) {
  jsStreamInfo* info = nullptr;
  check(js_GetStreamInfo(&info, context, stream.c_str(), nullptr, nullptr));
  std::vector<natsMsg*> messages(info->State.LastSeq);
  for (std::size_t at = 0; at < messages.size(); ++at)
    check(js_GetMsg(&messages[at], context, stream.c_str(), at + 1, nullptr, nullptr));
  const std::string pattern = copy + ".*";
  const char* subjects = pattern.c_str();
  jsStreamConfig config = *info->Config;
  config.Name = copy.c_str();
  config.Subjects = &subjects;
  config.SubjectsLen = 1;
  check(js_AddStream(nullptr, context, &config, nullptr, nullptr));
  return messages;
}

void count_down_on(const char* url, const std::string& subject, std::latch& due) {
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Ordered = true;
  natsSubscription* subscription = nullptr;
  const auto received = [](natsConnection*, natsSubscription*, natsMsg* message, void* latch) {
    natsMsg_Destroy(message);
    static_cast<std::latch*>(latch)->count_down();
  };
  check(js_Subscribe(&subscription, connect_to(url), subject.c_str(), received, &due, nullptr, &options,
                     nullptr));
}

void carry(const char* url, const std::string& stream, int partitions) {
  const std::string prefix = "bare-";
  jsCtx* context = connect_to(url);
  const std::vector<natsMsg*> messages = copy_stream(context, stream, prefix + stream);
  std::latch due(std::ssize(messages));
  for (int partition = 0; partition < partitions; ++partition)
    count_down_on(url, fmt::format("{}{}.{}", prefix, stream, partition), due);

  const auto began = std::chrono::steady_clock::now();
  std::int64_t bytes = 0;
  for (const natsMsg* message : messages) {
    bytes += natsMsg_GetDataLength(message);
    check(js_PublishAsync(context, (prefix + natsMsg_GetSubject(message)).c_str(), natsMsg_GetData(message),
                          natsMsg_GetDataLength(message), nullptr));
  }
  check(js_PublishAsyncComplete(context, nullptr));
  due.wait();
  fmt::print("{} {}\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
             bytes);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw std::runtime_error("usage: bench_bare_nats URL STREAM PARTITIONS");
  carry(arguments[1], arguments[2], std::stoi(arguments[3]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
