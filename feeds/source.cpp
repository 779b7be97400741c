#include "feeds/source.hpp"

#include "feeds/block.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using std::chrono::minutes;
using std::chrono::nanoseconds;
using std::chrono::seconds;

constexpr absl::CivilSecond kEpoch(1970, 1, 1);

template <class Choice>
void choose(const std::string& given, std::pair<const char*, Choice> first,
            std::pair<const char*, Choice> second, Choice& choice) {
  if (given.empty()) return;
  if (given != first.first && given != second.first) {
    throw InputError(in_quotes(given) + " is neither " + first.first + " nor " + second.first);
  }
  choice = given == first.first ? first.second : second.second;
}

std::string_view unaliased(const absl::flat_hash_map<std::string, std::string>& aliases,
                           std::string_view name) {
  const auto found = aliases.find(absl::string_view(name.data(), name.size()));
  return found == aliases.end() ? name : found->second;
}

}  // namespace

absl::TimeZone zone_named(const std::string& name) {
  absl::TimeZone zone;
  // The library would also take a path, and a request may give the name.
  const bool is_name = !name.starts_with('/') && name.find_first_of(".:") == std::string::npos;
  if (!name.empty() && (!is_name || !absl::LoadTimeZone(name, &zone)))
    throw InputError("unknown time zone " + in_quotes(name) + ": use a name such as America/New_York");
  return zone;
}

Reading::Reading(ReadOptions given)
    : options(std::move(given)), profile(options.profile.empty() ? nullptr : load_profile(options.profile)) {
  const Source checks_options(profile_for_header({}), options);
  if (!options.instruments.empty())
    instruments = std::make_shared<const Instruments>(options.instruments, options.decimal);
  adapt_profiles(*this);
}

Reading Reading::with(const ReadOptions& given) const {
  Reading laid_over = *this;
  const Reading checked(given);
  if (checked.profile) laid_over.profile = checked.profile;
  if (checked.instruments) laid_over.instruments = checked.instruments;
  laid_over.options = overlay(given, options);
  if (checked.profile || !given.columns.empty()) adapt_profiles(laid_over);
  return laid_over;
}

std::optional<Time> read_moment(std::string_view name, std::string_view text, const ReadOptions& options) {
  if (text.empty()) return std::nullopt;
  const Source source(profile_for_header({}), options);
  try {
    Stamp stamp = read_stamp(text,
                             source.date_order == DateOrder::kUnknown
                                 ? order_shown_by(text).value_or(DateOrder::kUnknown)
                                 : source.date_order,
                             name);
    if (!stamp.date) throw RowError(name, text, "needs a date, as 2026-03-02T14:05:00Z");
    const bool whole_day = !stamp.clock;
    if (whole_day) *stamp.date += std::chrono::days(1);
    return SourceClock(source, source.zone).to_time(stamp, text, name) - nanoseconds(whole_day ? 1 : 0);
  } catch (const RowError& error) {
    throw InputError(std::string(name) + ' ' + in_quotes(text) + ": " + error.what());
  }
}

std::optional<Date> read_date(std::string_view name, std::string_view text, const ReadOptions& options) {
  const std::optional<Time> end = read_moment(name, text, {.date_order = options.date_order});
  if (!end) return std::nullopt;
  const Date date = std::chrono::floor<std::chrono::days>(*end);
  if (*end != date + std::chrono::days(1) - nanoseconds(1))
    throw InputError(std::string(name) + ' ' + in_quotes(text) + ": must be a date, as 2026-03-02");
  return date;
}

Source::Source(const Profile& chosen, const ReadOptions& given, std::shared_ptr<const Instruments> known)
    : profile(chosen),
      options(overlay(given, profile.defaults)),
      instruments(std::move(known)),
      zone(zone_named(options.timezone)),
      given_zone(zone_named(given.timezone)),
      given_currency(trim(given.currency)),
      signed_quantity(profile.signed_quantity || profile.opening_lots),
      has_aliases_(!profile.account_aliases.empty() || !profile.symbol_aliases.empty() || instruments) {
  options.account = std::string(trim(options.account));
  options.currency = std::string(trim(options.currency));
  // A broker may mask the start of an account's number with stars.
  if (const std::size_t shown = options.account.find_first_not_of('*');
      options.account.ends_with('*') ||
      (shown != std::string::npos && options.account.find_first_of("*?", shown) != std::string::npos)) {
    throw InputError(
        "the account " + in_quotes(options.account) +
        " is for rows that name none, so it cannot be a pattern: `show --account` filters by one");
  }
  bool realizes = false;
  choose<bool>(options.premium, {"carry", false}, {"realize", true}, realizes);
  choose<DateOrder>(options.date_order, {"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst},
                    date_order);
  choose<DecimalMark>(options.decimal, {"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma},
                      decimal_mark);
}

std::string_view Source::account_for(std::string_view spelling) const {
  return unaliased(profile.account_aliases, spelling);
}

std::string_view Source::symbol_for(std::string_view spelling) const {
  spelling = unaliased(profile.symbol_aliases, spelling);
  return instruments ? instruments->symbol_for(spelling) : spelling;
}

void Source::rename(TradeView& trade) const {
  trade.account = account_for(trade.account);
  trade.symbol = symbol_for(trade.symbol);
  if (!instruments || (trade.action != Action::kNew && !trade.whole_row && !is_delivery(trade.action)))
    return;
  const Instruments::Terms terms = instruments->terms_of(trade.symbol);
  if (!trade.multiplier) trade.multiplier = terms.multiplier;
  trade.derivative = trade.derivative || terms.needs_multiplier;
}

void SourceClock::remember(std::string_view text, Time time) {
  before_seconds_.clear();
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || text.size() < colon + 6 || text[colon + 3] != ':' ||
      text[colon + 4] > '5')
    return;
  const std::size_t end = std::min(text.find_first_not_of("0123456789.", colon + 4), text.size());
  if (text.substr(end).starts_with(',')) return;
  before_seconds_ = text.substr(0, colon + 4);
  constexpr std::size_t kMostMinutes = 4096;
  if (after_seconds_ != text.substr(end) || minutes_.size() == kMostMinutes) forget_minutes();
  after_seconds_ = text.substr(end);
  minute_ =
      std::chrono::floor<seconds>(time) - seconds((text[colon + 4] - '0') * 10 + (text[colon + 5] - '0'));
  minutes_.try_emplace(before_seconds_, minute_, date_of(minute_));
}

bool SourceClock::recall_minute(std::string_view before_seconds) {
  const auto known = minutes_.find(absl::string_view(before_seconds.data(), before_seconds.size()));
  if (known == minutes_.end()) return false;
  std::ranges::copy(before_seconds, before_seconds_.begin());
  std::tie(minute_, date_) = known->second;
  dated_minute_ = std::chrono::floor<minutes>(minute_);
  return true;
}

Time SourceClock::to_time(const Stamp& stamp, std::string_view text, std::string_view column) {
  const Time local = stamp.date.value_or(Date()) + stamp.clock.value_or(nanoseconds());
  if (stamp.offset) return local - *stamp.offset;
  const auto whole = std::chrono::floor<seconds>(local);
  const absl::TimeZone::TimeInfo found = zone_.At(kEpoch + whole.time_since_epoch().count());
  if (stamp.clock && found.kind != absl::TimeZone::TimeInfo::UNIQUE) {
    const bool skipped = found.kind == absl::TimeZone::TimeInfo::SKIPPED;
    throw RowError(column, text,
                   (skipped ? "did not happen in " : "happened twice in ") + zone_.name() +
                       ", when the clocks changed: add its offset, or check --timezone");
  }
  return Time(seconds(absl::ToUnixSeconds(found.pre))) + (local - whole);
}

void SourceClock::date_minute(Time time) {
  dated_minute_ = std::chrono::floor<minutes>(time);
  const std::int64_t since = std::chrono::floor<seconds>(dated_minute_).time_since_epoch().count();
  const std::chrono::sys_seconds local(seconds(since + source_.zone.At(absl::FromUnixSeconds(since)).offset));
  date_ = std::chrono::floor<std::chrono::days>(local);
  const auto& start = source_.profile.session_start;
  if (!start) return;
  if (local - date_ >= *start && *start != minutes(0)) date_ += std::chrono::days(1);
  while (std::chrono::weekday(date_).iso_encoding() > 5) date_ += std::chrono::days(1);
}

}  // namespace deltamatch
