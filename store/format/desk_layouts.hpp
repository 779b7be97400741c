#pragma once

#include "reconcile/acts.hpp"
#include "values/codec.hpp"

/// How the parts of a reconciliation are written, in a store and in a stream.
namespace deltamatch {

template <class Codec, class Texts>
void texts_layout(Codec& codec, Texts& texts) {
  codec.list(texts, [&](auto& text) { codec.text(text); });
}

template <class Codec, class Value, class Code>
void optional_layout(Codec& codec, std::optional<Value>& value, Code code) {
  bool is_given = value.has_value();
  codec.number(is_given);
  if (is_given) code(value ? *value : value.emplace());
}

template <class Codec>
void rules_layout(Codec& codec, Rules& rules) {
  for (auto* tolerance : {&rules.quantity, &rules.price, &rules.fee, &rules.average}) {
    codec.decimal(tolerance->absolute);
    codec.decimal(tolerance->relative);
  }
  codec.decimal(rules.cash);
  codec.count(rules.days);
  codec.count(rules.time);
  codec.count(rules.first_date);
  for (auto* flag : {&rules.by_id, &rules.has_account, &rules.has_currency}) codec.number(*flag);
  for (auto* aliases : {&rules.accounts, &rules.symbols})
    codec.map(*aliases, [&](auto& name) { codec.text(name); });
}

template <class Codec>
void counterparties_layout(Codec& codec, std::vector<Counterparty>& counterparties) {
  codec.list(counterparties, [&](Counterparty& one) {
    codec.text(one.name);
    texts_layout(codec, one.accounts);
    rules_layout(codec, one.rules);
  });
}

template <class Codec>
void positions_layout(Codec& codec, HeldPositions& positions) {
  std::vector<std::pair<HeldPositions::key_type, HeldPosition>> books(positions.begin(), positions.end());
  codec.list(books, [&](auto& book) {
    for (std::string& part : book.first) codec.text(part);
    codec.decimal(book.second.quantity);
    optional_layout(codec, book.second.cost, [&](Decimal& cost) { codec.decimal(cost); });
    std::vector<std::pair<Date, HeldPosition::Lot>> lots(book.second.lots.begin(), book.second.lots.end());
    codec.list(lots, [&](auto& lot) {
      codec.count(lot.first);
      codec.decimal(lot.second.quantity);
    });
    book.second.lots = {lots.begin(), lots.end()};
  });
  positions = {books.begin(), books.end()};
}

}  // namespace deltamatch
