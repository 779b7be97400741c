#include "engine/rows/remarks.hpp"

#include <algorithm>
#include <charconv>

#include "engine/rows/row.hpp"

namespace deltamatch {
namespace {

constexpr char kRemarkEnd = '\x1f';

/// Each remark is stored as its letter, its value and `kRemarkEnd`, so a letter keeps its meaning for good.
template <class Own, class Visit>
void for_each_remark(Own& remarks, Visit visit) {
  visit('w', remarks.assumption);
  visit('a', remarks.amount.size);
  visit('b', remarks.amount.price_slack);
  visit('c', remarks.amount.quantity_slack);
  visit('d', remarks.amount.slack);
  visit('e', remarks.amount.includes_fee);
  visit('f', remarks.amount.excludes_fee);
  visit('I', remarks.earlier.id);
  visit('U', remarks.earlier.account);
  visit('D', remarks.earlier.lacked_id);
  visit('S', remarks.earlier.symbol);
  visit('O', remarks.earlier.other_side);
  visit('T', remarks.earlier.time);
  visit('Q', remarks.earlier.quantity);
  visit('P', remarks.earlier.price);
  visit('F', remarks.earlier.fee);
  visit('N', remarks.earlier.lacked_currency);
  visit('C', remarks.earlier.currency);
  visit('K', remarks.earlier.keeps_spelling);
  visit('A', remarks.earlier.lacked_this_part);
  visit('k', remarks.is_of_broker);
  visit('i', remarks.currency_implied);
  visit('m', remarks.among_currencies);
  visit('o', remarks.may_open_lot);
  visit('r', remarks.is_reported_lot);
  visit('u', remarks.is_future);
}

std::string remark_text(std::string_view value) {
  std::string text(value);
  std::ranges::replace(text, kRemarkEnd, ' ');
  return text;
}
std::string remark_text(const std::optional<Decimal>& value) {
  return value.value_or(0).to_string();
}
std::string remark_text(const std::optional<Time>& value) {
  return std::to_string(value.value_or(Time()).time_since_epoch().count());
}
std::string remark_text(bool /*value*/) {
  return {};
}

void take_remark(std::string_view text, std::string_view& value) {
  value = text;
}
void take_remark(std::string_view text, std::optional<Decimal>& value) {
  value = Decimal::parse(text);
  if (value && abs(*value) >= kFigureLimit) value.reset();
}
void take_remark(std::string_view text, std::optional<Time>& value) {
  std::int64_t nanos = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), nanos).ec == std::errc())
    value = time_from(nanos);
}
void take_remark(std::string_view /*text*/, bool& value) {
  value = true;
}

}  // namespace

TradeView EarlierReading::of(TradeView row) const {
  if (!id.empty()) row.id = id;
  if (!account.empty()) row.account = account;
  if (!symbol.empty()) row.symbol = symbol;
  if (time) row.time = time;
  if (quantity) row.quantity = quantity;
  if (price) row.price = price;
  if (fee) row.fee = fee;
  if (lacked_currency || !currency.empty()) row.currency = currency;
  if (other_side) row.side = row.side == Side::kBuy ? Side::kSell : Side::kBuy;
  return row;
}

Remarks Remarks::unpack(std::string_view text) {
  Remarks remarks;
  for (std::size_t end = 0; (end = text.find(kRemarkEnd)) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    for_each_remark(remarks, [&](char letter, auto& value) {
      if (text.front() == letter) take_remark(text.substr(1, end - 1), value);
    });
  }
  return remarks;
}

std::string Remarks::pack() const {
  std::string text;
  for_each_remark(*this, [&](char letter, const auto& value) {
    if (is_given(value)) text += letter + remark_text(value) + kRemarkEnd;
  });
  return text;
}

}  // namespace deltamatch
