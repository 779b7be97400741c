#pragma once

#include "feeds/brokers/broker_row.hpp"

/// Brokers write one event as several rows. Each of these takes all the rows of a file, and sets their
/// `rewrite`.
namespace deltamatch {

void rewrite_ibkr(std::span<BrokerRow> rows);
void rewrite_ibkr_csv(std::span<BrokerRow> rows);
void rewrite_thinkorswim(std::span<BrokerRow> rows);
void rewrite_coinbase(std::span<BrokerRow> rows);
void rewrite_revolut(std::span<BrokerRow> rows);
void rewrite_schwab(std::span<BrokerRow> rows);
void rewrite_fidelity(std::span<BrokerRow> rows);

/// How a plain CSV file of one broker is rewritten.
struct Broker {
  /// By the built-in profile that `profile` is or is laid over; null for the other sources.
  static const Broker* of(const Profile& profile);

  std::string_view profile;
  /// False for a row that needs no other. A file of only those is not held.
  bool (*may_need_others)(const Layout& layout, std::span<const std::string_view> cells);
  void (*rewrite)(std::span<BrokerRow> rows);
};

}  // namespace deltamatch
