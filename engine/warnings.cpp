#include "engine/warnings.hpp"

#include <absl/container/btree_map.h>

#include "engine/queries.hpp"
#include "engine/reading_warnings.hpp"
#include "engine/rows/option_symbol.hpp"

namespace deltamatch {
namespace {

using Result = EventResult::Kind;

/// In time order.
std::vector<Slot> standing_events(const Core& core) {
  const DailyTable& daily = core.daily();
  std::vector<Slot> events = core.delta().events();
  for (const auto& [seq, slot] : daily.recalled()) {
    const auto [state, cancelled] = core.ledger().lineages.standing(slot);
    if (is_event(daily[slot].action) && !cancelled) events.push_back(state);
  }
  std::erase_if(
      events, [&](Slot slot) { return daily[slot].time > core.playback.until().value_or(daily[slot].time); });
  std::ranges::sort(events, {}, [&](Slot slot) { return rank_of(slot, daily); });
  events.erase(std::unique(events.begin(), events.end()), events.end());
  return events;
}

std::vector<KeyId> books_reached(const Core& core, std::span<const Slot> events) {
  absl::btree_set<KeyId> scopes;
  for (const Slot event : events) scopes.insert(core.daily().keys.holding(core.daily()[event].key));
  absl::btree_set<KeyId> books;
  for (const KeyId scope : scopes) {
    core.daily().keys.for_each_in(scope, [&](KeyId key) {
      if (core.delta().book(key) != nullptr) books.insert(key);
    });
  }
  return {books.begin(), books.end()};
}

struct Said {
  Warning::Kind kind;
  std::string cause;
  std::string detail{};
};

std::optional<Said> what_to_say(const EventResult& result, Action action) {
  using enum Warning::Kind;
  switch (result.kind) {
    case Result::kDone:
    case Result::kRepeated:
    case Result::kNothingHeld:
      return std::nullopt;
    case Result::kOtherMultiplier:
      return Said{kNoEffect, "did nothing: the book that it sends lots to has another multiplier"};
    case Result::kTooLarge:
      return Said{kNoEffect, "did nothing: it would take a quantity, a price or an amount to 10^19"};
    case Result::kShortfall:
      return Said{kShortfall,
                  is_delivery(action)
                      ? "states more contracts than were held, and delivered the rest at the strike"
                      : "asks for more than was held, and acted on what was there",
                  result.asked.to_string() + " asked, " + result.held.to_string() + " held"};
    case Result::kSecondRatio:
      return Said{kAssumed,
                  "is the second on its date and has another ratio, so both applied: cancel one if they are "
                  "the same event"};
    case Result::kCashAtNoCost:
      return Said{kAssumed, "found no fraction to close, so all its amount is realised at no cost"};
  }
  return std::nullopt;
}

class Warnings {
 public:
  Warnings(const Core& core, const Filter& filter) : core_(core), daily_(core.daily()), filter_(filter) {}

  std::vector<Warning> find() {
    const std::vector<Slot> events = standing_events(core_);
    for (const KeyId key : books_reached(core_, events)) ask(key);
    for (const Slot event : events) {
      if (!acted_.contains(event) && is_in_memory(event)) {
        add(event, daily_.keys[daily_[event].key].account,
            {Warning::Kind::kNoEffect, "found no lots to act on: check its account, symbol and time"});
      }
      if (acted_.contains(event) || is_in_memory(event)) add_open_options(event);
    }
    std::vector<Warning> all;
    for (auto& [place, warning] : found_) all.push_back(std::move(warning));
    return all;
  }

 private:
  void ask(KeyId key) {
    const Book& book = *core_.delta().book(key);
    const OnEvent hear = [&](const EventResult& result) {
      const Row row = daily_[result.event];
      if (result.kind == Result::kNothingHeld || row.time > core_.playback.until().value_or(row.time)) return;
      acted_.insert(result.event);
      const std::string_view account = daily_.keys[key].account;
      if (const auto said = what_to_say(result, row.action)) add(result.event, account, *said);
      if (result.lacks_cost_share) {
        add(result.event, account,
            {Warning::Kind::kAssumed,
             "pays cash but gives no cost_share, so all the cost moved and all the cash is realised"});
      }
      if (row.action != Action::kSplit && !result.sent.empty())
        add_misfits(result.event, account, result.sent.front());
    };
    book.replay(daily_, {.on_event = &hear});
  }

  /// Admission keeps a book's trades alike, but cannot know what lots will come to it.
  void add_misfits(Slot event, std::string_view account, const Lot& sent) {
    const BookTerms& terms = core_.ledger().terms;
    if (terms.mixes_currencies(sent.book)) {
      add(event, account,
          {Warning::Kind::kAssumed,
           "sent lots to an account that now has the symbol both with and without a currency, and the two do "
           "not match: "
           "give the source that has none a --currency"});
    }
    if (terms[sent.book].trades > 0 && terms[sent.book].multiplier != sent.multiplier) {
      add(event, account,
          {Warning::Kind::kAssumed,
           "sent lots to a book whose trades have another multiplier, and each keeps its own: amend those "
           "that are wrong",
           sent.multiplier.to_string() + " against " + terms[sent.book].multiplier.to_string()});
    }
  }

  /// False if a book that it reaches starts from a saved state after it.
  [[nodiscard]] bool is_in_memory(Slot event) const {
    return std::ranges::none_of(books_reached(core_, {&event, 1}), [&](KeyId key) {
      return core_.delta().opened_at(key) >= daily_.place(event);
    });
  }

  void add_open_options(Slot event) {
    const Row row = daily_[event];
    if (row.action != Action::kSplit && row.action != Action::kConvert && row.action != Action::kSpinoff)
      return;
    const BookKey scope = daily_.keys[row.key];
    for (const KeyId key : option_books(scope.symbol)) {
      const BookKey option = daily_.keys[key];
      std::vector<Lot> lots;
      if (scope.account.empty() || scope.account == option.account)
        core_.delta().book(key)->append_lots(daily_, lots);
      if (std::ranges::none_of(
              lots, [&](const Lot& lot) { return !lot.closing && daily_.place(lot.slot) < row.place(); }))
        continue;
      add(event, option.account,
          {Warning::Kind::kOpenDerivative,
           "left options open on the old terms: convert them to the adjusted contract",
           std::string(option.symbol)});
    }
  }

  std::span<const KeyId> option_books(std::string_view underlying) {
    if (!options_) {
      options_.emplace();
      for (KeyId key = 0; key < daily_.keys.size(); ++key) {
        const Book* book = core_.delta().book(key);
        if (book == nullptr || book->unmatched_count() == 0) continue;
        if (const auto option = OptionSymbol::parse(daily_.keys[key].symbol))
          (*options_)[option->root].push_back(key);
      }
    }
    return (*options_)[underlying];
  }

  void add(Slot event, std::string_view account, const Said& said) {
    const Row row = daily_[event];
    const std::string_view symbol = daily_.keys[row.key].symbol;
    if ((!account.empty() && !selects(filter_.account, account)) || !selects(filter_.symbol, symbol)) return;
    const std::string cause = "the " + std::string(to_string(row.action)) + ' ' + said.cause;
    found_.emplace(std::tuple(row.place(), account, said.kind, said.cause + said.detail),
                   Warning{said.kind, std::string(row.id()), std::string(account), std::string(symbol),
                           daily_.sources[row.source], row.line,
                           said.detail.empty() ? cause : cause + " (" + said.detail + ')', cause});
  }

  const Core& core_;
  const DailyTable& daily_;
  const Filter& filter_;
  absl::flat_hash_set<Slot> acted_;
  /// By underlying.
  std::optional<absl::flat_hash_map<std::string_view, std::vector<KeyId>>> options_;
  absl::btree_map<std::tuple<Place, std::string_view, Warning::Kind, std::string>, Warning> found_;
};

}  // namespace

std::vector<Warning> warnings_of(const Core& core, const Filter& filter) {
  std::vector<Warning> all = reading_warnings(core, filter);
  std::ranges::move(Warnings(core, filter).find(), std::back_inserter(all));
  return all;
}

void recall_for_warnings(Core& core) {
  if (core.playback.recall() == nullptr) return;
  core.playback.recall_books(doubted_books(core));
  std::vector<KeyId> scopes;
  for (KeyId key = 0; key < core.daily().keys.size(); ++key) {
    if (core.ledger().terms.has_events(key)) scopes.push_back(key);
  }
  core.playback.recall_scopes(scopes);
  // Recalling an event may start the book that it sends lots to, which other events reach.
  for (std::size_t known = 0;;) {
    const std::vector<KeyId> books = books_reached(core, standing_events(core));
    if (std::exchange(known, books.size()) == books.size()) return;
    core.playback.recall_books(books);
  }
}

}  // namespace deltamatch
