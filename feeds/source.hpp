#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include <optional>
#include <string>

#include "engine/rows/trade_view.hpp"
#include "feeds/instruments.hpp"
#include "feeds/number_text.hpp"
#include "feeds/profile.hpp"
#include "feeds/time_text.hpp"

namespace deltamatch {

/// All that is decided once for a file: its profile, the options laid over that, and the conventions that
/// its first rows showed.
struct Source {
  /// Throws an `InputError` for an option that is not valid. `chosen` must outlive it.
  Source(const Profile& chosen, const ReadOptions& given, std::shared_ptr<const Instruments> known = {});
  Source(const Profile& chosen, const Reading& reading)
      : Source(chosen, reading.options, reading.instruments) {
    counts_kinds = reading.counts_kinds;
  }

  /// Applies the aliases and the instruments, and the default account and currency.
  void complete(TradeView& trade) const {
    if (has_aliases_) rename(trade);
    const bool is_whole = trade.action == Action::kNew || trade.whole_row;
    if (is_whole && trade.currency.empty()) trade.currency = options.currency;
    if (trade.account.empty() && (is_whole || (!has_accounts && !is_edit(trade.action)))) {
      trade.account = options.account;
    }
  }

  [[nodiscard]] bool has_aliases() const { return has_aliases_; }
  [[nodiscard]] std::string_view account_for(std::string_view spelling) const;
  [[nodiscard]] std::string_view symbol_for(std::string_view spelling) const;

  const Profile& profile;
  ReadOptions options;
  /// Null if none were given.
  std::shared_ptr<const Instruments> instruments;
  absl::TimeZone zone;
  /// What they would be without the profile's defaults.
  absl::TimeZone given_zone;
  std::string given_currency;
  DateOrder date_order = DateOrder::kUnknown;
  DecimalMark decimal_mark = DecimalMark::kLikelyPoint;
  bool signed_quantity;
  /// Where a file has no way to name an account, its events are for the default one alone.
  bool has_accounts = true;
  std::optional<Date> undated;
  /// For the multipliers that are configured; it may be null.
  const Settings* settings = nullptr;
  /// Whether its cells have more than one currency sign, beside which `$` is USD.
  bool has_several_currencies = false;
  bool counts_kinds = false;

 private:
  void rename(TradeView& trade) const;

  bool has_aliases_;
};

/// Turns a source's clock readings into UTC and trade dates. Rows come in bursts, so it remembers the last
/// minute that it worked out; and the others too, for a file that is sorted by something else. For one
/// thread.
class SourceClock {
 public:
  /// Times with no zone of their own are taken to be in `zone`.
  SourceClock(const Source& source, absl::TimeZone zone) : source_(source), zone_(zone) {}

  /// True, with `time` set, if `text` is in the same minute and form as one that was remembered.
  template <class Load = LoadExactly>
  bool read_like_last(std::string_view text, std::optional<Time>& time);

  /// `stamp` has a date, and was read from `text`.
  Time to_time(const Stamp& stamp, std::string_view text, std::string_view column);

  /// Notes that `text` alone gave `time`.
  void remember(std::string_view text, Time time);
  /// For when the same text may mean another time.
  void forget_minutes() { minutes_.clear(); }

  Date date_of(Time time) {
    if (time < dated_minute_ || time >= dated_minute_ + std::chrono::minutes(1)) date_minute(time);
    return date_;
  }
  /// Sets the trade date from the time, if the row has a time and no date.
  void imply_date(TradeView& trade) {
    if (!trade.time || trade.trade_date) return;
    trade.trade_date = date_of(*trade.time);
    trade.date_implied = true;
  }

 private:
  void date_minute(Time time);
  /// Makes it the last minute, if it is known.
  bool recall_minute(std::string_view before_seconds);

  const Source& source_;
  absl::TimeZone zone_;
  /// What stood before the seconds, and after them.
  std::string before_seconds_, after_seconds_;
  Time minute_;
  Time dated_minute_ = Time::min();
  Date date_;
  /// By what stood before the seconds, with its trade date. All had the same after them.
  absl::flat_hash_map<std::string, std::pair<Time, Date>> minutes_;
};

template <class Load>
bool SourceClock::read_like_last(std::string_view text, std::optional<Time>& time) {
  const std::size_t start = before_seconds_.size();
  if (start == 0 || text.size() < start + 2 + after_seconds_.size()) return false;
  if (!same_bytes(text.data(), before_seconds_) && !recall_minute(text.substr(0, start))) [[unlikely]]
    return false;
  const std::size_t end = text.size() - after_seconds_.size();
  if (!same_bytes(text.data() + end, after_seconds_)) return false;
  if (text[start] < '0' || text[start] > '5' || !is_digit(text[start + 1])) return false;
  std::int64_t nanos = 0;
  if (end > start + 2) {
    const std::string_view fraction(text.data() + start + 3, end - start - 3);
    if (text[start + 2] != '.' || fraction.size() - 1 >= 9) return false;
    const std::size_t places = std::min<std::size_t>(fraction.size(), 8);
    nanos = eight_digits(Load::loosely({fraction.data(), places}), places) * kPowersOfTen[9 - places];
    if (nanos < 0 || !is_digit(fraction.back())) return false;
    if (fraction.size() == 9) nanos += fraction.back() - '0';
  }
  time = minute_ + std::chrono::seconds((text[start] - '0') * 10 + (text[start + 1] - '0')) +
         std::chrono::nanoseconds(nanos);
  return true;
}

/// Throws an `InputError`. Empty text is UTC.
absl::TimeZone zone_named(const std::string& name);

}  // namespace deltamatch
