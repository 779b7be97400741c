#include "engine/daily/columns.hpp"

namespace deltamatch {

[[gnu::noinline]] void Columns::note_origin(bool is_in_step, Origin origin) {
  if (!is_in_step || origins_.size() == 0) last_ = origins_.push_back(origin);
  const auto index = static_cast<std::uint32_t>(origins_.size() - 1);
  if (size_ % kRowsPerBlock == 0) {
    first_origins_.push_back(index);
    legs_.resize(size_ + kRowsPerBlock);
    keys_.resize(size_ + kRowsPerBlock);
  }
  set_origin_in_block(index - first_origins_.back());
}

void Columns::set_origin_in_block(std::size_t origin) {
  origin_bits_ = bits_with([&](Marks& marks) { marks.origin = static_cast<std::uint8_t>(origin); });
}

[[gnu::noinline]] std::int32_t Columns::keep_long(const Row& row) {
  long_figures_.push_back({row.quantity, row.price, row.fee});
  return static_cast<std::int32_t>(long_figures_.size() - 1);
}

void Columns::truncate(std::size_t size) {
  for (std::size_t slot = size; slot < size_; ++slot) {
    if (legs_[slot].marks.has_long_figures) long_figures_.resize(long_figures_.size() - 1);
  }
  size_ = size;
  first_origins_.resize((size + kRowsPerBlock - 1) / kRowsPerBlock);
  const std::size_t origin = size == 0 ? 0 : legs_[size - 1].marks.origin;
  set_origin_in_block(origin);
  origins_.resize(size == 0 ? 0 : first_origins_.back() + origin + 1);
  last_ = size == 0 ? Origin{} : origins_[origins_.size() - 1];
}

void Columns::map_ahead(ColdMemory& cold) {
  legs_.map_ahead(cold);
  keys_.map_ahead(cold);
  long_figures_.map_ahead(cold);
}

}  // namespace deltamatch
