#include "feeds/fix/memory.hpp"

#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "feeds/fix/tags.hpp"
#include "values/text.hpp"

namespace deltamatch {

std::string FixMemory::doubt_about(const FixInstrument& instrument, std::string_view symbol) {
  const std::size_t hash = absl::HashOf(symbol, instrument.id, instrument.day, instrument.description);
  const std::lock_guard lock(mutex_);
  if (!instruments_seen_.insert(hash).second) return {};
  std::string doubt;
  const auto tell = [&](const std::string& text) {
    if (doubt.empty() && doubts_.insert(text).second) doubt = text;
  };
  const auto expect_one_instrument = [&](int tag, std::string_view source, std::string_view value) {
    if (value.empty()) return;
    const std::string& first =
        firsts_.try_emplace(fmt::format("{}|{}|{}", tag, source, symbol), value).first->second;
    if (first == value) return;
    tell(fmt::format(
        "{} is one book, but its tag {} is both {} and {}: if they are two instruments, add the tag "
        "to symbol_tags under [fix] in a --profile",
        in_quotes(symbol), tag, in_quotes(first), in_quotes(value)));
  };
  const auto expect_one_book = [&](const std::string& own_key, const std::string& other_key) {
    firsts_.try_emplace(own_key, symbol);
    const auto other = firsts_.find(other_key);
    if (other == firsts_.end() || other->second == symbol) return;
    const auto [lesser, greater] = std::minmax({std::string_view(other->second), symbol});
    tell(fmt::format(
        "{} and {} are two books, but may be one instrument: if so, make one an alias of the other "
        "in --instruments",
        in_quotes(lesser), in_quotes(greater)));
  };
  expect_one_instrument(fix::kSecurityId, instrument.id_source, instrument.id);
  expect_one_instrument(fix::kMaturityDay, "",
                        instrument.day.substr(instrument.day.starts_with('0') ? 1 : 0));
  if (const std::string_view code = instrument.contract_code();
      !code.empty() && (instrument.strike.empty() || code.size() > 6)) {
    expect_one_instrument(fix::kSecurityDesc, "", code);
    expect_one_book(fmt::format("code|{}", code), fmt::format("code|{}", code));
  }
  if (!instrument.id.empty() && fix::is_one_of(instrument.id_source, "124"))
    expect_one_book(fmt::format("id|{}", instrument.id), fmt::format("id|{}", instrument.id));
  if (const std::string maturity = instrument.maturity(); maturity.size() == 6 || maturity.size() == 8) {
    const auto key = [&](bool has_day) {
      return fmt::format(
          "{}|{}|{}|{}|{}", has_day, instrument.ticker,
          (instrument.month.empty() ? std::string_view(maturity) : instrument.month).substr(0, 6),
          instrument.right(), instrument.strike);
    };
    expect_one_book(key(maturity.size() == 8), key(maturity.size() == 6));
  }
  return doubt;
}

FixMemory::Spread& FixMemory::spread_of(const std::string& order) {
  // A session may last for months, and a spread's reports come together.
  constexpr std::size_t kMostOrders = 100'000;
  if (!spreads_.contains(order)) orders_by_age_.push_back(order);
  if (orders_by_age_.size() > kMostOrders) {
    spreads_.erase(orders_by_age_.front());
    orders_by_age_.pop_front();
  }
  return spreads_[order];
}

bool FixMemory::take_legs(const std::string& order, const std::vector<Leg>& legs) {
  const std::lock_guard lock(mutex_);
  Spread& spread = spread_of(order);
  if (!spread.has_leg_reports) spread.legs.insert(spread.legs.end(), legs.begin(), legs.end());
  return !spread.has_leg_reports;
}

std::vector<FixMemory::Leg> FixMemory::note_leg_report(const std::string& order) {
  const std::lock_guard lock(mutex_);
  Spread& spread = spread_of(order);
  has_leg_reports_ = spread.has_leg_reports = true;
  return std::exchange(spread.legs, {});
}

bool FixMemory::has_leg_reports(const std::string& order) {
  const std::lock_guard lock(mutex_);
  return spread_of(order).has_leg_reports;
}

bool FixMemory::has_any_leg_reports() {
  const std::lock_guard lock(mutex_);
  return has_leg_reports_;
}

std::vector<FixMemory::Leg> FixMemory::legs_of(const std::string& order, const std::string& start) {
  const std::lock_guard lock(mutex_);
  std::vector<Leg> legs = spread_of(order).legs;
  std::erase_if(legs, [&](const Leg& leg) { return !leg.id.starts_with(start); });
  return legs;
}

}  // namespace deltamatch
