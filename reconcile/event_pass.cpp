#include "reconcile/event_pass.hpp"

#include <absl/container/flat_hash_set.h>

#include <set>

#include "reconcile/passes.hpp"

namespace deltamatch {
namespace {

using Field = Break::Field;

/// An event in one account. A plain row that ends the same lots has its side and quantity.
struct Part {
  const EventRow* event;
  std::string_view account, currency;
  Side side = Side::kNone;
  std::optional<Decimal> quantity;
  bool is_done = false;

  [[nodiscard]] const Trade& row() const { return event->row; }
  [[nodiscard]] std::int64_t date() const { return day_number(row().trade_date.value_or(Date())); }
};

/// Events and plain rows that are compared with each other, by side.
struct Meeting {
  std::array<std::vector<const Part*>, 2> parts;
  std::array<std::vector<const Fill*>, 2> fills;
  unsigned differs = 0;
};

std::optional<Decimal> total_quantity(std::span<const Part* const> parts) {
  Total sum;
  for (const Part* part : parts) {
    if (!part->quantity) return std::nullopt;
    sum += *part->quantity;
  }
  return parts.empty() ? std::nullopt : sum.to_decimal();
}

bool has_other_terms(const Trade& ours, const Trade& theirs, const Rules& rules) {
  if (ours.ratio && theirs.ratio &&
      try_scale(ours.ratio->new_shares, 1, ours.ratio->old_shares) !=
          try_scale(theirs.ratio->new_shares, 1, theirs.ratio->old_shares))
    return true;
  const auto common = [&](const std::string& name, const std::string& value) {
    const BookKey book = common_book(rules, {value, value, ""});
    return name == "to_account" ? book.account : book.symbol;
  };
  return std::ranges::any_of(ours.attributes, [&](const auto& term) {
    const auto their = theirs.attributes.find(term.first);
    return term.first != "premium_rule" && term.first != "right" && their != theirs.attributes.end() &&
           common(term.first, their->second) != common(term.first, term.second);
  });
}

class EventPass {
 public:
  EventPass(const Rules& rules, absl::FunctionRef<Fills(const std::string&, Decimal)> plain_rows)
      : rules_(rules), plain_rows_(plain_rows) {}

  /// Those of one symbol.
  void pair(std::span<const EventRow* const> events, const Counterparty* counterparty) {
    std::map<std::string_view, std::vector<Part>> by_account;
    for (const bool is_for_all : {false, true}) {
      for (const EventRow* event : events) {
        const bool names_none = event->theirs && rules_.has_account &&
                                (event->row.account.empty() || event->row.account == kDefaultAccount);
        if (names_none != is_for_all) continue;
        for (Part& part : is_for_all ? parts_in_all(*event, by_account) : parts_of(*event)) {
          if (counterparty == nullptr || event->theirs || counterparty->has(part.account))
            by_account[rules_.has_account ? part.account : ""].push_back(part);
        }
      }
    }
    for (auto& [account, parts] : by_account) {
      std::ranges::stable_sort(parts, {}, &Part::date);
      for (Part& part : parts) meet_events(part, parts);
      // An exercise may need an expiry of the other side, so it chooses first.
      for (const bool delivers : {true, false}) {
        for (Part& part : parts) {
          if (!part.is_done && part.event->delivery.has_value() == delivers) meet_legs(part, parts);
        }
      }
    }
  }

  EventOutcome outcome;

 private:
  static std::vector<Part> parts_of(const EventRow& event) {
    const Trade& row = event.row;
    std::vector<Part> parts;
    for (const EventRow::Reach& reach : event.reached) {
      const bool is_stated = !event.ends_lots() || (row.quantity && event.reached.size() == 1);
      parts.push_back(
          {&event, reach.account, reach.currency, reach.side, is_stated ? row.quantity : reach.quantity});
    }
    const Side side = row.action == Action::kAssign     ? Side::kBuy
                      : row.action == Action::kExercise ? Side::kSell
                                                        : Side::kNone;
    if (parts.empty() && (event.theirs || !row.account.empty()))
      parts.push_back({&event, row.account, row.currency, side, row.quantity});
    return parts;
  }

  /// Their event that names no account is in each where we have something like it.
  std::vector<Part> parts_in_all(const EventRow& event,
                                 const std::map<std::string_view, std::vector<Part>>& known) {
    std::vector<Part> parts = parts_of(event);
    std::set<std::string_view> accounts;
    for (const auto& [account, others] : known) {
      if (std::ranges::any_of(others, [&](const Part& other) {
            return !other.event->theirs && is_near(other.date(), parts.front());
          }))
        accounts.insert(account);
    }
    for (const auto& [symbol, price] : leg_prices(event)) {
      for (const Fill* fill : plain_rows_(symbol, price)) {
        if (!fill->theirs && symbol == event.row.symbol && is_near(fill->date, parts.front()))
          accounts.insert(fill->book->account);
      }
    }
    if (accounts.empty()) return parts;
    parts.resize(accounts.size(), parts.front());
    for (auto part = parts.begin(); const std::string_view account : accounts) part++->account = account;
    return parts;
  }

  [[nodiscard]] bool is_near(std::int64_t date, const Part& part) const {
    return allows_dates(rules_, date, part.date());
  }

  void meet_events(const Part& first, std::span<Part> parts) {
    std::array<std::vector<Part*>, 2> alike;
    for (Part& part : parts) {
      if (!part.is_done && part.row().action == first.row().action && is_near(part.date(), first))
        alike[static_cast<std::size_t>(part.event->theirs)].push_back(&part);
    }
    if (first.is_done || alike[0].empty() || alike[1].empty()) return;
    Meeting meeting;
    for (const std::size_t side : {0U, 1U}) {
      for (Part* part : alike[side]) part->is_done = true;
      meeting.parts[side].assign(alike[side].begin(), alike[side].end());
    }
    const Trade& ours = alike[0].front()->row();
    const Trade& theirs = alike[1].front()->row();
    const auto our_quantity = total_quantity(meeting.parts[0]);
    const auto their_quantity = total_quantity(meeting.parts[1]);
    if (ours.action != Action::kSplit && our_quantity && their_quantity &&
        !rules_.quantity.allows(*our_quantity, *their_quantity))
      meeting.differs |= bit_of(Field::kQuantity);
    if (!first.event->delivery && !rules_.price.allows(ours.price.value_or(0), theirs.price.value_or(0)))
      meeting.differs |= bit_of(Field::kPrice);
    if (alike[0].size() + alike[1].size() == 2 && has_other_terms(ours, theirs, rules_))
      meeting.differs |= bit_of(Field::kTerms);
    conclude(meeting);
  }

  void meet_legs(Part& part, std::span<Part> parts) {
    part.is_done = true;
    const auto other = static_cast<std::size_t>(!part.event->theirs);
    Meeting meeting;
    meeting.parts[1 - other] = {&part};
    if (!part.event->ends_lots()) return conclude(meeting);
    const auto& delivery = part.event->delivery;
    std::optional<Decimal> contracts = part.quantity;
    const auto expiry = std::ranges::find_if(parts, [&](const Part& one) {
      return delivery && !one.is_done && one.event->theirs != part.event->theirs &&
             one.row().action == Action::kExpire && one.row().price.value_or(0) == 0 &&
             is_near(one.date(), part) && (!one.quantity || !contracts || one.quantity == contracts);
    });
    bool is_closed = expiry != parts.end();
    if (is_closed) {
      expiry->is_done = true;
      meeting.parts[other] = {&*expiry};
      if (!contracts) contracts = expiry->quantity;
    } else {
      is_closed = claim(part, part.row().symbol, delivery ? 0 : part.row().price.value_or(0), part.side,
                        contracts, meeting.fills[other]);
    }
    bool is_delivered = !delivery;
    if (delivery) {
      auto units = contracts ? try_scale(*contracts, delivery->units_per_contract, 1) : std::nullopt;
      const Side side =
          delivery->is_call == (part.row().action == Action::kExercise) ? Side::kBuy : Side::kSell;
      is_delivered = claim(part, delivery->underlying, delivery->strike, side, units, meeting.fills[other]);
    }
    if (is_closed != is_delivered && delivery) meeting.differs = bit_of(Field::kQuantity);
    conclude(meeting);
  }

  /// Takes the other side's rows that come to `quantity`; or all, and then sets it, if it is not known.
  bool claim(const Part& part, const std::string& symbol, Decimal price, Side side,
             std::optional<Decimal>& quantity, std::vector<const Fill*>& taken) {
    std::vector<const Fill*> rows;
    for (const Fill* fill : plain_rows_(symbol, price)) {
      if (fill->theirs != part.event->theirs && !claimed_.contains(fill) && !fill->carried &&
          is_near(fill->date, part) && (side == Side::kNone || fill->side == side) &&
          (!rules_.has_account || fill->book->account == part.account))
        rows.push_back(fill);
    }
    std::ranges::sort(rows, {}, &Fill::place);
    if (const auto whole = std::ranges::find(rows, quantity, &Fill::quantity); whole != rows.end())
      rows = {*whole};
    Decimal sum;
    std::size_t count = 0;
    while (count < rows.size() && sum < quantity.value_or(kFigureLimit)) sum += rows[count++]->quantity;
    if (count == 0 || sum != quantity.value_or(sum)) return false;
    quantity = sum;
    for (const Fill* fill : std::span(rows).first(count)) {
      claimed_.insert(taken.emplace_back(fill));
      outcome.claimed.push_back(fill);
    }
    return true;
  }

  static Comparison::Leg leg_of(std::span<const Part* const> parts, std::span<const Fill* const> fills,
                                const std::string& symbol) {
    Comparison::Leg leg;
    leg.quantity = total_quantity(parts);
    const auto add = [&](Seq seq, std::string_view id, std::optional<Decimal> fee) {
      if (std::ranges::count(leg.rows, seq) > 0) return;
      leg.rows.push_back(seq);
      leg.ids.emplace_back(id);
      if (fee && abs(leg.fee.value_or(0)) < kFigureLimit) leg.fee = leg.fee.value_or(0) + *fee;
    };
    for (const Part* part : parts) {
      add(part->row().seq, part->row().id, part->row().fee);
      leg.price = part->row().price;
    }
    for (const Fill* fill : fills) {
      add(fill->seq, fill->id, fill->has_fee ? std::optional(fill->fee) : std::nullopt);
      if (fill->book->symbol != symbol) continue;
      leg.quantity = leg.quantity.value_or(0) + fill->quantity;
      leg.price = fill->price;
    }
    return leg;
  }

  void conclude(const Meeting& meeting) {
    const Part& lead = *meeting.parts[static_cast<std::size_t>(meeting.parts[0].empty())].front();
    const Trade& row = lead.row();
    Comparison compared{std::string(lead.account),
                        row.symbol,
                        std::string(lead.currency),
                        lead.side,
                        row.trade_date,
                        leg_of(meeting.parts[0], meeting.fills[0], row.symbol),
                        leg_of(meeting.parts[1], meeting.fills[1], row.symbol),
                        row.time.value_or(Time()),
                        row.seq};
    const auto& [our_fee, their_fee] = std::tie(compared.ours.fee, compared.theirs.fee);
    const unsigned differs =
        meeting.differs |
        (our_fee && their_fee && !rules_.fee.allows(*our_fee, *their_fee) ? bit_of(Field::kFee) : 0);
    const bool has_both = !compared.ours.rows.empty() && !compared.theirs.rows.empty();
    if (has_both && differs == 0) {
      Pair& pair = outcome.pairs.emplace_back();
      pair.pass =
          compared.ours.rows.size() + compared.theirs.rows.size() == 2 ? Pass::kOneToOne : Pass::kManyToOne;
      static_cast<Comparison&>(pair) = std::move(compared);
      return;
    }
    // An event of several accounts is one break, in the first that lacks it.
    if (!broken_.insert(lead.event).second) return;
    Finding& finding = outcome.findings.emplace_back();
    Break& found = finding.found;
    found.kind = has_both             ? Break::Kind::kMismatch
                 : lead.event->theirs ? Break::Kind::kOnlyTheirs
                                      : Break::Kind::kOnlyOurs;
    found.fields = fields_in(differs);
    found.action = row.action;
    static_cast<Comparison&>(found) = std::move(compared);
    note_remedy(meeting, finding);
  }

  void note_remedy(const Meeting& meeting, Finding& finding) const {
    // An event for all accounts is not one statement's to take back.
    if (std::ranges::any_of(meeting.parts[0], [](const Part* part) {
          return part->row().account.empty() && part->event->reached_several;
        }))
      return;
    std::vector<Trade>& rows = finding.to_agree;
    for (const Part* part : meeting.parts[0])
      rows.push_back(cancel_of(part->row().id, {part->row().account, part->row().symbol, ""},
                               date_from(part->date()), rules_));
    for (const Fill* fill : meeting.fills[0]) rows.push_back(cancel_of(*fill, rules_));
    for (const Fill* fill : meeting.fills[1]) rows.push_back(trade_like(*fill));
    for (const Part* part : meeting.parts[1]) {
      Trade& theirs = rows.emplace_back(part->row());
      theirs.seq = 0;
      theirs.account = part->account;
      // The row that it takes the place of may have its id.
      if (!finding.found.ours.rows.empty()) theirs.id += "-theirs";
      if (finding.found.kind == Break::Kind::kOnlyTheirs && part->event->ends_lots())
        finding.their_event = theirs;
    }
  }

  const Rules& rules_;
  absl::FunctionRef<Fills(const std::string&, Decimal)> plain_rows_;
  absl::flat_hash_set<const Fill*> claimed_;
  absl::flat_hash_set<const EventRow*> broken_;
};

}  // namespace

EventOutcome pair_events(std::vector<const EventRow*> events, const Rules& rules,
                         const Counterparty* counterparty,
                         absl::FunctionRef<Fills(const std::string& symbol, Decimal price)> plain_rows) {
  std::ranges::sort(events, {}, [](const EventRow* event) {
    return std::tie(event->row.symbol, event->row.time, event->theirs, event->row.seq);
  });
  EventPass pass(rules, plain_rows);
  for (auto begin = events.begin(), end = begin; begin != events.end(); begin = end) {
    end = std::find_if(begin, events.end(),
                       [&](const EventRow* event) { return event->row.symbol != (*begin)->row.symbol; });
    pass.pair({begin, end}, counterparty);
  }
  return std::move(pass.outcome);
}

}  // namespace deltamatch
