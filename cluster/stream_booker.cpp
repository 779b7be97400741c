#include "cluster/stream_booker.hpp"

#include "cluster/stream_position.hpp"
#include "deltamatch/wire.hpp"
#include "net/http.hpp"
#include "values/digits.hpp"
#include "values/text.hpp"

namespace deltamatch {

StreamBooker::Booked StreamBooker::book(std::span<const StreamMessage> messages) {
  Booked booked;
  for (const StreamMessage& received : messages) {
    const SourcePosition position = StreamPosition{received.seq, received.time}.stored();
    const Time time = time_from(received.time);
    Message message = read(received);
    if (message.kind != Message::Kind::kBatch || message.terms) commit_batches();
    if (message.kind == Message::Kind::kVacuum) {
      booked.vacuumed = store_.vacuum(time, position);
      continue;
    }
    if (message.kind == Message::Kind::kOrder || message.terms) {
      const Outcome& outcome = booked.outcomes[received.seq] =
          reconcile(message, {.rows = std::span(runs_).first(used_), .position = position, .time = time});
      used_ = 0;
      // Whoever sent an order is told, but a statement may have come through another partition's worker.
      if (outcome.refusal && message.terms) reject(received, outcome.refusal->what());
    }
    if (message.kind == Message::Kind::kRoll) {
      const std::optional<Time> began = store_.status().day_began;
      if (began && began->time_since_epoch().count() < message.began_before) store_.roll(time);
    }
    if (message.has_settings()) {
      if (const std::string refusal =
              store_.adopt(message.settings, message.kind == Message::Kind::kSettings);
          !refusal.empty())
        reject(received, refusal);
    }
    // For a roll or new settings this only moves the position, and doing either again changes nothing.
    batches_.push_back({.position = position, .time = time, .author = legible(message.author)});
    batch_ends_.push_back(used_);
  }
  commit_batches();
  return booked;
}

StreamBooker::Outcome StreamBooker::reconcile(Message& message, Booking statement) try {
  BreakDesk desk(store_);
  if (!message.terms) {
    message.order.position = statement.position;
    message.order.time = statement.time;
    return {{desk.carry_out(message.order), 0, 0, {}, {}}};
  }
  statement.author = message.author;
  desk.book_statement(statement, *message.terms);
  return {std::move(statement.receipt)};
} catch (const BreakDesk::Refused& refusal) {
  return {.refusal = refusal};
} catch (const NoSuchVersion& error) {
  return {.refusal = BreakDesk::Refused("not_open", error.what())};
} catch (const Forgotten& error) {
  return {.refusal = BreakDesk::Refused("not_open", error.what())};
}

Message StreamBooker::read(const StreamMessage& message) {
  const std::size_t before = used_;
  try {
    if (!is_own_message(message.bytes)) {
      read_text(message.bytes, "nats message " + std::to_string(message.seq));
      return {};
    }
    Message own = read_message(message.bytes);
    for (const std::string_view run : own.runs) from_wire(run, next_run());
    if (!own.rejects.empty()) next_run().rejects() = std::move(own.rejects);
    return own;
  } catch (const InputError& error) {
    used_ = before;
    reject(message, error.what());
    return {};
  }
}

void StreamBooker::read_text(std::string_view bytes, const std::string& name) {
  MemoryBytes source(bytes);
  const Settings settings = store_.settings();
  RowReader file(name, source, reading_, settings);
  std::size_t count = 0;
  for (Rows* rows = &next_run(); file.read(*rows); rows = &next_run()) {
    if (file.offset() > kMostBodyBytes) throw InputError("unpacks to over 64 MiB");
    count += rows->size() + rows->rejects().size() + rows->skipped().size();
  }
  --used_;
  if (count == 0) throw InputError("has no rows");
}

void StreamBooker::reject(const StreamMessage& message, const std::string& reason) {
  constexpr std::size_t kMostKept = 1 << 16;
  Rows& rows = next_run();
  rows.clear("nats message " + std::to_string(message.seq));
  rows.reject(0, message.bytes.substr(0, kMostKept), reason);
}

Rows& StreamBooker::next_run() {
  Rows& rows = used_ < runs_.size() ? runs_[used_] : runs_.emplace_back();
  ++used_;
  rows.clear({});
  return rows;
}

void StreamBooker::commit_batches() {
  for (std::size_t at = 0, first = 0; at < batches_.size(); first = batch_ends_[at++])
    batches_[at].rows = std::span(runs_).subspan(first, batch_ends_[at] - first);
  if (!batches_.empty()) book_(batches_);
  const std::size_t committed = batch_ends_.empty() ? 0 : batch_ends_.back();
  std::rotate(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(committed),
              runs_.begin() + static_cast<std::ptrdiff_t>(used_));
  used_ -= committed;
  batches_.clear();
  batch_ends_.clear();
}

}  // namespace deltamatch
