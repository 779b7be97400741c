#include "engine/rows/event.hpp"

#include "engine/rows/option_symbol.hpp"

namespace deltamatch {
namespace {

using Meant = std::variant<Event, Fault>;

/// Checks one event's row, and keeps the first fault.
class EventReader {
 public:
  EventReader(const TradeView& row, const EventColumns& columns) : row_(row), columns_(columns) {}

  Meant read() {
    const Event event = by_action();
    const bool takes_fee = std::holds_alternative<Expiry>(event) || std::holds_alternative<Exercise>(event);
    require(row_.lot.empty() || row_.action == Action::kTransfer, "lot",
            "can be named only by a trade or a transfer");
    require(row_.fee.value_or(0) == 0 || (takes_fee && !row_.account.empty()), "fee",
            "can be booked only on a trade, or on an expiry, exercise or assignment that names its account");
    return fault_ ? Meant(std::move(*fault_)) : event;
  }

 private:
  Event by_action() {
    switch (row_.action) {
      case Action::kSplit:
        return split();
      case Action::kExpire:
        return Expiry{quantity(), row_.price.value_or(0), row_.fee.value_or(0)};
      case Action::kTransfer:
        return transfer();
      case Action::kConvert:
        return conversion();
      case Action::kSpinoff:
        return spinoff();
      case Action::kExercise:
        return exercise(Side::kBuy);
      case Action::kAssign:
        return exercise(Side::kSell);
      case Action::kCashInLieu:
        return cash_in_lieu();
      case Action::kNew:
      case Action::kAmend:
      case Action::kCancel:
        break;
    }
    require(false, "action", "is not an event");
    return {};
  }

  void require(bool holds, const char* column, std::string_view reason, std::string_view value = {}) {
    if (!holds && !fault_) fault_ = Fault{column, std::string(value), std::string(reason)};
  }
  void require_account(bool is_needed = true) {
    require(!is_needed || !row_.account.empty(), "account",
            "is required: this " + std::string(to_string(row_.action)) + " cannot be for all accounts");
  }
  void require_no_ratio() { require(!row_.ratio, "ratio", "belongs on a split, a convert or a spinoff"); }
  void require_above_zero(const std::optional<Decimal>& figure, const char* column) {
    require(figure.value_or(1) > 0, column, "must be above zero", figure.value_or(0).to_string());
  }
  [[nodiscard]] Decimal quantity() const { return row_.quantity.value_or(0); }

  Split split() {
    // With a ratio, a quantity is only a broker's remark.
    if (row_.ratio) return {row_.ratio, 0, 0, row_.from_format_1};
    require(columns_.to_quantity.has_value(), "ratio",
            "is required on a split, as new:old, or else to_quantity");
    require_account();
    const Decimal added = columns_.to_quantity.value_or(0);
    require(added >= 0 && added != quantity(), "to_quantity",
            "must not be negative, nor equal to the quantity", added.to_string());
    return {std::nullopt, quantity(), added, false};
  }

  Transfer transfer() {
    require_account();
    require_no_ratio();
    require(columns_.to_account != row_.account, "to_account", "is the account that the lots are in",
            columns_.to_account);
    require(columns_.to_symbol.empty() || columns_.to_symbol == row_.symbol, "to_symbol",
            "belongs on a convert: book one after this row", columns_.to_symbol);
    return {columns_.to_account, row_.lot, quantity()};
  }

  NewUnits new_units() {
    require(!columns_.to_symbol.empty(), "to_symbol", "is required");
    require(columns_.to_symbol != row_.symbol, "to_symbol", "is the symbol itself: for that, book a split",
            columns_.to_symbol);
    require(columns_.to_account.empty() || columns_.to_account == row_.account, "to_account",
            "belongs on a transfer: book one after this row", columns_.to_account);
    require(!row_.ratio || !columns_.to_quantity, "to_quantity", "cannot be given with a ratio");
    require_above_zero(columns_.to_quantity, "to_quantity");
    require_account(columns_.to_quantity.has_value());
    const Decimal share = columns_.cost_share.value_or(1);
    require(share >= 0 && share <= 1, "cost_share", "must be from 0 to 1", share.to_string());
    return {columns_.to_symbol, row_.ratio.value_or(Ratio{1, 1}), columns_.to_quantity.value_or(0)};
  }

  Conversion conversion() {
    Conversion event{new_units(), quantity(), row_.price.value_or(0), columns_.cost_share};
    require_account(event.quantity != 0);
    if (NewUnits& stated = event.units; event.quantity != 0 && stated.to_quantity != 0)
      stated.ratio = {std::exchange(stated.to_quantity, 0), event.quantity};
    return event;
  }

  Spinoff spinoff() {
    const Spinoff event{new_units(), columns_.cost_share.value_or(0)};
    require(columns_.cost_share.has_value(), "cost_share",
            "is required on a spinoff: the part of the cost that goes to the new symbol, as the issuer "
            "states it");
    require(row_.ratio || columns_.to_quantity, "ratio",
            "is required on a spinoff, as new:old, or else to_quantity");
    return event;
  }

  Exercise exercise(Side held) {
    require_account();
    require_no_ratio();
    const auto option = OptionSymbol::parse(row_.symbol);
    const std::string_view underlying = columns_.underlying.empty() && option && option->delivers_its_root()
                                            ? option->root
                                            : columns_.underlying;
    require(!underlying.empty() || !option, "symbol",
            "is an index option or has an adjusted root, so what it delivers is not known: name its "
            "underlying in "
            "--instruments, or book a cash settlement as an expire with a price",
            row_.symbol);
    require(option || (!underlying.empty() && !columns_.right.empty() && columns_.strike), "symbol",
            "is not an OCC option symbol: give its underlying, right and strike in --instruments",
            row_.symbol);
    require(underlying != row_.symbol, "underlying", "is the option itself", underlying);
    const bool is_call =
        same_ignoring_case(columns_.right, "call") || same_ignoring_case(columns_.right, "c");
    require(columns_.right.empty() || is_call || same_ignoring_case(columns_.right, "put") ||
                same_ignoring_case(columns_.right, "p"),
            "right", "is neither call nor put", columns_.right);
    require(columns_.premium_rule.empty() || columns_.premium_rule == "realize" ||
                columns_.premium_rule == "carry",
            "premium_rule", "is neither carry nor realize", columns_.premium_rule);
    require_above_zero(columns_.to_multiplier, "to_multiplier");
    return {underlying,
            held,
            columns_.right.empty() && option ? option->is_call : is_call,
            columns_.premium_rule == "realize",
            quantity(),
            columns_.strike.value_or(option ? option->strike : 0),
            row_.fee.value_or(0),
            row_.multiplier.value_or(option ? OptionSymbol::kUsualMultiplier : 1),
            columns_.to_multiplier.value_or(1)};
  }

  CashInLieu cash_in_lieu() {
    require_account();
    require_no_ratio();
    require(columns_.amount.has_value(), "amount", "is required: the cash paid in lieu");
    return {quantity(), abs(columns_.amount.value_or(0))};
  }

  const TradeView& row_;
  const EventColumns& columns_;
  std::optional<Fault> fault_;
};

}  // namespace

std::variant<EventColumns, Fault> event_columns(const TradeView& row, const NameTable& names) {
  EventColumns columns;
  std::optional<Fault> fault;
  for_each_attribute(row.attributes, [&](AttributeColumn number, std::string_view value) {
    const auto* column =
        std::ranges::find(kEventColumns, std::string_view(names[number]), &EventColumn::name);
    if (column == kEventColumns.end() || !column->is_of(row.action)) return;
    if (column->text != nullptr) return void(columns.*column->text = value);
    const auto figure = columns.*column->figure = Decimal::parse(value);
    if (!figure || abs(*figure) >= kFigureLimit)
      fault = {names[number], std::string(value), figure ? "must be below 10^15" : "is not a number"};
  });
  if (fault) return std::move(*fault);
  return columns;
}

std::variant<Event, Fault> read_event(const TradeView& row, const NameTable& names) {
  if (row.action == Action::kSplit && row.ratio) return EventReader(row, {}).read();
  auto columns = event_columns(row, names);
  if (auto* fault = std::get_if<Fault>(&columns)) return std::move(*fault);
  return EventReader(row, std::get<EventColumns>(columns)).read();
}

std::optional<BookKey> destination(const Event& event, const BookKey& from) {
  using Key = std::optional<BookKey>;
  const auto as = [&](std::string_view symbol) { return Key({from.account, symbol, from.currency}); };
  return std::visit(Overloaded{[](const Split&) { return Key(); }, [](const Expiry&) { return Key(); },
                               [&](const Transfer& transfer) {
                                 return transfer.to_account.empty()
                                            ? Key()
                                            : Key({transfer.to_account, from.symbol, from.currency});
                               },
                               [&](const Conversion& conversion) { return as(conversion.units.to_symbol); },
                               [&](const Spinoff& spinoff) { return as(spinoff.units.to_symbol); },
                               [&](const Exercise& exercise) { return as(exercise.underlying); },
                               [](const CashInLieu&) { return Key(); }},
                    event);
}

bool acts_in_currency(const Event& event, std::string_view given, std::string_view books) {
  return std::holds_alternative<Split>(event) || given.empty() || books.empty() || given == books;
}

}  // namespace deltamatch
