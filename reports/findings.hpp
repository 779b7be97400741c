#pragma once

#include <map>
#include <string>

#include "deltamatch/tables.hpp"
#include "engine/daily/daily_table.hpp"

namespace deltamatch {

/// What a report has to say beside its figures. Each subject is named once, by its first finding.
struct Findings {
  /// `message` is called only if the subject is new.
  template <class Message>
  void lack(std::string subject, Message message) {
    if (const auto [entry, is_new] = missing.try_emplace(std::move(subject)); is_new)
      entry->second = message();
  }
  template <class Message>
  void doubt(std::string_view cause, const BookKey& book, Message message) {
    Warning* warning = first_of(cause, book);
    if (warning != nullptr) warning->message = message();
  }
  void doubt_row(std::string_view cause, const DailyTable& daily, Slot slot, const BookKey& book,
                 const std::string& message) {
    Warning* warning = first_of(cause, book);
    if (warning == nullptr) return;
    const Row row = daily[slot];
    warning->id = row.id();
    warning->file = daily.sources[row.source];
    warning->line = row.line;
    warning->message = message;
  }

  void add(Findings& later) {
    missing.merge(later.missing);
    warnings.merge(later.warnings);
  }

  std::map<std::string, std::string> missing;
  std::map<std::array<std::string, 3>, Warning> warnings;

 private:
  Warning* first_of(std::string_view cause, const BookKey& book) {
    const std::array key{std::string(cause), std::string(book.account), std::string(book.symbol)};
    const auto [entry, is_new] = warnings.try_emplace(key);
    if (!is_new) return nullptr;
    entry->second = {.kind = Warning::Kind::kAssumed, .account = key[1], .symbol = key[2], .cause = key[0]};
    return &entry->second;
  }
};

}  // namespace deltamatch
