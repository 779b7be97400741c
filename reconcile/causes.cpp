#include "reconcile/causes.hpp"

#include <absl/hash/hash.h>

#include "engine/rows/option_symbol.hpp"
#include "reconcile/passes.hpp"

namespace deltamatch {
namespace {

using Cause = Break::Cause;

/// Among more look-alikes than this no evidence is exact, and none is sought.
constexpr std::size_t kMostAlike = 64;
/// How many steps from one break to its look-alike an explanation can rest on.
constexpr int kLongestChain = 4;

std::uint64_t figure_shelf(Decimal quantity, Decimal price) {
  return hash_text(quantity.to_string(), hash_text(price.to_string()));
}

std::uint64_t delivery_shelf(std::string_view symbol, const Fill& fill) {
  return absl::HashOf(fill.book->account, symbol, fill.side, fill.price.to_string());
}

std::uint64_t symbol_shelf(std::string_view symbol) {
  return hash_text(symbol, 1);
}

bool is_scaled(Decimal ours, Decimal theirs) {
  const auto [low, high] = std::minmax({abs(ours), abs(theirs)});
  return low > 0 && (ours < 0) == (theirs < 0) &&
         std::ranges::any_of(std::array{10, 100, 1000}, [&, least = low, most = high](int factor) {
           return try_scale(least, factor, 1) == most;
         });
}

/// The side with no fee has the other's in its price, to within the fee's tolerance and the rounding of that
/// price.
bool has_fee_in_price(const Fill& ours, const Fill& theirs, const Rules& rules) {
  if ((ours.fee == 0) == (theirs.fee == 0)) return false;
  const Fill& net = ours.fee == 0 ? ours : theirs;
  const Fill& gross = ours.fee == 0 ? theirs : ours;
  const Decimal size = ours.multiplier == 1 ? theirs.multiplier : ours.multiplier;
  const Quote gap{net.side == Side::kBuy ? net.price - gross.price : gross.price - net.price, size};
  if (!worth_is_in_range(net.quantity, gap)) return false;
  const Decimal miss = abs(cost(net.quantity, gap) - gross.fee);
  // Four places, or more, are rounded; fewer may be a mistake that happens to fit.
  const Decimal rounding = narrow<3>(net.price) || !worth_is_in_range(net.quantity, {1, size})
                               ? 0
                               : cost(net.quantity, {widen<5>(5), size});
  return miss <= rules.fee.around(gross.fee) + rounding && miss + miss < abs(gross.fee);
}

/// The one thing that would make them the same trade.
Cause cause_between(const Fill& ours, const Fill& theirs, const Rules& rules) {
  using enum Break::Field;
  const unsigned differs = differences(ours, theirs, rules);
  if (ours.book->symbol != theirs.book->symbol)
    return (differs & ~bit_of(kMultiplier)) == 0 ? Cause::kWrongSymbol : Cause::kNone;
  if (differs == bit_of(kAccount)) return Cause::kWrongAccount;
  if (differs == bit_of(kSide)) return Cause::kWrongSide;
  if ((differs & ~bit_of(kTime)) == bit_of(kTradeDate)) return Cause::kWrongDate;
  if (differs == bit_of(kFee)) return Cause::kFee;
  if (differs == bit_of(kPrice) && is_scaled(ours.price, theirs.price)) return Cause::kPriceScale;
  return (differs & ~bit_of(kFee)) == bit_of(kPrice) && has_fee_in_price(ours, theirs, rules)
             ? Cause::kFeeInPrice
             : Cause::kNone;
}

Trade fix_between(const Fill& ours, const Fill& theirs, Cause cause, const Rules& rules) {
  Trade fix = amendment_to(ours, theirs, rules);
  if (cause == Cause::kFeeInPrice) fix.fee = theirs.fee;
  return fix;
}

/// Their plain row that may end an option, or null.
const Fill* close_at_nothing(const Finding& finding) {
  const auto& theirs = finding.rows[1];
  const bool is_alone =
      finding.found.kind == Break::Kind::kOnlyTheirs && finding.found.action == Action::kNew;
  return is_alone && theirs && theirs->price == 0 &&
                 (theirs->multiplier != 1 || OptionSymbol::parse(theirs->book->symbol))
             ? &*theirs
             : nullptr;
}

/// The trade in the underlying that would deliver what a row closes.
struct Delivery {
  std::string symbol;
  Fill fill;

  [[nodiscard]] std::uint64_t shelf() const { return delivery_shelf(symbol, fill); }
};

std::optional<Delivery> delivered_by(const Finding& closed) {
  const Fill* close = close_at_nothing(closed);
  if (close == nullptr) return std::nullopt;
  const auto option = OptionSymbol::parse(close->book->symbol);
  const auto units = try_scale(close->quantity, close->multiplier, 1);
  if (!option || !units || !option->delivers_its_root()) return std::nullopt;
  Delivery delivery{std::string(option->root), *close};
  delivery.fill.quantity = *units;
  delivery.fill.price = option->strike;
  delivery.fill.side = option->is_call == (close->side == Side::kSell) ? Side::kBuy : Side::kSell;
  return delivery;
}

/// In any quantity.
bool may_deliver(const Finding& finding, const Finding& closed, const Rules& rules) {
  const auto wanted = delivered_by(closed);
  const auto& row = finding.rows[1];
  return wanted && row && finding.is_loose && row->book->symbol == wanted->symbol &&
         row->book->account == wanted->fill.book->account && row->side == wanted->fill.side &&
         row->price == wanted->fill.price && allows_dates(rules, row->date, wanted->fill.date);
}

bool is_before_expiry(const Fill& close) {
  const auto option = OptionSymbol::parse(close.book->symbol);
  // Older symbols name the Saturday after the last trading day.
  std::string next_day = to_string(date_from(close.date + 1)).substr(2);
  std::erase(next_day, '-');
  return option && next_day < option->terms.substr(0, next_day.size());
}

}  // namespace

std::uint64_t Causes::key_shelf(const Fill& fill) const {
  const BookKey key = compared_book(rules_, *fill.book);
  return absl::HashOf(key.account, key.symbol, key.currency, fill.side, spans_dates(rules_) ? 0 : fill.date);
}

void Causes::put(Seq name, Finding finding) {
  erase(name);
  Filed& filed = findings_[name] = {std::move(finding), {}};
  for (const auto& row : filed.finding.rows) {
    if (row && filed.finding.is_loose)
      filed.shelves.insert(filed.shelves.end(), {figure_shelf(row->quantity, row->price), key_shelf(*row)});
  }
  if (const auto& theirs = filed.finding.rows[1]; theirs && filed.finding.is_loose)
    filed.shelves.push_back(delivery_shelf(theirs->book->symbol, *theirs));
  if (close_at_nothing(filed.finding) != nullptr || filed.finding.their_event)
    filed.shelves.push_back(symbol_shelf(filed.finding.found.symbol));
  if (const auto delivery = delivered_by(filed.finding)) filed.shelves.push_back(delivery->shelf());
  for (const std::uint64_t shelf : filed.shelves) {
    shelves_[shelf].insert(name);
    if (shelves_[shelf].size() <= kMostAlike + 1) stirred_.insert(shelf);
  }
  changed_.insert(name);
}

void Causes::erase(Seq name) {
  const auto filed = findings_.extract(name);
  if (!filed) return;
  for (const std::uint64_t shelf : filed.mapped().shelves) {
    shelves_[shelf].erase(name);
    if (shelves_[shelf].size() <= kMostAlike) stirred_.insert(shelf);
    if (shelves_[shelf].empty()) shelves_.erase(shelf);
  }
  changed_.insert(name);
}

void Causes::touch(std::string_view symbol) {
  if (shelves_.contains(symbol_shelf(symbol))) stirred_.insert(symbol_shelf(symbol));
}

absl::btree_set<Seq> Causes::update(Held held) {
  absl::btree_set<std::uint64_t> seen = stirred_;
  for (int step = 0; step < kLongestChain; ++step) {
    for (const std::uint64_t shelf : std::exchange(stirred_, {})) {
      const auto names = shelves_.find(shelf);
      if (names == shelves_.end() || (step > 0 && names->second.size() > kMostAlike)) continue;
      for (const Seq name : names->second) {
        changed_.insert(name);
        for (const std::uint64_t next : findings_.at(name).shelves) {
          if (seen.insert(next).second) stirred_.insert(next);
        }
      }
    }
  }
  stirred_.clear();
  for (const Seq name : changed_) {
    if (Finding* finding = find(name)) {
      Explanation explanation = explain(*finding, held);
      give_cause(finding->found, explanation.cause, std::move(explanation.fixes));
    }
  }
  return std::exchange(changed_, {});
}

std::vector<const Finding*> Causes::on_shelf(std::uint64_t shelf) const {
  std::vector<const Finding*> findings;
  const auto names = shelves_.find(shelf);
  if (names == shelves_.end() || names->second.size() > kMostAlike) return findings;
  for (const Seq name : names->second) findings.push_back(&findings_.at(name).finding);
  return findings;
}

std::vector<Causes::Loose> Causes::others_on(std::uint64_t shelf, const Loose& row) const {
  std::vector<Loose> others;
  for (const Finding* finding : on_shelf(shelf)) {
    const auto& other = finding->rows[static_cast<std::size_t>(!row.fill->theirs)];
    if (other && finding->is_loose) others.push_back({finding, &*other});
  }
  return others;
}

std::vector<Causes::Loose> Causes::candidates(const Loose& row) const {
  std::vector<Loose> fitting;
  for (const std::uint64_t shelf :
       {figure_shelf(row.fill->quantity, row.fill->price), key_shelf(*row.fill)}) {
    for (const Loose& other : others_on(shelf, row)) {
      const Cause cause = row.fill->theirs ? cause_between(*other.fill, *row.fill, rules_)
                                           : cause_between(*row.fill, *other.fill, rules_);
      if (cause != Cause::kNone && std::ranges::count(fitting, other.fill, &Loose::fill) == 0)
        fitting.push_back(other);
    }
  }
  constexpr std::int64_t kDay = std::chrono::nanoseconds(std::chrono::days(1)).count();
  const auto is_surer = [&](const Loose& other) {
    return (other.fill->id == row.fill->id && row.fill->has_source_id()) ||
           other.fill->time % kDay == row.fill->time % kDay;
  };
  if (std::ranges::any_of(fitting, is_surer)) std::erase_if(fitting, std::not_fn(is_surer));
  return fitting;
}

Causes::Loose Causes::partner(const Loose& row) const {
  const std::vector<Loose> own = candidates(row);
  if (own.size() != 1) return {};
  const std::vector<Loose> back = candidates(own.front());
  const Finding& with_ours = *(row.fill->theirs ? own.front() : row).finding;
  return back.size() == 1 && back.front().fill == row.fill && !with_ours.has_paired_twin ? own.front()
                                                                                         : Loose();
}

/// Whether a row of the other side, which nothing else explains, could be this one with a mistake in it.
bool Causes::has_rival(const Loose& row) const {
  const Fill& own = *row.fill;
  if (shelves_.at(key_shelf(own)).size() > kMostAlike) return true;
  return !candidates(row).empty() ||
         std::ranges::any_of(others_on(key_shelf(own), row), [&](const Loose& other) {
           const Fill& rival = *other.fill;
           const bool is_alike = rival.quantity == own.quantity || rival.price == own.price ||
                                 (!own.order.empty() && rival.order == own.order);
           const bool is_explained =
               (rival.theirs ? other.finding->has_paired_order : other.finding->has_paired_twin) ||
               partner(other).fill != nullptr;
           return is_alike && !is_explained;
         });
}

std::optional<const Finding*> Causes::delivery_for(const Finding& closed) const {
  const auto wanted = delivered_by(closed);
  if (!wanted) return nullptr;
  if (shelves_.at(wanted->shelf()).size() > kMostAlike) return std::nullopt;
  const std::vector<const Finding*> alike = on_shelf(wanted->shelf());
  const auto is_delivery = [&](const Finding* other) { return may_deliver(*other, closed, rules_); };
  const auto found = std::ranges::find_if(alike, is_delivery);
  if (found == alike.end()) return nullptr;
  const auto claims_it = [&](const Finding* other) { return may_deliver(**found, *other, rules_); };
  if (std::ranges::count_if(alike, is_delivery) > 1 || std::ranges::count_if(alike, claims_it) > 1 ||
      (*found)->found.theirs.quantity != wanted->fill.quantity)
    return std::nullopt;
  return *found;
}

Causes::Explanation Causes::explain_ending(const Finding& finding, Held held) const {
  const Fill* close = close_at_nothing(finding);
  if (close == nullptr && !finding.their_event) return {};
  Trade event = close != nullptr ? trade_like(*close) : finding.their_event.value_or(Trade());
  const Decimal position =
      held(compared_book(rules_, {finding.found.account, finding.found.symbol, finding.found.currency}));
  const Side closing = event.action == Action::kAssign     ? Side::kBuy
                       : event.action == Action::kExercise ? Side::kSell
                       : close != nullptr                  ? close->side
                                                           : Side::kNone;
  if (position == 0 || abs(position) < event.quantity.value_or(0) ||
      closing == (position > 0 ? Side::kBuy : Side::kSell))
    return {};
  if (close != nullptr) {
    const auto delivered = delivery_for(finding);
    if (!delivered || (*delivered == nullptr && is_before_expiry(*close))) return {};
    const Finding* delivery = *delivered;
    event.action = delivery == nullptr         ? Action::kExpire
                   : close->side == Side::kBuy ? Action::kAssign
                                               : Action::kExercise;
    event.side = Side::kNone;
    event.price = event.multiplier = std::nullopt;
    event.order.clear();
    if (delivery != nullptr && delivery->found.theirs.fee)
      event.fee = event.fee.value_or(0) + delivery->found.theirs.fee.value_or(0);
    // A row with only a date would otherwise come before that day's trades.
    if (event.time == event.trade_date)
      event.time = event.time.value_or(Time()) + std::chrono::days(1) - std::chrono::seconds(1);
  }
  return {event.action == Action::kExpire ? Cause::kMissedExpiry : Cause::kMissedAssignment, {event}};
}

Causes::Explanation Causes::explain_row(const Loose& row, Held held) const {
  const Fill& own = *row.fill;
  if (const Loose other = partner(row); other.fill != nullptr) {
    const Fill& ours = own.theirs ? *other.fill : own;
    const Fill& theirs = own.theirs ? own : *other.fill;
    const Cause cause = cause_between(ours, theirs, rules_);
    return {cause, {fix_between(ours, theirs, cause, rules_)}};
  }
  for (const Finding* closed : on_shelf(delivery_shelf(own.book->symbol, own))) {
    if (own.theirs && may_deliver(*row.finding, *closed, rules_)) return explain_ending(*closed, held);
  }
  if (!(own.theirs ? row.finding->has_paired_order : row.finding->has_paired_twin) || has_rival(row))
    return {};
  return own.theirs ? Explanation{Cause::kMissingFill, {trade_like(own)}}
                    : Explanation{Cause::kDuplicate, {cancel_of(own, rules_)}};
}

Causes::Explanation Causes::explain(const Finding& finding, Held held) const {
  if (Explanation ending = explain_ending(finding, held); ending.cause != Cause::kNone) return ending;
  const auto& [ours, theirs] = finding.rows;
  if (ours && theirs && !finding.is_loose) {
    // Several fills of theirs have an average price, which differs a little whatever else does.
    const bool is_fee = finding.found.fields == std::vector{Break::Field::kFee};
    const Cause cause = is_fee ? Cause::kFee : cause_between(*ours, *theirs, rules_);
    Trade fix = fix_between(*ours, *theirs, cause, rules_);
    if (is_fee) fix.price.reset();
    return cause == Cause::kNone ? Explanation() : Explanation{cause, {fix}};
  }
  if (!finding.is_loose)
    return {finding.found.fields == std::vector{Break::Field::kFee} && finding.found.action == Action::kNew
                ? Cause::kFee
                : Cause::kNone};
  if (!ours || !theirs) return explain_row({&finding, ours ? &*ours : &theirs.value()}, held);
  // The last row of each side under a key were put together, and may each have a story of its own.
  const std::array<Loose, 2> rows{{{&finding, &*ours}, {&finding, &*theirs}}};
  Explanation first = explain_row(rows[0], held);
  Explanation second = explain_row(rows[1], held);
  if (partner(rows[0]).finding == &finding) return first;
  if (first.cause == Cause::kNone && second.cause == Cause::kMissingFill) return {};
  if (first.cause == Cause::kNone) return second;
  first.fixes.insert(first.fixes.end(), second.fixes.begin(), second.fixes.end());
  return first;
}

}  // namespace deltamatch
