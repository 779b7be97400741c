#include "deltamatch/fix_reader.hpp"

#include "api/internals.hpp"
#include "feeds/fix/decoder.hpp"

namespace deltamatch {

struct FixReader::State {
  std::string name;
  Reading reading;
  Settings settings;
  Source source{reading.profile ? *reading.profile : profile_for_header({}), reading.options};
  Batch::Occurrences occurrences{};
  FixMemory memory{};
};

FixReader::FixReader(std::string name, const Reading& reading, const Settings& settings)
    : state_(new State{std::move(name), reading, settings}) {}
FixReader::~FixReader() = default;

void FixReader::read(std::span<const Message> messages, Rows& rows) {
  Block& block = block_of(rows);
  block.text.truncate(0);
  for (const auto& [number, text] : messages) block.text.append(text);
  block.reset(state_->name);
  FixDecoder decoder(state_->source, state_->settings, state_->memory, block);
  FixMessage message;
  std::string_view rest = block.text.view();
  for (const auto& [number, text] : messages) {
    const Record record{static_cast<std::uint32_t>(number), rest.substr(0, text.size())};
    rest.remove_prefix(text.size());
    if (find_fix_message(record.text, 0) == 0) {
      message.read(record.text);
      decoder.decode(message, record);
    } else {
      block.reject(record, {"", "", "does not start as a FIX message does"});
    }
  }
  block.batch.derive_ids(state_->occurrences);
}

}  // namespace deltamatch
