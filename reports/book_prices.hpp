#pragma once

#include <optional>
#include <vector>

#include "deltamatch/reports.hpp"
#include "engine/delta/lot.hpp"
#include "reports/findings.hpp"

namespace deltamatch {

/// An amount in the book's currency, times `base` ÷ `own`, is one in the report's.
struct Rate {
  Decimal base = 1, own = 1;

  [[nodiscard]] Decimal convert(Decimal amount) const {
    return base == own ? amount : scale_money(amount, base, own);
  }
};

/// A mark or a rate.
struct Dated {
  Date date;
  Decimal value;
};

/// The marks and the rates that one book needs. What is missing or stale goes to the findings.
class BookPrices {
 public:
  /// `events` are the splits and spin-offs of its symbol, in any account.
  BookPrices(const ReportOptions& options, const BookKey& book, Findings& findings,
             std::span<const TakenEvent> events = {});

  /// Whether the report's currency is not the book's.
  [[nodiscard]] bool converts() const { return !options_.base.empty() && currency_ != options_.base; }
  [[nodiscard]] std::string_view own_currency() const { return currency_; }
  [[nodiscard]] std::string_view report_currency() const {
    return options_.base.empty() ? currency_ : options_.base;
  }

  std::optional<Decimal> mark(Date date);
  /// Whether the last mark that was found names no currency.
  [[nodiscard]] bool is_mark_bare() const { return is_bare_; }
  std::optional<Rate> rate(Date date);

 private:
  /// Both are in units for one of a third currency. Null is that currency itself.
  struct Cross {
    const Prices::Series *base, *own;
  };

  void find_marks();
  void find_crosses();
  [[nodiscard]] std::optional<Dated> latest_mark(Date date, const Prices::Series** from = nullptr) const;
  [[nodiscard]] std::optional<Dated> first_mark_from(Date date) const;
  void check_mark(const Dated& mark, Date wanted);
  void check_against(const TakenEvent& event, const Dated& mark, Date wanted);
  std::optional<Rate> look_up_rate(Date date);

  const ReportOptions& options_;
  BookKey book_;
  std::string currency_;
  /// The same, or pounds for pence.
  std::string rated_currency_;
  Findings& findings_;
  std::span<const TakenEvent> events_;
  std::vector<const Prices::Series*> marks_;
  const Prices::Series* bare_marks_ = nullptr;
  bool is_bare_ = false;
  /// Set if the symbol has marks only in currencies that will not do.
  std::string marked_in_;
  std::vector<Cross> crosses_;
  absl::flat_hash_map<std::int64_t, std::optional<Rate>> rates_;
};

}  // namespace deltamatch
