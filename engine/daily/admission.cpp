#include "engine/daily/admission.hpp"

#include "engine/daily/edit_binder.hpp"
#include "engine/daily/event_admission.hpp"
#include "engine/daily/older_readings.hpp"
#include "engine/daily/other_names.hpp"
#include "engine/daily/trade_completion.hpp"

namespace deltamatch {
namespace {

bool same_figures(const TradeView& resent, const TradeView& booked) {
  // A carried lot may be resent as the lot, or as the whole trade that it came from.
  return resent.action == booked.action && resent.side == booked.side && resent.price == booked.price &&
         resent.ratio == booked.ratio &&
         (resent.quantity == booked.quantity ||
          (booked.original_quantity && resent.quantity == booked.original_quantity) ||
          (resent.original_quantity && resent.original_quantity == booked.quantity));
}

bool is_same_fill(const TradeView& resent, const TradeView& booked) {
  return resent.action == Action::kNew && same_figures(resent, booked);
}

/// A part-used lot has only a share of its trade's fee.
bool same_fee(const TradeView& resent, const TradeView& booked) {
  return !resent.fee || resent.fee == booked.fee || (booked.fee && resent.quantity != booked.quantity);
}

Fault conflict(const TradeView& resent, const TradeView& booked, Seq seq) {
  std::string first(booked.action == Action::kNew ? to_string(booked.side) : to_string(booked.action));
  if (booked.quantity) first += ' ' + booked.quantity->to_string();
  if (booked.price) first += " at " + booked.price->to_string();
  if (booked.fee) first += ", fee " + booked.fee->to_string();
  return {"id", std::string(resent.id),
          "is in conflict with the same trade as booked at seq " + std::to_string(seq) + " (" + first +
              "): send an amend to change it"};
}

class Admission {
 public:
  Admission(Ledger& ledger, Receipt& receipt)
      : ledger_(ledger), binder_(ledger, receipt.late_rejects), older_(ledger, receipt.warnings) {}

  /// Takes everyday trades from `at` on, and returns the first row that is left to `admit`. A book that has
  /// trades is this partition's, so it need not ask.
  [[gnu::flatten, gnu::hot, gnu::noinline]] std::size_t admit_plain(std::span<const Row> rows,
                                                                    std::span<const Batch::Entry> entries,
                                                                    std::size_t at) {
    const bool has_floor =
        ledger_.policy.floor.time != Horizon().time || ledger_.policy.floor.date != Horizon().date;
    const bool has_waiting = !ledger_.waiting.empty();
    for (; at < rows.size(); ++at) {
      ask_ahead(at, rows.size(), [&](std::size_t later) { ledger_.terms.prefetch(rows[later].key); });
      if (hashes_used > 0)
        ask_ahead(at, rows.size(), [&](std::size_t later) { ledger_.ids.prefetch(entries[later].id_hash); });
      const Row& row = rows[at];
      const Batch::Entry& entry = entries[at];
      BookTerms::Terms* const terms =
          row.action != Action::kNew ? nullptr : ledger_.terms.if_plainly_fits(row);
      if (terms == nullptr || entry.is_unusual || (has_floor && ledger_.policy.floor.reaches(row)))
          [[unlikely]]
        break;
      const std::string_view id = row.id();
      std::uint64_t hash = 0;
      IdIndex::Novelty novelty = IdIndex::Novelty::kNewAndHighest;
      if (has_waiting || !ledger_.ids.surely_rises(id)) {
        ++hashes_used;
        hash = entry.id_hash != 0 ? entry.id_hash : hash_text(id);
        novelty = ledger_.ids.novelty(id, hash);
        if (novelty == IdIndex::Novelty::kMayBeHeld || ledger_.waiting.may_wait_for(hash)) [[unlikely]]
          break;
      }
      const auto [trade, kept_id] = ledger_.add_plain_trade(row, entry.tail_size, id, *terms);
      ledger_.ids.add_new(novelty, kept_id, hash, trade);
    }
    return at;
  }

  std::size_t hashes_used = 0;

  [[gnu::noinline]] Verdict admit(const Row& row, Batch::Entry entry) {
    if (entry.id_hash == 0) entry.id_hash = hash_text(row.id());
    if (entry.is_unusual && !is_edit(row.action) && older_.holds_as_read_earlier(row)) return Duplicate{};
    const auto whole = row.action == Action::kNew ? completed_trade(row, ledger_) : completed(row, ledger_);
    if (!whole) return admit_whole(row, entry);
    entry.id_hash = hash_text(whole->row.id());
    entry.tail_size = static_cast<std::uint32_t>(whole->row.tail_bytes().size());
    return admit_whole(whole->row, entry);
  }

 private:
  Verdict admit_whole(const Row& row, const Batch::Entry& entry) {
    if (ledger_.policy.floor.reaches(row)) [[unlikely]]
      return ledger_.forgotten(row);
    if (ledger_.policy.has_account != nullptr) {
      const std::string_view account = ledger_.daily.keys[row.key].account;
      if (!account.empty() && !(*ledger_.policy.has_account)(account))
        return Fault{"account", std::string(account), "belongs to another partition"};
    }
    if (is_edit(row.action)) [[unlikely]]
      return entry.is_unusual ? admit_named_edit(row, ledger_, binder_, older_) : binder_.admit(row);
    const IdIndex::Novelty novelty = ledger_.ids.novelty(row.id(), entry.id_hash);
    if (novelty == IdIndex::Novelty::kMayBeHeld || entry.is_unusual) [[unlikely]] {
      if (auto verdict = judge_resend(row)) return std::move(*verdict);
    }
    if (row.extended && row.action == Action::kNew) [[unlikely]] {
      if (auto verdict = judge_restatement(row, ledger_, binder_)) return std::move(*verdict);
    }
    if (is_delivery(row.action) && older_.holds_delivery_as_rows(row)) [[unlikely]]
      return Duplicate{};
    const bool trade = row.action == Action::kNew;
    Decimal multiplier;
    auto fault = trade ? ledger_.terms.check_trade(row, entry.derivative, multiplier)
                       : admit_event(unpack(row, ledger_.daily.keys[row.key]), ledger_);
    if (!trade && !fault) fault = ledger_.terms.check_event(row, nullptr);
    if (fault) return std::move(*fault);
    const Slot slot = ledger_.add_trade(row, entry, novelty, trade ? &multiplier : nullptr);
    if (!ledger_.waiting.empty()) [[unlikely]]
      binder_.release_for(slot);
    return Accepted{};
  }

  using Trades = absl::InlinedVector<Slot, 2>;

  Trades same_trades(const TradeView& resent) {
    Trades same;
    for (const Identifier when : {kTime, kDate}) {
      ledger_.ids.find(resent.id, {resent, kAccount | kSymbol | when}, [&](Slot trade) {
        // A broker's statement has, as its second name, the id of the confirmation that came before.
        const TradeView held = ledger_.daily.view(trade);
        if (held.id == resent.id || (held.alias == resent.id && is_same_fill(resent, held)))
          same.push_back(trade);
        return true;
      });
      if (resent.alias.empty()) continue;
      ledger_.ids.find(resent.alias, {resent, kAccount | kSymbol | when}, [&](Slot trade) {
        if (ledger_.daily[trade].id() == resent.alias && is_same_fill(resent, ledger_.daily.view(trade)))
          same.push_back(trade);
        return true;
      });
    }
    std::ranges::sort(same, {}, [&](Slot trade) { return ledger_.daily[trade].seq; });
    return same;
  }

  /// A database's key is the id alone, so an insert revives or updates the only trade with that id.
  std::optional<Slot> keyed_trade(const TradeView& inserted, const Trades& same) {
    std::optional<Slot> only;
    if (!same.empty()) {
      only = same.front();
    } else {
      ledger_.ids.find(inserted.id, {inserted, 0}, [&](Slot trade) {
        const bool first = !only || only == trade;
        only = first ? std::optional(trade) : std::nullopt;
        return first;
      });
    }
    if (!only || ledger_.daily[*only].id() != inserted.id) return std::nullopt;
    const auto [state, cancelled] = ledger_.lineages.standing(*only);
    if (cancelled) return only;
    // Another table may have the same keys.
    const TradeView held = ledger_.daily.view(state);
    if (same.empty() && held.time != inserted.time &&
        (held.account != inserted.account || held.symbol != inserted.symbol))
      return std::nullopt;
    const TradeView first = ledger_.daily.view(*only);
    std::string attributes;
    const bool is_resend = same_fields(first, amended(first, inserted, attributes)) ||
                           (!first.whole_row && !same.empty() && same_figures(inserted, first));
    return is_resend && (!inserted.correction || (state == *only && !same.empty())) ? std::nullopt : only;
  }

  /// Nothing if the row only shares its id with other trades.
  [[gnu::noinline]] std::optional<Verdict> judge_resend(const Row& row) {
    TradeView resent = unpack(row, ledger_.daily.keys[row.key]);
    const Trades same = same_trades(resent);
    if (const auto keyed = resent.whole_row ? keyed_trade(resent, same) : std::nullopt) {
      resent.action = Action::kAmend;
      resent.ref = {};
      resent.correction = false;
      return binder_.admit_for(*keyed, resent, row, ledger_.lineages.standing(*keyed).cancelled);
    }
    if (same.empty()) return std::nullopt;

    std::optional<Slot> lacks_fee;
    for (const Slot trade : same) {
      const auto [state, cancelled] = ledger_.lineages.standing(trade);
      for (const Slot version : {trade, state}) {
        const TradeView booked = ledger_.daily.view(version);
        if (!same_figures(resent, booked) || !same_event_columns(resent, booked, ledger_.daily.attributes))
          continue;
        if (same_fee(resent, booked) || resent.fee == ledger_.daily.view(state).fee) {
          older_.check_option_terms(row, trade);
          return Duplicate{};
        }
        if (ledger_.daily[state].has_fee) continue;
        if (cancelled) return Duplicate{};
        lacks_fee = lacks_fee.value_or(trade);
      }
    }
    if (lacks_fee) return supply_fee(*lacks_fee, resent, row);
    if (row.action == Action::kExpire && older_.holds_expiry_as(row, same.front())) return Duplicate{};
    return conflict(resent, ledger_.daily.view(ledger_.lineages.standing(same.front()).state),
                    ledger_.daily[same.front()].seq);
  }

  Verdict supply_fee(Slot trade, const TradeView& resent, const Row& origin) {
    const TradeView booked = ledger_.daily.view(ledger_.lineages.standing(trade).state);
    TradeView edit;
    edit.action = Action::kAmend;
    edit.id = resent.id;
    edit.fee = resent.fee;
    // These change nothing, and tell a reader of the Daily Table which trade is meant.
    edit.account = booked.account;
    edit.symbol = booked.symbol;
    edit.trade_date = booked.trade_date;
    return binder_.admit_for(trade, edit, origin);
  }

  Ledger& ledger_;
  EditBinder binder_;
  OlderReadings older_;
};

}  // namespace

[[gnu::hot]] void admit(Batch& batch, Ledger& ledger, Receipt& receipt) {
  // A column is for good, and a header with no rows may be anything.
  if (batch.rows().empty()) return;
  std::ranges::move(batch.adopt_columns(ledger.daily.attributes, ledger.policy.strict),
                    std::back_inserter(receipt.rejects));
  ledger.daily.keys.intern_all(batch);
  ledger.terms.cover_new_keys();
  const std::uint32_t source = ledger.daily.sources.intern(batch.source());
  const auto rows = batch.rows();
  const auto entries = batch.entries();
  for (Row& row : rows) row.source = source;

  Admission admission(ledger, receipt);

  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t first = std::exchange(i, admission.admit_plain(rows, entries, i));
    receipt.accepted += i - first;
    if (i == rows.size()) break;
    Verdict verdict = admission.admit(rows[i], entries[i]);
    if (std::holds_alternative<Accepted>(verdict)) {
      ++receipt.accepted;
    } else if (auto* fault = std::get_if<Fault>(&verdict)) {
      receipt.rejects.push_back(to_reject(std::move(*fault), batch.source(), rows[i].line));
    } else {
      ++receipt.duplicates;
    }
  }
  batch.hashes_ids = admission.hashes_used > rows.size() / 16;
}

}  // namespace deltamatch
