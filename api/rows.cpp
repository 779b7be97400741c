#include "api/internals.hpp"
#include "feeds/trade_file.hpp"

namespace deltamatch {

Block& block_of(Rows& rows) {
  return *rows.block_;
}

Rows::Rows() : block_(std::make_unique<Block>()) {}
Rows::Rows(Rows&& other) noexcept = default;
Rows& Rows::operator=(Rows&& other) noexcept = default;
Rows::~Rows() = default;

std::size_t Rows::size() const {
  return block_->batch.rows().size();
}

std::vector<Trade> Rows::trades() const {
  Batch& batch = block_->batch;
  std::vector<Trade> trades;
  trades.reserve(size());
  for (std::size_t row = 0; row < size(); ++row) {
    trades.push_back(to_trade(0, unpack(batch.rows()[row], batch.key_of(row)), batch.columns()));
    trades.back().derivative = batch.entries()[row].derivative;
  }
  return trades;
}

Rows::Outline Rows::outline(std::size_t row) const {
  const Row& own = block_->batch.rows()[row];
  return {block_->batch.key_of(row).account, own.has_time ? std::optional(time_from(own.time)) : std::nullopt,
          is_edit(own.action), own.line};
}

const std::string& Rows::source() const {
  return block_->batch.source();
}
std::string Rows::text_on(std::uint64_t line) const {
  return block_->text_on(line);
}
std::vector<Reject>& Rows::rejects() {
  return block_->rejects;
}
const std::map<std::string, std::uint64_t, std::less<>>& Rows::skipped() const {
  return block_->skipped;
}
std::vector<Warning>& Rows::warnings() {
  return block_->warnings;
}
std::uint64_t Rows::foreign_fees() const {
  return block_->foreign_fees;
}
std::size_t Rows::text_size() const {
  return block_->text.size();
}
bool Rows::is_cut_short() const {
  return !block_->unfinished.empty();
}

void Rows::clear(std::string_view source) {
  block_->text.truncate(0);
  block_->reset(source);
}

void Rows::reject(std::uint32_t line, std::string_view text, std::string_view reason) {
  block_->reject({line, text}, {"", "", legible(reason)});
}

RowReader::RowReader(std::string name, ByteSource& bytes, const Reading& reading, const Settings& settings,
                     Extent extent)
    : file_(std::make_unique<TradeFile>(std::move(name), bytes, reading, settings, extent)) {}
RowReader::~RowReader() = default;

bool RowReader::read(Rows& rows, std::uint64_t stop) {
  if (!file_->next(block_of(rows), stop)) return false;
  parse(rows);
  finish(rows);
  return true;
}

bool RowReader::next(Rows& rows) {
  return file_->next(block_of(rows));
}
void RowReader::parse(Rows& rows) const {
  file_->parse(block_of(rows));
}
void RowReader::finish(Rows& rows) {
  file_->finish(block_of(rows));
}

std::vector<Rows> RowReader::take_read_ahead(Rows& first) {
  std::vector<Rows> all;
  if (!block_of(first).is_ready) return all;
  all.push_back(std::exchange(first, Rows()));
  for (Block& held : file_->take_held()) block_of(all.emplace_back()) = std::move(held);
  return all;
}

std::uint64_t RowReader::offset() const {
  return file_->offset();
}
std::size_t RowReader::preamble_size() const {
  return file_->preamble_size();
}
std::uint32_t RowReader::title_lines() const {
  return file_->title_lines();
}
std::vector<std::string> RowReader::notes() const {
  return file_->notes();
}
bool RowReader::is_held_up() const {
  return file_->is_held_up();
}
void RowReader::take_lines_held() {
  file_->take_lines_held();
}
void RowReader::stop_growing() {
  file_->stop_growing();
}

}  // namespace deltamatch
