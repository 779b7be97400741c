#include "engine/daily/ledger.hpp"

#include <stdexcept>

#include "engine/history/saved.hpp"

namespace deltamatch {
namespace {

TradeView comparable(TradeView row, std::string& attributes) {
  attributes = merge_attributes(row.attributes, {});
  row.attributes = attributes;
  row.date_implied = row.from_format_1 = row.states_unit_size = false;
  row.remarks = {};
  // A FIX correction's time may be when it was sent, which differs at each hop.
  if (row.correction && is_edit(row.action)) row.time.reset();
  return row;
}

std::uint64_t hash_fields(const TradeView& edit) {
  std::string attributes;
  const TradeView row = comparable(edit, attributes);
  std::uint64_t hash = fold_text(row.attributes, 0);
  for_each_column<column::kRead | column::kDaily>([&](auto column) {
    const auto& value = column.in(row);
    if constexpr (requires { value.size(); }) {
      hash = fold_text(value, hash);
    } else if constexpr (requires { *value; }) {
      if (value) hash = fold_text({reinterpret_cast<const char*>(&*value), sizeof *value}, hash);
    }
  });
  return hash;
}

void require_recordable(bool holds) {
  if (!holds) throw std::invalid_argument("a recorded row does not follow from those before it");
}

}  // namespace

bool same_fields(TradeView left, TradeView right) {
  std::string left_attributes;
  std::string right_attributes;
  return comparable(left, left_attributes) == comparable(right, right_attributes);
}

bool identifiers_differ(const TradeView& before, const TradeView& after) {
  constexpr unsigned kChoosing = kAccount | kSymbol | kDate | kOrder;
  return Identifiers(before, kChoosing) != Identifiers(after, kChoosing);
}

void Ledger::begin(bool revocable) {
  if (revocable) undo_.begin();
  start_ = daily.mark();
  staged_.entered.clear();
  staged_.entered_events.clear();
  staged_.withdrawn.clear();
  staged_.edits.clear();
  staged_.bindings.clear();
}

void Ledger::discard() {
  undo_.roll_back();
  daily.truncate(start_);
}

const Staged& Ledger::commit() {
  undo_.forget();
  return staged_;
}

void Ledger::add_names(Slot carrier) {
  for_each_own_name(carrier, [&](std::string_view name) { ids.add(name, hash_text(name), carrier); });
}

Slot Ledger::add_trade(const Row& row, const Batch::Entry& entry, IdIndex::Novelty novelty,
                       const Decimal* multiplier) {
  const auto [trade, id] = daily.receive(row, entry.tail_size, row.id(), multiplier);
  if (novelty != IdIndex::Novelty::kMayBeHeld && (!entry.is_unusual || unpack(row, {}).alias.empty())) {
    ids.add_new(novelty, id, entry.id_hash, trade);
  } else {
    add_names(trade);
  }
  enter(daily[trade], trade);
  return trade;
}

void Ledger::enter(const Row& row, Slot state) {
  terms.enter(row);
  if (row.action == Action::kNew) return staged_.entered.push_back({row.key, state});
  staged_.entered_events.push_back({row.key, state});
  // A trade later in this batch may need the multiplier of the lots that the event sends to its book.
  const Event event = daily.event(state);
  std::vector<KeyId> sources;
  daily.keys.for_each_in(daily.keys.holding(row.key), [&](KeyId key) {
    if (terms[key].multiplier != 0 && terms[key].multiplier != 1) sources.push_back(key);
  });
  for (const KeyId from : sources) {
    if (const auto to = destination(event, daily.keys[from])) intern_destination(from, *to, event);
  }
}

KeyId Ledger::intern_destination(KeyId from, const BookKey& to, const Event& event) {
  const KeyId key = daily.keys.intern(to);
  terms.cover_new_keys();
  if (!std::holds_alternative<Exercise>(event)) terms.inherit_multiplier(from, key);
  return key;
}

Slot Ledger::add_edit(const Row& row, std::size_t tail_size) {
  const Slot edit = daily.receive(row, tail_size, row.id()).slot;
  staged_.edits.push_back(edit);
  index_edit(edit);
  return edit;
}

void Ledger::index_edit(Slot edit) {
  const TradeView fields = daily.view(edit);
  if (!fields.has_own_id()) return;
  const std::uint64_t hash = hash_fields(fields);
  named_edits_.insert(hash, edit);
  undo_.record([this, hash, edit] { named_edits_.erase(hash, edit); });
}

void Ledger::drop(Slot edit, Seq since) {
  staged_.bindings.push_back({edit, std::nullopt, since});
  dropped_[edit] = since;
  undo_.record([this, edit] { dropped_.erase(edit); });
}

Slot Ledger::recall(const SavedRow& saved) {
  if (const auto known = daily.slot_of(saved.row.seq)) return *known;
  const Slot slot = daily.recall(saved);
  terms.cover_new_keys();
  is_edit(saved.row.action) ? index_edit(slot) : add_names(slot);
  return slot;
}

void Ledger::play(const SavedRow& saved, std::uint64_t id_hash) {
  const auto slot_of = [&](Seq seq) {
    const auto slot = daily.slot_of(seq);
    require_recordable(slot.has_value());
    return *slot;
  };
  Slot edit = 0;
  if (saved.row.seq > daily.version()) {
    const Row row = daily.localized(saved);
    terms.cover_new_keys();
    daily.skip_to(row.seq - 1);
    bool has_alias = false;
    if (row.extended) {
      const TradeView fields = unpack(row, {});
      has_alias = !fields.alias.empty();
      for_each_attribute(fields.attributes, [&](AttributeColumn column, std::string_view /*value*/) {
        require_recordable(column < daily.attributes.size());
      });
    }
    if (!is_edit(row.action)) {
      const Batch::Entry entry{{}, 0, id_hash, static_cast<std::uint32_t>(saved.tail_size), false, has_alias};
      const IdIndex::Novelty novelty = ids.novelty(row.id(), id_hash);
      return void(add_trade(row, entry, novelty, nullptr));
    }
    edit = add_edit(row, saved.tail_size);
    if (saved.since == 0) return waiting.add(edit);
  } else {
    edit = slot_of(saved.row.seq);
    require_recordable(saved.since != 0 && waiting.remove(edit));
  }
  if (saved.trade == 0) return drop(edit, saved.since);
  const Slot trade = slot_of(saved.trade);
  require_recordable(!is_edit(daily[trade].action));
  bind(edit, trade, saved.since);
  require_recordable(!validate(daily.view(lineages.standing(trade).state)));
}

Fault Ledger::forgotten(const Row& row) const {
  const Horizon& floor = policy.floor;
  const bool by_time = row.has_time && row.time <= floor.time;
  const auto text = [&](std::int64_t time, std::int64_t date) {
    return by_time ? to_string(time_from(time)) : to_string(date_from(date));
  };
  return {by_time ? "time" : "trade_date", text(row.time, row.date),
          "is before what the store keeps: rows up to " + text(floor.time, floor.date) + " were vacuumed"};
}

bool Ledger::has_edit(const TradeView& edit) const {
  return named_edits_.find(hash_fields(edit),
                           [&](Slot slot) { return same_fields(daily.view(slot), edit); }) != nullptr;
}

void Ledger::bind(Slot edit, Slot trade, Seq since) {
  const Lineages::Standing before = lineages.standing(trade);
  if (!before.cancelled) {
    terms.withdraw(daily[before.state]);
    staged_.withdrawn.push_back({daily[before.state].key, before.state});
  }
  staged_.bindings.push_back({edit, trade, since});
  const Slot state = extend_lineage(edit, trade, since);
  if (state != before.state) enter(daily[state], state);
}

Slot Ledger::extend_lineage(Slot edit, Slot trade, Seq since) {
  const Slot before = lineages.standing(trade).state;
  if (daily[edit].action == Action::kCancel) {
    lineages.bind(trade, {edit, since, before}, {before, true}, undo_);
    return before;
  }
  std::string attributes;
  const Slot state = daily.keep(amended(daily.view(before), daily.view(edit), attributes), daily[trade]);
  terms.cover_new_keys();
  lineages.bind(trade, {edit, since, state}, {state, false}, undo_);
  add_names(edit);
  if (ids.has_identifier_indexes()) refresh_names(trade, before, state);
  return state;
}

void Ledger::refresh_names(Slot trade, Slot before, Slot after) {
  if (identifiers_differ(daily.view(before), daily.view(after))) {
    for_each_name(trade, [&](std::string_view name) { ids.refresh(name, trade); });
  } else if (daily[before].time != daily[after].time) {
    ids.refresh(daily[trade].id(), trade);
  }
}

}  // namespace deltamatch
