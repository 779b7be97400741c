#include "cluster/outbox.hpp"

#include <fmt/format.h>

#include "cluster/message.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

/// What a message's start, and a part's, can take.
constexpr std::size_t kFramingBytes = 64;

}  // namespace

Outbox::Outbox(Cluster& cluster, const Patience& patience, std::string lead)
    : cluster_(cluster),
      patience_(patience),
      lead_(std::move(lead)),
      room_(cluster.jetstream.largest_message() - kFramingBytes - lead_.size()),
      lanes_(cluster.partitions) {}

std::vector<Reject> Outbox::add(Rows& rows, std::size_t first, std::size_t end) {
  std::vector<Reject> too_large;
  const std::string start = wire_start(rows);
  std::string row;
  for (std::size_t at = first; at < end; ++at) {
    row.clear();
    append_wire_row(rows, at, row);
    const Rows::Outline outline = rows.outline(at);
    const std::size_t size = start.size() + row.size();
    if (size > room_) {
      too_large.push_back(
          {rows.source(), outline.line, "", "",
           fmt::format("is over the {} bytes that a message can hold: raise NATS's max_payload", room_),
           rows.text_on(outline.line)});
      continue;
    }
    const auto add_to = [&](unsigned partition) {
      Lane& lane = lanes_[partition];
      make_room(partition, size);
      if (lane.run.empty()) lane.run = start;
      lane.run += row;
    };
    if (!outline.account.empty()) {
      const auto alias = aliases.find(outline.account);
      add_to(cluster_.together.partition_of(alias == aliases.end() ? outline.account : alias->second,
                                            cluster_.partitions));
      continue;
    }
    edits_to_all_ += static_cast<std::uint64_t>(outline.is_edit);
    for (unsigned partition = 0; partition < lanes_.size(); ++partition) add_to(partition);
  }
  for (Lane& lane : lanes_) end_run(lane);
  return too_large;
}

void Outbox::add(Reject reject) {
  for (auto* text : {&reject.column, &reject.value, &reject.text}) {
    if (text->size() > room_ / 4) *text = legible(text->substr(0, room_ / 4)) + "…";
  }
  const std::string part = batch_part(reject);
  make_room(0, part.size());
  lanes_[0].message += part;
}

void Outbox::end_run(Lane& lane) {
  if (!lane.run.empty()) lane.message += batch_part(lane.run);
  lane.run.clear();
}

void Outbox::make_room(unsigned partition, std::size_t size) {
  const Lane& lane = lanes_[partition];
  if (lane.message.size() + lane.run.size() + size > room_) end_message(partition);
}

void Outbox::end_message(unsigned partition) {
  Lane& lane = lanes_[partition];
  end_run(lane);
  if (!lane.message.empty()) full_.emplace_back(partition, batch_start() + lead_ + lane.message);
  lane.message.clear();
}

void Outbox::send() {
  for (auto& [partition, message] : std::exchange(full_, {})) {
    std::future<void>& in_flight = lanes_[partition].in_flight;
    if (in_flight.valid()) in_flight.get();
    in_flight = std::async(std::launch::async, [this, to = partition, bytes = std::move(message)] {
      cluster_.publish(to, bytes, patience_);
    });
  }
}

std::vector<std::uint64_t> Outbox::finish_in_all() {
  std::vector<std::uint64_t> seqs;
  seqs.reserve(lanes_.size());
  for (unsigned partition = 0; partition < lanes_.size(); ++partition)
    seqs.push_back(cluster_.publish(
        partition, batch_start() + lead_ + std::exchange(lanes_[partition].message, {}), patience_));
  return seqs;
}

void Outbox::finish() {
  for (unsigned partition = 0; partition < cluster_.partitions; ++partition) end_message(partition);
  send();
  for (Lane& lane : lanes_) {
    if (lane.in_flight.valid()) lane.in_flight.get();
  }
}

}  // namespace deltamatch
