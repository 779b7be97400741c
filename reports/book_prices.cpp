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

/// The first date in (`after`, `last`] for which a line had no figure.
std::optional<Date> blank_between(const Prices::Blanks& blanks, const std::string& name, Date after,
                                  Date last) {
  const auto dates = blanks.find(name);
  if (dates == blanks.end()) return std::nullopt;
  const auto next = dates->second.upper_bound(after);
  return next != dates->second.end() && *next <= last ? std::optional(*next) : std::nullopt;
}

double log_of(Decimal top, Decimal bottom) {
  return std::log(static_cast<double>(top.units()) / static_cast<double>(bottom.units()));
}

/// Whether a price is nearer, as a proportion, to what a split makes of the one before than to that one
/// itself.
bool shows_split(Decimal before, Decimal after, Ratio ratio) {
  const double moved = log_of(after, before);
  return std::abs(moved + log_of(ratio.new_shares, ratio.old_shares)) <= std::abs(moved);
}

auto series_of(const Prices::ByPair& all, const std::string& first) {
  return std::ranges::subrange(all.lower_bound({first, ""}), all.lower_bound({first + '\0', ""}));
}

}  // namespace

BookPrices::BookPrices(const ReportOptions& options, const BookKey& book, Findings& findings,
                       std::span<const TakenEvent> events)
    : options_(options),
      book_(book),
      currency_(currency_code(book.currency.empty() ? options.reading.options.currency : book.currency)),
      rated_currency_(currency_),
      findings_(findings),
      events_(events) {
  if (!options.prices.marks.empty()) find_marks();
  if (!converts()) return;
  find_crosses();
  if (!crosses_.empty() || whole_unit_of(currency_) == currency_) return;
  rated_currency_ = whole_unit_of(currency_);
  find_crosses();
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
  if (rated_currency_ == options_.base) return crosses_.push_back({nullptr, nullptr});
  for (const auto& [key, own] : series_of(rates, rated_currency_)) {
    const auto base = rates.find({options_.base, key.second});
    if (key.second == options_.base) crosses_.insert(crosses_.begin(), {nullptr, &own});
    if (base != rates.end()) crosses_.push_back({&base->second, &own});
  }
  if (const auto inverse = rates.find({options_.base, rated_currency_}); inverse != rates.end())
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

std::optional<Decimal> BookPrices::mark(Date date) {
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
  check_mark(*best, date);
  for (const TakenEvent& event : events_) check_against(event, *best, date);
  return best->value;
}

void BookPrices::check_mark(const Dated& mark, Date wanted) {
  const BookKey symbol{"", book_.symbol, ""};
  const std::optional<OptionSymbol> option = OptionSymbol::parse(book_.symbol);
  if (wanted - mark.date > kFreshFor) {
    findings_.doubt("old mark", symbol, [&] {
      return fmt::format("its mark for {} is that of {}, which is {} days old", to_string(wanted),
                         to_string(mark.date), (wanted - mark.date).count());
    });
  } else if (const auto blank = blank_between(options_.prices.blank_marks, without_padding(book_.symbol),
                                              mark.date, wanted)) {
    findings_.doubt("blank mark", symbol, [&] {
      return fmt::format("its line for {} has no price, so the mark of {} is used", to_string(*blank),
                         to_string(mark.date));
    });
  }
  if (mark.value == 0 && !option) {
    findings_.doubt("mark of zero", symbol, [&] {
      return fmt::format(
          "its mark of {} is 0, so it is valued at nothing. If there was no price, leave that line out",
          to_string(mark.date));
    });
  }
  if (!option) return;
  const std::string_view terms = option->terms;
  const std::string expiry =
      fmt::format("20{}-{}-{}", terms.substr(0, 2), terms.substr(2, 2), terms.substr(4, 2));
  if (to_string(wanted) <= expiry) return;
  findings_.doubt("open past expiry", book_, [&] {
    return fmt::format(
        "it expired on {}, and is still valued at its mark: book its expiry, exercise or assignment", expiry);
  });
}

void BookPrices::check_against(const TakenEvent& event, const Dated& mark, Date wanted) {
  const BookKey symbol{"", book_.symbol, ""};
  const Date date = date_from(event.date);
  if (date > mark.date && date <= wanted) {
    findings_.doubt("mark before a split", symbol, [&] {
      return fmt::format("its mark for {} is that of {}, which is older than its {} of {}", to_string(wanted),
                         to_string(mark.date), event.child == 0 ? "split" : "spin-off", to_string(date));
    });
  }
  if (event.child != 0 || date < mark.date) return;
  const std::optional<Dated> before = latest_mark(date - std::chrono::days(1));
  // Some brokers date a split on the evening before it takes effect, which is after that day's closing price.
  if (date == mark.date && !(before && shows_split(before->value, mark.value, event.ratio))) {
    findings_.doubt("mark on the day of a split", symbol, [&] {
      return fmt::format(
          "its mark of {} is taken to come after that day's split, {}", to_string(date),
          before ? fmt::format("but has not moved with it from the {} of {}: if it came before, date the "
                               "split a day later",
                               before->value.to_string(), to_string(before->date))
                 : "and no earlier mark confirms that: add the day before's");
    });
  }
  // A smaller split is lost in an ordinary month's move.
  constexpr double kLeastLog = 0.4;
  if (date <= wanted || !before ||
      std::abs(log_of(event.ratio.new_shares, event.ratio.old_shares)) < kLeastLog)
    return;
  const std::optional<Dated> after = first_mark_from(date);
  if (!after || shows_split(before->value, after->value, event.ratio)) return;
  findings_.doubt("marks adjusted for a split", symbol, [&] {
    return fmt::format(
        "its marks go from {} to {} over its split of {}, so the earlier ones may have been adjusted: give "
        "the prices that were quoted then",
        before->value.to_string(), after->value.to_string(), to_string(date));
  });
}

std::optional<Dated> BookPrices::first_mark_from(Date date) const {
  std::optional<Dated> first;
  for (const Prices::Series* series : marks_) {
    const auto found = series->lower_bound(date);
    if (found != series->end() && (!first || found->first < first->date))
      first = {found->first, found->second};
  }
  return first;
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
    best = Rate{base->value, rated_currency_ == currency_ ? own->value : scale(own->value, 100, 1)};
    as_of = std::min(base->date, own->date);
  }
  const auto pair = [&] {
    return fmt::format("{} to {}", printable(rated_currency_), printable(options_.base));
  };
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
  } else {
    for (const std::string& currency : {rated_currency_, options_.base}) {
      const auto blank = blank_between(options_.prices.blank_rates, currency, as_of, date);
      if (!blank) continue;
      findings_.doubt("blank rate", {"", currency, ""}, [&] {
        return fmt::format("its line for {} has no rate, so that of {} is used", to_string(*blank),
                           to_string(as_of));
      });
    }
  }
  return best;
}

}  // namespace deltamatch
