#include <algorithm>

#include "tests/support/model.hpp"

namespace deltamatch::test {
namespace {

using Fate = Model::Fate;

const std::string& target_of(const TextRow& edit) {
  return edit.ref.empty() ? edit.id : edit.ref;
}

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Which of an edit's fields a trade is asked to agree with.
struct Demands {
  bool date = false, account = false, symbol = false, order = false;
};

Demands required_by(const TextRow& edit) {
  if (edit.action != "cancel") return {};
  return {edit.day.has_value(), !edit.account.empty(), !edit.symbol.empty(), false};
}

bool fits(const TextRow& edit, const Booked& trade, Demands demands) {
  const auto agrees = [&](const TextRow& state) {
    return (!demands.date || date_of(state) == date_of(edit)) &&
           (!demands.account || state.account == edit.account) &&
           (!demands.symbol || state.symbol == edit.symbol) && (!demands.order || state.order == edit.order);
  };
  return has(trade.names, target_of(edit)) && (agrees(trade.first) || agrees(trade.now));
}

TextRow amended(TextRow trade, const TextRow& edit) {
  const int date = date_of(trade);
  if (edit.hour) trade.hour = edit.hour;
  if (edit.day && (trade.day || edit.day != date || edit.day != date_of(trade))) trade.day = edit.day;
  for (const auto field : {&TextRow::account, &TextRow::symbol, &TextRow::side, &TextRow::quantity,
                           &TextRow::price, &TextRow::fee, &TextRow::multiplier, &TextRow::effect,
                           &TextRow::order, &TextRow::ratio, &TextRow::note}) {
    if (!(edit.*field).empty()) trade.*field = edit.*field;
  }
  return trade;
}

bool same_but_for_how_dated(TextRow left, TextRow right) {
  for (TextRow* row : {&left, &right}) {
    if (row->hour) row->day = date_of(*row);
  }
  return left == right;
}

}  // namespace

std::vector<Seq> Model::pending() const {
  std::vector<Seq> seqs;
  seqs.reserve(pending_.size());
  for (const auto& [seq, edit] : pending_) seqs.push_back(seq);
  return seqs;
}

Fate Model::submit(TextRow row) {
  if (!row.lot.empty()) row.effect = "close";
  const Fate fate = row.action == "amend" || row.action == "cancel" ? submit_edit(row) : submit_trade(row);
  accepted += static_cast<std::size_t>(fate == Fate::kAccepted);
  return fate;
}

bool Model::allowed(const TextRow& row) const {
  if (row.action != "new") return row.fee.empty() || (row.action == "expire" && !row.account.empty());
  if (!row.lot.empty() && (row.effect == "open" || settings_.method_for(row.account) == Method::kAverage))
    return false;
  return row.ratio.empty();
}

std::string Model::book_multiplier(const TextRow& row) const {
  const bool has_trades = std::ranges::any_of(trades, [&](const Booked& trade) {
    return !trade.cancelled && trade.now.action == "new" && book_of(trade.now) == book_of(row);
  });
  return has_trades ? multipliers_.at(book_of(row)) : "";
}

bool Model::mixes_currencies(const TextRow& row) const {
  return std::ranges::any_of(trades, [&](const Booked& other) {
    return !other.cancelled && other.now.action == "new" && other.now.account == row.account &&
           other.now.symbol == row.symbol && other.now.currency.empty() != row.currency.empty();
  });
}

std::optional<Fate> Model::resend(const TextRow& row) {
  std::optional<Fate> fate;
  Booked* lacks_fee = nullptr;
  for (Booked& trade : trades) {
    const auto same_trade = [&](const TextRow& state) {
      return state.id == row.id && state.account == row.account && state.symbol == row.symbol &&
             (state.hour == row.hour || date_of(state) == date_of(row));
    };
    if (!same_trade(trade.first) && !same_trade(trade.now)) continue;
    fate = Fate::kRejected;
    for (const TextRow& state : {trade.first, trade.now}) {
      if (state.action != row.action || state.side != row.side || state.quantity != row.quantity ||
          state.price != row.price || state.ratio != row.ratio) {
        continue;
      }
      if (row.fee.empty() || row.fee == state.fee || row.fee == trade.now.fee) return Fate::kDuplicate;
      if (trade.now.fee.empty() && trade.cancelled) return Fate::kDuplicate;
      if (trade.now.fee.empty() && lacks_fee == nullptr) lacks_fee = &trade;
    }
  }
  if (lacks_fee == nullptr) return fate;
  TextRow edit;
  edit.action = "amend";
  edit.id = row.id;
  edit.fee = row.fee;
  if (judge(edit, *lacks_fee) != Fate::kAccepted) return Fate::kRejected;
  ++version;
  apply(edit, *lacks_fee);
  return Fate::kAccepted;
}

Fate Model::submit_trade(TextRow row) {
  if (const auto fate = resend(row)) return *fate;
  if (!allowed(row)) return Fate::kRejected;
  if (row.action == "new") {
    const std::string books = book_multiplier(row);
    if (row.multiplier.empty()) row.multiplier = books.empty() ? "1" : books;
    if (mixes_currencies(row) || (!books.empty() && books != row.multiplier)) return Fate::kRejected;
    multipliers_[book_of(row)] = row.multiplier;
  }
  trades.push_back({++version, row, row, {row.id}});
  release(trades.back(), nullptr);
  return Fate::kAccepted;
}

Fate Model::submit_edit(const TextRow& edit) {
  const auto same = [&](const TextRow& other) { return same_but_for_how_dated(other, edit); };
  if (!edit.ref.empty() && std::ranges::any_of(edits_, same)) return Fate::kDuplicate;

  Demands demands = required_by(edit);
  const auto count = [&](Demands these) {
    return std::ranges::count_if(trades, [&](const Booked& trade) { return fits(edit, trade, these); });
  };
  const auto choose_by = [&](bool Demands::*field, bool given) {
    Demands more = demands;
    more.*field = true;
    if (given && count(demands) > 1 && count(more) > 0) demands = more;
  };
  choose_by(&Demands::date, edit.day || edit.hour);
  choose_by(&Demands::account, !edit.account.empty());
  choose_by(&Demands::symbol, !edit.symbol.empty());
  choose_by(&Demands::order, !edit.order.empty());
  if (count(demands) > 1) return Fate::kRejected;

  const auto trade =
      std::ranges::find_if(trades, [&](const Booked& one) { return fits(edit, one, demands); });
  if (trade == trades.end()) {
    const auto demanded = [](const TextRow& row) {
      return row.action == "cancel"
                 ? std::tuple(target_of(row), row.day, row.account, row.symbol)
                 : std::tuple(target_of(row), std::optional<int>(), std::string(), std::string());
    };
    const auto newest = std::find_if(pending_.rbegin(), pending_.rend(), [&](const auto& other) {
      return demanded(other.second) == demanded(edit);
    });
    if (newest != pending_.rend() && same(newest->second)) return Fate::kDuplicate;
    pending_[++version] = edit;
  } else {
    if (const Fate fate = judge(edit, *trade); fate != Fate::kAccepted) return fate;
    ++version;
    apply(edit, *trade);
    release(*trade, nullptr);
  }
  edits_.push_back(edit);
  return Fate::kAccepted;
}

Fate Model::judge(const TextRow& edit, const Booked& trade) const {
  if (edit.action == "cancel") return trade.cancelled ? Fate::kDuplicate : Fate::kAccepted;
  const TextRow after = amended(trade.now, edit);
  if (edit.ref.empty() && same_but_for_how_dated(after, trade.now)) return Fate::kDuplicate;
  if (trade.cancelled || !allowed(after)) return Fate::kRejected;
  const bool moved = after.action == "new" && book_of(after) != book_of(trade.now);
  if (moved && mixes_currencies(after)) return Fate::kRejected;
  const std::string books = book_multiplier(after);
  return moved && edit.multiplier.empty() && !books.empty() && books != after.multiplier ? Fate::kRejected
                                                                                         : Fate::kAccepted;
}

void Model::apply(const TextRow& edit, Booked& trade) {
  if (edit.action == "cancel") {
    trade.cancelled = true;
    return;
  }
  trade.now = amended(trade.now, edit);
  if (trade.now.action == "new") multipliers_[book_of(trade.now)] = trade.now.multiplier;
  if (has(trade.names, edit.id)) return;
  trade.names.push_back(edit.id);
  const std::vector<std::string> new_name{edit.id};
  release(trade, &new_name);
}

void Model::release(Booked& trade, const std::vector<std::string>* names) {
  for (;;) {
    const auto next = std::ranges::find_if(pending_, [&](const auto& waiting) {
      return (names == nullptr || has(*names, target_of(waiting.second))) &&
             fits(waiting.second, trade, required_by(waiting.second));
    });
    if (next == pending_.end()) return;
    const TextRow edit = pending_.extract(next).mapped();
    const Fate fate = judge(edit, trade);
    if (fate == Fate::kAccepted) apply(edit, trade);
    late_rejects += static_cast<std::size_t>(fate == Fate::kRejected);
  }
}

}  // namespace deltamatch::test
