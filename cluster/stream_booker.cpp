#include "cluster/stream_booker.hpp"

#include "cluster/stream_position.hpp"
#include "feeds/trade_file.hpp"
#include "api/wire.hpp"
#include "net/http_server.hpp"

namespace deltamatch {

std::optional<Vacuumed> StreamBooker::book(std::span<const StreamMessage> messages) {
  std::optional<Vacuumed> vacuumed;
  for (const StreamMessage& received : messages) {
    const LiveStore::Stamp stamp{StreamPosition{received.seq, received.time}.stored(), received.time};
    const Message message = read(received);
    if (message.kind != Message::Kind::kBatch) commit_batches();
    if (message.kind == Message::Kind::kVacuum) {
      vacuumed = live_.store.vacuum(stamp);
      continue;
    }
    if (message.kind == Message::Kind::kRoll) {
      const std::optional<Time> began = live_.store.status().day_began;
      if (began && began->time_since_epoch().count() < message.began_before) live_.store.roll(stamp);
    }
    if (message.kind >= Message::Kind::kUncheckedSettings) {
      if (const std::string refusal =
              live_.store.adopt(message.settings, message.kind == Message::Kind::kSettings);
          !refusal.empty())
        reject(received, refusal);
    }
    // For a roll or new settings this only moves the position, and doing either again changes nothing.
    batches_.emplace_back(stamp, used_);
  }
  commit_batches();
  return vacuumed;
}

Message StreamBooker::read(const StreamMessage& message) {
  const std::size_t before = used_;
  try {
    if (!is_own_message(message.bytes)) {
      read_text(message.bytes, "nats message " + std::to_string(message.seq));
      return {};
    }
    Message own = read_message(message.bytes);
    for (const std::string_view run : own.runs) from_wire(run, next_block());
    if (!own.rejects.empty()) next_block().rejects = std::move(own.rejects);
    return own;
  } catch (const InputError& error) {
    used_ = before;
    reject(message, error.what());
    return {};
  }
}

void StreamBooker::read_text(std::string_view bytes, const std::string& name) {
  MemoryBytes source(bytes);
  const Settings settings = live_.store.settings();
  TradeFile file(name, source, reading_, settings);
  std::size_t rows = 0;
  for (Block* block = &next_block(); file.next(*block); block = &next_block()) {
    if (file.offset() > kMostBodyBytes) throw InputError("unpacks to over 64 MiB");
    file.parse(*block);
    file.finish(*block);
    rows += block->batch.rows().size() + block->rejects.size() + block->skipped.size();
  }
  --used_;
  if (rows == 0) throw InputError("has no rows");
}

void StreamBooker::reject(const StreamMessage& message, const std::string& reason) {
  constexpr std::size_t kMostKept = 1 << 16;
  Block& block = next_block();
  block.reset("nats message " + std::to_string(message.seq));
  block.reject({0, message.bytes.substr(0, kMostKept)}, {"", "", legible(reason)});
}

Block& StreamBooker::next_block() {
  Block& block = used_ < blocks_.size() ? blocks_[used_] : blocks_.emplace_back();
  ++used_;
  block.text.truncate(0);
  block.reset({});
  return block;
}

void StreamBooker::commit_batches() {
  std::vector<LiveStore::StampedBatch> batches;
  batches.reserve(batches_.size());
  std::size_t first = 0;
  for (const auto& [stamp, end] : batches_) {
    batches.push_back({std::span(blocks_).subspan(first, end - first), stamp});
    first = end;
  }
  if (!batches.empty()) live_.store.book(batches);
  for (const LiveStore::StampedBatch& batch : batches)
    live_.metrics.count_rows(kStreamSource, batch.receipt, Live::skipped_in(batch.blocks));
  batches_.clear();
  used_ = 0;
}

}  // namespace deltamatch
