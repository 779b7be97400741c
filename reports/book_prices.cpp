#include "reports/book_prices.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/rows/option_symbol.hpp"
#include "values/currency_code.hpp"

namespace deltamatch {
namespace {

constexpr std::chrono::days kFreshFor(7);

std::optional<Dated> latest_by(const Prices::Series* series, Date date) {
  if (series == nullptr) return Dated{date, 1};
  auto found = series->upper_bound(date);
  if (found == series->begin()) return std::nullopt;
  --found;
  return Dated{found->first, found->second};
}

/// Whether a price is nearer, as a proportion, to what a split makes of the one before than to that one
/// itself.
bool shows_split(Decimal before, Decimal after, Ratio ratio) {
  const auto proportion = [](Decimal top, Decimal bottom) {
    return std::log(static_cast<double>(top.units()) / static_cast<double>(bottom.units()));
  };
  const double moved = proportion(after, before);
  return std::abs(moved + proportion(ratio.new_shares, ratio.old_shares)) <= std::abs(moved);
}

auto series_of(const Prices::ByPair& all, const std::string& first) {
  return std::ranges::subrange(all.lower_bound({first, ""}), all.lower_bound({first + '\0', ""}));
}

}  // namespace

BookPrices::BookPrices(const ReportOptions& options, const BookKey& book, Findings& findings)
    : options_(options),
      book_(book),
      currency_(currency_code(book.currency.empty() ? options.reading.options.currency : book.currency)),
      findings_(findings) {
  if (!options.prices.marks.empty()) find_marks();
  if (converts()) find_crosses();
}

void BookPrices::find_marks() {
  std::vector<const Prices::Series*> others;
  for (const auto& [key, series] : series_of(options_.prices.marks, without_padding(book_.symbol))) {
    const bool fits = key.second.empty() || key.second == currency_;
    if (key.second.empty()) bare_marks_ = &series;
    (fits ? marks_ : others).push_back(&series);
    if (!fits) marked_in_ += (marked_in_.empty() ? "" : " and ") + printable(key.second);
  }
  if (currency_.empty() && others.size() == 1) marks_.push_back(others.front());
  if (!marks_.empty()) marked_in_.clear();
}

void BookPrices::find_crosses() {
  const Prices::ByPair& rates = options_.prices.rates;
  for (const auto& [key, own] : series_of(rates, currency_)) {
    const auto base = rates.find({options_.base, key.second});
    if (key.second == options_.base) crosses_.insert(crosses_.begin(), {nullptr, &own});
    if (base != rates.end()) crosses_.push_back({&base->second, &own});
  }
  if (const auto inverse = rates.find({options_.base, currency_}); inverse != rates.end())
    crosses_.push_back({&inverse->second, nullptr});
}

std::optional<Dated> BookPrices::latest_mark(Date date, const Prices::Series** from) const {
  std::optional<Dated> best;
  for (const Prices::Series* series : marks_) {
    const auto found = latest_by(series, date);
    if (!found || (best && found->date < best->date)) continue;
    best = found;
    if (from != nullptr) *from = series;
  }
  return best;
}

std::optional<Decimal> BookPrices::mark(Date date, const EventMemory& events) {
  const Prices::Series* from = nullptr;
  const std::optional<Dated> best = latest_mark(date, &from);
  if (best) is_bare_ = from == bare_marks_;
  if (!best) {
    findings_.lack(fmt::format("mark {} {}", book_.symbol, currency_), [&] {
      return fmt::format("no mark for {}{} on or before {}{}", in_quotes(book_.symbol),
                         currency_.empty() ? "" : " in " + printable(currency_), to_string(date),
                         marked_in_.empty() ? "" : ": its marks are in " + marked_in_);
    });
    return std::nullopt;
  }
  const BookKey symbol{"", book_.symbol, ""};
  if (date - best->date > kFreshFor) {
    findings_.doubt("old mark", symbol, [&] {
      return fmt::format("its mark for {} is that of {}, which is {} days old", to_string(date),
                         to_string(best->date), (date - best->date).count());
    });
  }
  if (best->value == 0 && !OptionSymbol::parse(book_.symbol)) {
    findings_.doubt("mark of zero", symbol, [&] {
      return fmt::format(
          "its mark of {} is 0, so it is valued at nothing. If there was no price, leave that line out",
          to_string(best->date));
    });
  }
  check_against_events(*best, date, events);
  return best->value;
}

void BookPrices::check_against_events(const Dated& mark, Date wanted, const EventMemory& events) {
  const BookKey symbol{"", book_.symbol, ""};
  for (const TakenEvent& event : events.taken) {
    const Date date = date_from(event.date);
    if (date > mark.date) {
      findings_.doubt("mark before a split", symbol, [&] {
        return fmt::format("its mark for {} is that of {}, which is older than its {} of {}",
                           to_string(wanted), to_string(mark.date), event.child == 0 ? "split" : "spin-off",
                           to_string(date));
      });
    }
    // Some brokers date a split on the evening before it takes effect, which is after that day's closing
    // price.
    if (date != mark.date || event.child != 0) continue;
    const std::optional<Dated> before = latest_mark(date - std::chrono::days(1));
    if (before && shows_split(before->value, mark.value, event.ratio)) continue;
    findings_.doubt("mark on the day of a split", symbol, [&] {
      return fmt::format(
          "its mark of {} is taken to come after that day's split, {}", to_string(date),
          before ? fmt::format("but has not moved with it from the {} of {}: if it came before, date the "
                               "split a day later",
                               before->value.to_string(), to_string(before->date))
                 : "and no earlier mark confirms that: add the day before's");
    });
  }
}

std::optional<Rate> BookPrices::rate(Date date) {
  if (!converts()) return Rate();
  const auto [known, is_new] = rates_.try_emplace(day_number(date));
  if (is_new) known->second = look_up_rate(date);
  return known->second;
}

std::optional<Rate> BookPrices::look_up_rate(Date date) {
  std::optional<Rate> best;
  Date as_of = Date::min();
  for (const Cross& cross : crosses_) {
    const auto base = latest_by(cross.base, date);
    const auto own = latest_by(cross.own, date);
    if (!base || !own || std::min(base->date, own->date) <= as_of) continue;
    best = Rate{base->value, own->value};
    as_of = std::min(base->date, own->date);
  }
  const auto pair = [&] { return fmt::format("{} to {}", printable(currency_), printable(options_.base)); };
  if (currency_.empty()) {
    findings_.lack("currency " + std::string(book_.symbol), [&] {
      return in_quotes(book_.symbol) + " has no currency to convert from: name it with --currency";
    });
  } else if (!best) {
    findings_.lack("rate " + currency_,
                   [&] { return fmt::format("no rate from {} on or before {}", pair(), to_string(date)); });
  } else if (date - as_of > kFreshFor) {
    findings_.doubt("old rate", {"", currency_, ""}, [&] {
      return fmt::format("the rate from {} for {} is that of {}, which is {} days old", pair(),
                         to_string(date), to_string(as_of), (date - as_of).count());
    });
  }
  return best;
}

}  // namespace deltamatch
