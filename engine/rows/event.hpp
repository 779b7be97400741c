#pragma once

#include <optional>
#include <variant>

#include "engine/rows/row.hpp"
#include "engine/rows/validation.hpp"

/// A row that acts on lots, as what it means. These borrow the row's text, and a `quantity` of 0 is all that
/// is held.
namespace deltamatch {

struct Split {
  /// Without one, the position loses `removed` and gains `added`.
  std::optional<Ratio> ratio;
  Decimal removed, added;
  bool always_applies;
};

struct Expiry {
  Decimal quantity, price, fee;
};

struct Transfer {
  /// Empty if the lots leave the books.
  std::string_view to_account;
  std::string_view lot;
  Decimal quantity;
};

/// How many new units the old ones give.
struct NewUnits {
  std::string_view to_symbol;
  Ratio ratio;
  /// If not 0, all the lots give this many in place of `ratio`.
  Decimal to_quantity;
};

struct Conversion {
  NewUnits units;
  Decimal quantity;
  /// For each old unit.
  Decimal cash;
  std::optional<Decimal> cost_share;
};

struct Spinoff {
  NewUnits units;
  Decimal cost_share;
};

/// Of long options, or an assignment of short ones.
struct Exercise {
  std::string_view underlying;
  Side held;
  bool is_call;
  bool realizes_premium;
  Decimal quantity, strike, fee;
  /// The option's and the underlying's, for a book that has no lot to show its own.
  Decimal multiplier, to_multiplier;
};

struct CashInLieu {
  Decimal quantity, amount;
};

/// It is visited without a default, so an action that is added here does not compile until it is handled.
using Event = std::variant<Split, Expiry, Transfer, Conversion, Spinoff, Exercise, CashInLieu>;

template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

/// Of the row's attributes, which `names` numbers. The fault is of a figure that is none.
std::variant<EventColumns, Fault> event_columns(const TradeView& row, const NameTable& names);

/// What a valid row whose action is an event means, or why it means nothing.
std::variant<Event, Fault> read_event(const TradeView& row, const NameTable& names);

/// Where the lots of the book, or the scope, `from` go; nothing if they go to no other.
std::optional<BookKey> destination(const Event& event, const BookKey& from);

/// An event that gives a currency has its figures in it, and so leaves books in another alone.
bool acts_in_currency(const Event& event, std::string_view given, std::string_view books);

}  // namespace deltamatch
