#include "cluster/cluster.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "cluster/message.hpp"
#include "deltamatch/reading.hpp"
#include "net/log.hpp"
#include "system/random_id.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr unsigned kUsualReplicas = 3;

std::string checked_name(const std::string& stream) {
  const auto is_plain = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (stream.empty() || stream.size() > 32 || !std::ranges::all_of(stream, is_plain))
    throw InputError("a stream's name is up to 32 letters, digits, - and _, not " + in_quotes(stream));
  return stream;
}

/// They have a stream of their own, since the trades' may drop its oldest messages.
std::string settings_stream(const std::string& stream) {
  return stream + "-settings";
}

}  // namespace

void persist(const Patience& patience, absl::FunctionRef<void()> step) {
  const Clock::time_point began = Clock::now();
  for (bool has_told = false;; has_told = true) {
    try {
      return step();
    } catch (const NetworkError& error) {
      if (!patience.stop.sleep_for(std::chrono::milliseconds(100))) throw Stopped();
      if (patience.most && Clock::now() - began > *patience.most) throw;
      if (!has_told) log_warning(std::string(error.what()) + "; trying again");
    }
  }
}

Cluster::Cluster(const NatsConfig& config, const Stop& stop, const std::optional<Plan>& plan)
    : jetstream(config), stream(checked_name(config.stream)), sender_(random_id()) {
  persist({stop}, [&] {
    if (plan) return create(*plan);
    const auto stored = read_description(jetstream.state(stream)) ? stored_settings() : std::nullopt;
    if (!stored)
      throw InputError(
          fmt::format("there is no cluster on the stream {}: run `deltamatch cluster init`", stream));
    settings = *stored;
  });
}

std::string Cluster::description() const {
  return fmt::format("deltamatch cluster 1 {} {}{}", id, partitions, together.words());
}

bool Cluster::read_description(const std::optional<StreamState>& found) {
  if (!found) return false;
  const std::vector<std::string> words = absl::StrSplit(found->description, ' ');
  if (words.size() >= 5 && absl::SimpleAtoi(words[4], &partitions)) {
    id = words[3];
    together = AccountGroups::from_words({words.begin() + 5, words.end()});
  }
  if (found->description != description() || partitions == 0 || partitions > kMostPartitions)
    throw InputError(
        fmt::format("the stream {} is not a cluster that this release knows: its description is {}", stream,
                    in_quotes(found->description)));
  return true;
}

std::optional<StoreOptions> Cluster::stored_settings() {
  const auto last = jetstream.last_message(settings_stream(stream), settings_subject());
  return last ? std::optional(read_message(last->bytes).settings) : std::nullopt;
}

/// Each step can be taken again, and the cluster can be used only after the last.
void Cluster::create(const Plan& plan) {
  if (!read_description(jetstream.state(stream))) {
    id = random_id();
    partitions = plan.partitions;
    together = plan.together;
    jetstream.add_stream({stream, subjects(), description(), plan.replicas.value_or(kUsualReplicas),
                          plan.keep.value_or(std::chrono::days(0))});
  }
  const StreamState made = state();
  if (partitions != plan.partitions)
    throw InputError(
        fmt::format("the stream {} has {} partitions, which cannot be changed", stream, partitions));
  if (!plan.together.words().empty() && plan.together.words() != together.words())
    throw InputError(fmt::format(
        "the stream {} was made with other accounts --together, which cannot be changed", stream));
  if (made.replicas != plan.replicas.value_or(made.replicas) || (plan.keep && made.keep != *plan.keep))
    throw InputError(fmt::format(
        "the stream {} has other replicas or days to keep: change those with NATS's own tools", stream));
  if (!jetstream.state(settings_stream(stream)))
    jetstream.add_stream({settings_stream(stream), {settings_subject()}, "", made.replicas});
  close_stray_subjects();

  settings = stored_settings().value_or(plan.settings);
  merge_options(settings, plan.settings);
  // Even unchanged, since a partition whose books did not fit them the last time may do now.
  const std::string message = settings_message(Message::Kind::kSettings, settings);
  for (unsigned partition = 0; partition < partitions; ++partition)
    jetstream.publish(subject(partition), message, next_message_id());
  // No worker books this copy, and publishers of every release read it.
  jetstream.publish(settings_subject(), settings_message(Message::Kind::kUncheckedSettings, settings),
                    next_message_id());
}

StreamState Cluster::state() {
  std::optional<StreamState> found = jetstream.state(stream);
  // A server that has only just started may not know of it yet.
  if (!found) throw NetworkError("NATS: there is no stream " + stream);
  if (found->description != description())
    throw InputError(fmt::format("the stream {} has been deleted and made again", stream));
  return std::move(*found);
}

std::string Cluster::subject(unsigned partition) const {
  return fmt::format("{}.{}", stream, partition);
}

std::vector<std::string> Cluster::subjects() const {
  std::vector<std::string> all(partitions);
  for (unsigned partition = 0; partition < partitions; ++partition) all[partition] = subject(partition);
  return all;
}

std::string Cluster::settings_subject() const {
  return settings_stream(stream) + '.' + id;
}

void Cluster::close_stray_subjects() {
  const std::vector<std::string> read = subjects();
  jetstream.set_subjects(stream, read);
  jetstream.set_subjects(settings_stream(stream), {settings_subject()});
  for (const auto& [name, count] : jetstream.count_messages(stream)) {
    if (std::ranges::find(read, name) != read.end()) continue;
    log_warning(
        fmt::format("the subject {} has {} messages that no worker reads: publish them again, to {} to {}",
                    in_quotes(name), count, read.front(), read.back()));
  }
}

/// Never from the content: a second amendment back to the first price is no resend.
std::string Cluster::next_message_id() {
  return fmt::format("{}-{}", sender_, ++sent_);
}

std::uint64_t Cluster::publish(unsigned partition, std::string_view message, const Patience& patience) {
  const std::string message_id = next_message_id();
  std::uint64_t seq = 0;
  persist(patience, [&] { seq = jetstream.publish(subject(partition), message, message_id); });
  return seq;
}

std::vector<std::uint64_t> Cluster::publish_to_all(std::string_view message, const Patience& patience) {
  std::vector<std::uint64_t> seqs(partitions);
  for (unsigned partition = 0; partition < partitions; ++partition)
    seqs[partition] = publish(partition, message, patience);
  return seqs;
}

}  // namespace deltamatch
