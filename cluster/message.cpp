#include "cluster/message.hpp"

#include <algorithm>

#include "deltamatch/reading.hpp"
#include "values/codec.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using Kind = Message::Kind;

constexpr std::string_view kMessageMagic = "deltamatch message 1\n";
enum class Part : std::uint8_t { kRun, kReject, kAuthor, kTerms };

Encoder start(Kind kind) {
  Encoder out{std::string(kMessageMagic)};
  out.number(kind);
  return out;
}

std::string text_part(Part part, std::string_view text) {
  Encoder out;
  out.number(part);
  out.text(text);
  return std::move(out.bytes);
}

[[noreturn]] void refuse_message() {
  throw InputError("is not a message that this release knows");
}

template <class Codec>
void settings_layout(Codec& codec, StoreOptions& settings) {
  const auto days = [&](std::optional<std::chrono::days>& field) {
    std::int64_t count = field.value_or(std::chrono::days()).count();
    codec.number(count);
    field = std::chrono::days(count);
  };
  const auto method = [&](Method& value) {
    codec.number(value);
    if (value > Method::kAverage) refuse_message();
  };
  method(settings.method.emplace(settings.method.value_or(Method::kFifo)));
  codec.map(settings.account_methods, method);
  codec.map(settings.multipliers, [&](Decimal& multiplier) { codec.decimal(multiplier); });
  codec.number(settings.strict.emplace(settings.strict.value_or(false)));
  days(settings.retention);
  days(settings.set_aside);
}

void read_parts(Decoder& in, Message& message) {
  while (!in.done()) {
    Part part{};
    in.number(part);
    if (part > Part::kTerms) refuse_message();
    if (part == Part::kRun) in.text(message.runs.emplace_back());
    if (part == Part::kAuthor) in.text(message.author);
    if (part == Part::kTerms) from_wire(in.take(in.next()), message.terms.emplace());
    if (part != Part::kReject) continue;
    Reject& reject = message.rejects.emplace_back();
    reject_layout(in, reject);
    for (auto* text : {&reject.file, &reject.column, &reject.value, &reject.reason, &reject.text})
      *text = legible(*text);
  }
}

}  // namespace

std::string batch_start() {
  return start(Kind::kBatch).bytes;
}

std::string batch_part(std::string_view run) {
  return text_part(Part::kRun, run);
}

std::string batch_part(const StatementTerms& terms) {
  return text_part(Part::kTerms, to_wire(terms));
}

std::string author_part(std::string_view author) {
  return author.empty() ? "" : text_part(Part::kAuthor, author);
}

std::string order_message(const DeskOrder& order) {
  return start(Kind::kOrder).bytes + to_wire(order);
}

std::string batch_part(const Reject& reject) {
  Encoder out;
  out.number(Part::kReject);
  reject_layout(out, reject);
  return std::move(out.bytes);
}

std::string roll_message(std::optional<Time> began_before) {
  Encoder out = start(Kind::kRoll);
  out.number(began_before.value_or(Time::max()).time_since_epoch().count());
  return std::move(out.bytes);
}

std::string vacuum_message() {
  return start(Kind::kVacuum).bytes;
}

std::string settings_message(Kind kind, const StoreOptions& settings) {
  Encoder out = start(kind);
  StoreOptions filled = settings;
  settings_layout(out, filled);
  return std::move(out.bytes);
}

bool is_own_message(std::string_view bytes) {
  return bytes.starts_with("deltamatch message ");
}

Message read_message(std::string_view bytes) {
  if (!bytes.starts_with(kMessageMagic)) refuse_message();
  Message message;
  Decoder in(bytes.substr(kMessageMagic.size()));
  try {
    in.number(message.kind);
    if (message.kind == Kind::kBatch) read_parts(in, message);
    if (message.kind == Kind::kRoll) in.number(message.began_before);
    if (message.has_settings()) settings_layout(in, message.settings);
    if (message.kind == Kind::kOrder) from_wire(in.take(in.rest().size()), message.order);
  } catch (const StoreError&) {
    refuse_message();
  }
  if (message.kind > Kind::kOrder || !in.done()) refuse_message();
  return message;
}

}  // namespace deltamatch
