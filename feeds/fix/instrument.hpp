#pragma once

#include <string>
#include <string_view>

namespace deltamatch {

/// What a report, or one of its legs, says of its instrument.
///
/// Venues leave out a tag that they think redundant, so a tag joins the symbol only where the others do not
/// name the instrument already.
struct FixInstrument {
  [[nodiscard]] std::string symbol() const;
  /// Tag 55, the maturity, 201 and 202 alone, which is how older stores have it.
  [[nodiscard]] std::string plain_symbol() const;

  /// As for most shares, where both symbols are tag 55.
  [[nodiscard]] bool is_ticker_alone() const;
  /// Whether 167 or 201 says that it is a future or an option.
  [[nodiscard]] bool is_stated_derivative() const;
  [[nodiscard]] bool is_derivative() const;
  /// An exchange's own name for the contract, as ESZ6, or an OCC symbol; empty if there is none.
  [[nodiscard]] std::string_view contract_code() const;
  /// C or P; empty if it is not known.
  [[nodiscard]] std::string_view right() const;
  /// As yyyymm or yyyymmdd.
  [[nodiscard]] std::string maturity() const;

  std::string_view ticker, suffix, id, id_source, description, type, cfi, month, day, date, put_or_call;
  std::string strike;
};

}  // namespace deltamatch
