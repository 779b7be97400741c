#include "deltamatch/reports.hpp"

#include <fmt/format.h>

#include "api/internals.hpp"
#include "engine/queries.hpp"
#include "feeds/instruments.hpp"
#include "store/period.hpp"
#include "tables/report_tables.hpp"
#include "values/currency_code.hpp"

namespace deltamatch {
namespace {

using MakeTable = Table (*)(const std::shared_ptr<const ReportScope>&, Findings&);

Table make_pnl(const std::shared_ptr<const ReportScope>& scope, Findings& findings) {
  return pnl_table(scope->options.by, pnl_rows(*scope, executor_with(scope->options.threads), findings));
}

Table make_gains(const std::shared_ptr<const ReportScope>& scope, Findings& findings) {
  return gains_table(scope, executor_with(scope->options.threads), findings);
}

/// From the first trade to the last trade or mark.
void fill_period(ReportScope& scope) {
  const ReportOptions& options = scope.options;
  Date first = Date::max();
  Date last = Date::min();
  for (const KeyId key : options.from&& options.to ? std::span<const KeyId>() : scope.books) {
    for (const Slot slot : scope.core.delta().book(key)->rows()) {
      first = std::min(first, date_from(scope.core.daily()[slot].date));
      last = std::max(last, date_from(scope.core.daily()[slot].date));
    }
  }
  for (const auto& [key, series] : options.prices.marks) {
    if (!series.empty()) last = std::max(last, series.rbegin()->first);
  }
  if (const std::int64_t sealed = scope.core.playback.sealed_horizon().date; sealed != Horizon().date)
    last = std::max(last, date_from(sealed));
  scope.to = options.to.value_or(std::max(last, options.from.value_or(last == Date::min() ? Date() : last)));
  scope.from = options.from.value_or(std::min(first, scope.to));
}

/// What a mark is checked against, from all books, whichever are reported.
void survey_symbols(ReportScope& scope) {
  absl::flat_hash_map<std::string_view, std::string_view> currencies;
  const BookKeys& keys = scope.core.daily().keys;
  for (KeyId key = 0; !scope.options.prices.marks.empty() && key < keys.size(); ++key) {
    const Book* const book = scope.core.delta().book(key);
    if (book == nullptr) continue;
    const auto [account, symbol, currency] = keys[key];
    if (!currency.empty() && currencies.emplace(symbol, currency).first->second != currency)
      scope.in_several_currencies.insert(symbol);
    const BookTerms& terms = scope.core.ledger().terms;
    if (book->matched == nullptr ||
        !(terms.has_events(keys.holding(key)) || terms.has_events(keys.all_accounts(key))))
      continue;
    for (const TakenEvent& event : book->matched->matcher().events.taken) {
      std::vector<TakenEvent>& known = scope.events[symbol];
      if (std::ranges::none_of(known, [&](const TakenEvent& one) {
            return one.date == event.date && one.child == event.child;
          }))
        known.push_back(event);
    }
  }
}

/// `loaded` is whatever keeps `core` alive.
Report report_on(const Core& core, const std::shared_ptr<void>& loaded, ReportOptions options,
                 MakeTable make) {
  options.base = currency_code(options.base);
  std::vector<std::string> by;
  for (const std::string& name : options.by) {
    if (name != "currency" && std::ranges::count(by, name) == 0) by.push_back(name);
  }
  options.by = options.by.empty() ? std::vector<std::string>{"account"} : by;
  const auto is_future = [instruments = options.reading.instruments](std::string_view symbol) {
    const std::string kind = instruments ? instruments->terms_of(symbol).kind : "";
    return kind.empty() ? std::nullopt : std::optional(kind == "future");
  };
  std::vector<KeyId> books = books_in_order(core, options.filter);
  const std::shared_ptr<ReportScope> scope(
      new ReportScope{core, std::move(options), {}, {}, std::move(books), is_future},
      [loaded](const ReportScope* own) { delete own; });
  fill_period(*scope);
  survey_symbols(*scope);
  if (scope->from > scope->to)
    throw InputError(fmt::format("the period starts on {}, after its end on {}", to_string(scope->from),
                                 to_string(scope->to)));
  Findings findings;
  if (const Filter& filter = scope->options.filter;
      scope->books.empty() && !(filter.account + filter.symbol).empty())
    findings.doubt("no book", {}, [] { return "no book has that account and symbol. Capitals count"; });
  try {
    Report report{make(scope, findings), scope->from, scope->to, {}, {}};
    for (auto& [subject, message] : findings.missing) report.missing.push_back(std::move(message));
    for (auto& [subject, warning] : findings.warnings) report.warnings.push_back(std::move(warning));
    return report;
  } catch (const std::overflow_error&) {
    throw InputError(
        "a figure of the report reaches 10^20: check the marks and rates, or ask for fewer books");
  }
}

/// A pool's cost in another currency depends on when each part of it was paid.
void recall_pools(Core& core, const ReportOptions& options) {
  std::vector<KeyId> pooled = books_in_order(core, options.filter);
  std::erase_if(pooled, [&](KeyId key) {
    const BookKey book = core.daily().keys[key];
    return book.currency == options.base || core.settings().method_for(book.account) != Method::kAverage;
  });
  if (!pooled.empty()) core.playback.recall_books(pooled);
}

Report report_on(const Snapshot& snapshot, ReportOptions options, MakeTable make) {
  Reader& reader = reader_of(snapshot);
  if (reader.until()) throw InputError("a report cannot be cut at a trade time: give its last date");
  const Manifest& manifest = reader.stored.manifest;
  const bool is_vacuumed = manifest.floor.date != Horizon().date;
  const Date first_kept = is_vacuumed ? date_from(manifest.floor.date + 1) : Date::min();
  if (options.from.value_or(options.to.value_or(first_kept)) < first_kept)
    throw Forgotten(
        "the trades before " + to_string(first_kept) + " are past retention: start the period then",
        manifest.oldest_version);
  const bool starts_late = is_vacuumed && !options.from;
  if (starts_late) options.from = first_kept;

  const std::shared_ptr<Loaded> loaded = load_period(reader.stored, reader.version,
                                                     {options.from ? day_number(*options.from) : INT64_MIN,
                                                      options.to ? day_number(*options.to) : INT64_MAX},
                                                     executor_with(options.threads));
  if (!options.base.empty()) recall_pools(loaded->core(), options);
  Report report = report_on(loaded->core(), loaded, std::move(options), make);
  if (starts_late) {
    report.warnings.push_back({.kind = Warning::Kind::kAssumed,
                               .message = "the period starts on " + to_string(first_kept) +
                                          ", as earlier trades are past retention",
                               .cause = "past retention"});
  }
  return report;
}

}  // namespace

Report pnl_report(const Engine& engine, ReportOptions options) {
  return report_on(core_of(engine), nullptr, std::move(options), make_pnl);
}
Report pnl_report(const Snapshot& snapshot, ReportOptions options) {
  return report_on(snapshot, std::move(options), make_pnl);
}
Report gains_report(const Engine& engine, ReportOptions options) {
  return report_on(core_of(engine), nullptr, std::move(options), make_gains);
}
Report gains_report(const Snapshot& snapshot, ReportOptions options) {
  return report_on(snapshot, std::move(options), make_gains);
}

}  // namespace deltamatch
