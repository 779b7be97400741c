#pragma once

#include "net/exchange.hpp"
#include "server/state/server_state.hpp"
#include "values/text.hpp"

namespace deltamatch {

/// A request that has found its route. What is wrong with a parameter is thrown as an `HttpError`.
struct Call {
  Exchange& exchange;
  Live& live;
  /// How the server reads trades, unless the request says otherwise.
  const Reading& reading;
  const Reading& statement_reading;

  /// A misspelt filter would otherwise give the wrong rows without a word. `store` is always allowed, and
  /// must be this one's id.
  void allow_only(std::initializer_list<std::string_view> names) const;
  /// Trimmed; empty if it is not given.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const;
  /// The first of `choices` if it is not given.
  [[nodiscard]] std::string_view choice(std::string_view name,
                                        std::initializer_list<std::string_view> choices) const;
  /// Of a list joined by commas.
  [[nodiscard]] std::vector<std::string> items(std::string_view name) const;

  /// The numbers of a cursor, `STORE:N:N…`. A single one may come without its store.
  [[nodiscard]] std::vector<std::uint64_t> cursor(std::string_view name, std::string_view text,
                                                  std::size_t count) const;

  /// Of a write: the name of its token.
  [[nodiscard]] std::string author() const { return exchange.sender.empty() ? "http" : exchange.sender; }

  /// An object that names the store, and then has these.
  [[nodiscard]] json::object reply_object(json::object members = {}) const;
  /// For a reply that may be large.
  [[nodiscard]] std::unique_ptr<Spool> new_spool() const {
    return std::make_unique<Spool>(live.store.folder());
  }
  void require_this_store(std::string_view id) const;
};

/// An object left open after one more key, for a value that is too large to hold.
std::string open_at(const json::object& members, std::string_view key);

json::array to_json(const std::vector<Date>& dates);

/// A 409, whose `code` tells a program which it is.
HttpError conflict(std::string_view code, const std::string& message);

std::uint64_t whole_number(std::string_view name, std::string_view text);

}  // namespace deltamatch
