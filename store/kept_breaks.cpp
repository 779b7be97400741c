#include "store/kept_breaks.hpp"

#include <ranges>

namespace deltamatch {

KeptBreaks::KeptBreaks(Stored& stored, Seq version, Core& ours, bool keeps_awaiting)
    : records(stored, version), keeps_awaiting_(keeps_awaiting) {
  for (const Counterparty& one : records.counterparties) desks.emplace_back(one.rules, one);
  desks.emplace_back(records.rules, std::nullopt);
  forget_up_to(stored.manifest.floor);
  for (const Act& act : records.acts) note_texts(act);
  const std::vector<Seq> edited = Statements::commits_with_edits(stored, version);
  const auto take_day = [&](const Core& day, Seq after, Seq last) {
    for_each_trade(day, [&](Slot trade) {
      // A backdated row recalls older ones. To take those again would reopen their resolutions.
      if (std::max(day.daily()[trade].seq, standing_trade(day, trade).edited_at) > after)
        take(day, trade, false, false);
    });
    const Statements other(stored, version, {.after = after, .last = last, .commits_with_edits = &edited});
    for_each_trade(other.theirs, [&](Slot trade) { take(other.theirs, trade, true, false); });
    for (const Act& act : records.acts) {
      if (act.seq <= last && act.seq > after) apply(act);
    }
  };
  const std::size_t days = stored.days_before(version);
  const Seq sealed = days == 0 ? 0 : stored.manifest.days[days - 1].last;
  for (std::size_t day = 0; day < days; ++day) {
    const Manifest::SealedDay& file = stored.manifest.days[day];
    if (file.is_base()) continue;
    const auto closed = stored.load(sealed);
    closed->core().playback.recall_day(day);
    take_day(closed->core(), file.after, file.last);
    for (LiveBreaks& desk : desks) wanted_.merge(desk.take_wanted());
    unshown_.merge(reconcile(ours, false));
    let_go();
  }
  take_day(ours, sealed, ~Seq{0});
  note_stated_dates();
  update({ours, [&](const Statements::Wanted& wanted) {
            return std::make_unique<Statements>(stored, version, wanted);
          }});
}

/// Our event that names no account is for every desk.
bool KeptBreaks::is_for(const LiveBreaks& desk, std::string_view account, bool theirs) const {
  if (account.empty() && !theirs) return true;
  const auto owner = std::ranges::find_if(
      desks, [&](const LiveBreaks& one) { return !one.counterparty() || one.counterparty()->has(account); });
  return &*owner == &desk;
}

void KeptBreaks::take(const Core& core, Slot trade, bool theirs, bool is_back) {
  const DailyTable& daily = core.daily();
  const Seq seq = daily[trade].seq;
  const auto [state, edited_at] = standing_trade(core, trade);
  for (LiveBreaks& desk : desks) {
    if (is_back && desk.has(seq)) continue;
    const auto note = [&](Slot version) {
      const Row row = daily[version];
      if (!is_back && is_for(desk, daily.keys[row.key].account, theirs))
        desk.note_change(daily.keys[row.key], row, theirs);
    };
    note(trade);
    for (const auto& edit : core.ledger().lineages.edits(trade)) note(edit.state);
    desk.remove(seq);
    if (state && is_for(desk, daily.keys[daily[*state].key].account, theirs))
      desk.put(core, *state, edited_at, theirs, is_back);
  }
}

void KeptBreaks::take_batch(const Core& core, bool theirs) {
  const Staged& batch = core.ledger().staged();
  for (const auto* moves : {&batch.withdrawn, &batch.entered, &batch.entered_events}) {
    for (const Move& move : *moves)
      take(core, core.daily().slot_of(core.daily()[move.slot].seq).value(), theirs, false);
  }
}

void KeptBreaks::note_texts(const Act& act) {
  if (act.kind != Act::Kind::kNote && act.kind != Act::Kind::kAssign) return;
  for (const Seq row : act.rows) texts_[row].push_back(static_cast<std::size_t>(&act - records.acts.data()));
}

void KeptBreaks::apply(const Act& act) {
  if (!act.resolves() || act.is_undone) return;
  if (std::ranges::none_of(desks, [&](LiveBreaks& desk) { return desk.resolve(act); }) &&
      unplaced_.insert(act.seq).second)
    wanted_.insert(act.symbols.begin(), act.symbols.end());
}

void KeptBreaks::note_stated_dates() {
  for (LiveBreaks& desk : desks) {
    const auto stated = desk.counterparty() ? records.stated_dates.find(desk.counterparty()->name)
                                            : records.stated_dates.end();
    if (stated != records.stated_dates.end()) desk.note_statement_date(stated->second);
  }
}

void KeptBreaks::take_record(const Commit& commit) {
  const std::size_t acts = records.acts.size();
  const auto dates = records.stated_dates;
  records.play(commit);
  if (dates != records.stated_dates) note_stated_dates();
  if (records.acts.size() == acts) return;
  const Act& act = records.acts.back();
  note_texts(act);
  apply(act);
  for (LiveBreaks& desk : desks) desk.unresolve(act.undoes);
  retexted_rows_.insert(act.rows.begin(), act.rows.end());
}

void KeptBreaks::forget_up_to(const Horizon& floor) {
  if (floor.date == Horizon().date) return;
  for (LiveBreaks& desk : desks) desk.forget_up_to(floor.date);
}

void KeptBreaks::bring_back(const std::set<std::string>& symbols, const Sides& sides) {
  const auto is_wanted = [&](std::string_view symbol) {
    return std::ranges::any_of(desks, [&](const LiveBreaks& desk) {
      return symbols.contains(std::string(common_book(desk.rules(), {"", symbol, ""}).symbol));
    });
  };
  const BookKeys& keys = sides.ours.daily().keys;
  std::vector<KeyId> holdings;
  for (const KeyId scope : keys.symbols()) {
    if (!is_wanted(keys[scope].symbol)) continue;
    keys.for_each_in(scope, [&](KeyId key) {
      if (keys.holding(key) == key) holdings.push_back(key);
    });
  }
  if (sides.ours.playback.recall() != nullptr) sides.ours.playback.recall_scopes(holdings);
  const auto other = sides.theirs({.symbol = is_wanted});
  for (const Core* core : std::array<const Core*, 2>{&sides.ours, &other->theirs}) {
    for_each_trade(*core, [&](Slot trade) {
      const Row row = core->daily()[core->ledger().lineages.standing(trade).state];
      if (row.action == Action::kNew && is_wanted(core->daily().keys[row.key].symbol))
        take(*core, trade, core != &sides.ours, true);
    });
  }
  for (const Act& act : records.acts) apply(act);
  wanted_.clear();
}

absl::btree_set<Seq> KeptBreaks::reconcile(Core& ours, bool asks_lots) {
  absl::btree_set<Seq> changed;
  for (LiveBreaks& desk : desks) {
    for (EventRow* event : asks_lots ? desk.take_unsure_events() : std::vector<EventRow*>()) {
      const Place place{event->row.time.value_or(Time()).time_since_epoch().count(), 0};
      ours.playback.recall_books(books_of_symbol(ours, event->row.symbol, desk.rules()), place);
      event->find_reach(ours, desk.rules());
      std::erase_if(event->reached,
                    [&](const EventRow::Reach& reach) { return !is_for(desk, reach.account, false); });
    }
    changed.merge(desk.update(ours));
  }
  return changed;
}

std::vector<BreakChange> KeptBreaks::update(const Sides& sides) {
  for (LiveBreaks& desk : desks) wanted_.merge(desk.take_wanted());
  if (!wanted_.empty()) bring_back(std::set(wanted_), sides);
  absl::btree_set<Seq> changed = reconcile(sides.ours, true);
  changed.merge(unshown_);
  unshown_.clear();
  const auto rows_of = [](const Break& found) {
    return std::array{std::span(found.ours.rows), std::span(found.theirs.rows)};
  };
  for (auto open = retexted_rows_.empty() ? open_.end() : open_.begin(); open != open_.end(); ++open) {
    if (std::ranges::any_of(rows_of(open->second) | std::views::join,
                            [&](Seq row) { return retexted_rows_.contains(row); }))
      changed.insert(open->first);
  }
  retexted_rows_.clear();

  std::vector<BreakChange> changes;
  for (const Seq seq : changed) {
    BreakChange change;
    if (auto held = open_.extract(seq)) change.before = std::move(held.mapped());
    if (const std::size_t desk = desk_of(seq); desk < desks.size()) {
      Break& found = open_[seq] = desks[desk].find(seq)->found;
      std::set<std::size_t> texts;
      for (const Seq row : rows_of(found) | std::views::join) {
        if (const auto own = texts_.find(row); own != texts_.end())
          texts.insert(own->second.begin(), own->second.end());
      }
      for (const std::size_t at : texts) {
        if (const Act& act = records.acts[at]; !act.is_undone)
          (act.kind == Act::Kind::kNote ? found.note : found.assignee) = act.text;
      }
      change.after = found;
    }
    if (change.before && change.after ? !shows_the_same(*change.before, *change.after)
                                      : change.before || change.after)
      changes.push_back(std::move(change));
  }
  return changes;
}

void KeptBreaks::let_go() {
  for (LiveBreaks& desk : desks) desk.let_go(keeps_awaiting_ || desk.counterparty());
}

std::vector<Break> KeptBreaks::in_table_order() const {
  std::vector<Break> breaks;
  breaks.reserve(open_.size());
  for (const auto& [seq, found] : open_) breaks.push_back(found);
  sort_for_table(breaks);
  return breaks;
}

std::vector<Break> KeptBreaks::awaiting() const {
  std::vector<Break> rows;
  for (const LiveBreaks& desk : desks) std::ranges::move(desk.awaiting(), std::back_inserter(rows));
  sort_for_table(rows);
  return rows;
}

std::size_t KeptBreaks::desk_of(Seq seq) {
  return static_cast<std::size_t>(
      std::ranges::find_if(desks, [&](LiveBreaks& desk) { return desk.find(seq) != nullptr; }) -
      desks.begin());
}

std::vector<Trade> KeptBreaks::rows_to_accept(Seq seq) {
  LiveBreaks& desk = desks.at(desk_of(seq));
  return deltamatch::rows_to_accept(*desk.find(seq), desk.rules());
}

bool KeptBreaks::stands(Seq act) const {
  return std::ranges::any_of(desks, [&](const LiveBreaks& desk) { return desk.stands(act); });
}

std::int64_t KeptBreaks::latest_statement_date() const {
  std::optional<std::int64_t> latest;
  for (const LiveBreaks& desk : desks) {
    for (const auto& [account, date] : desk.statement_dates())
      latest = std::max(latest, std::optional(day_number(date)));
  }
  return latest.value_or(std::numeric_limits<std::int64_t>::min());
}

}  // namespace deltamatch
