#include "deltamatch/reports.hpp"
#include "store/kept_prices.hpp"

namespace deltamatch {
namespace {

void read_own(Prices& prices, bool are_marks, const std::string& name, std::string_view text) {
  if (text.empty()) return;
  MemoryBytes bytes(text);
  are_marks ? read_marks(prices, name, bytes, Reading()) : read_rates(prices, name, bytes, Reading(), "");
}

std::filesystem::path kept_in(const std::filesystem::path& store, bool are_marks) {
  return store / (are_marks ? kKeptMarks : kKeptRates);
}

void read_kept(Prices& prices, const std::filesystem::path& store, bool are_marks) {
  const std::filesystem::path file = kept_in(store, are_marks);
  read_own(prices, are_marks, file, read_kept_prices(file));
}

}  // namespace

Prices read_prices(const PriceFiles& files, const Reading& reading, const std::string& base) {
  Prices prices;
  for (const std::string& path : files.marks) read_marks(prices, path, reading);
  for (const std::string& path : files.rates) read_rates(prices, path, reading, base);
  if (files.store.empty()) return prices;
  read_kept(prices, files.store, true);
  if (!base.empty()) read_kept(prices, files.store, false);
  return prices;
}

std::size_t keep_prices(const std::filesystem::path& store, bool are_marks,
                        const std::function<std::size_t(Prices&)>& add, bool is_dry_run) {
  Prices prices;
  read_kept(prices, store, are_marks);
  const std::size_t count = add(prices);
  TextOutput draft;
  (are_marks ? marks_table(prices) : rates_table(prices)).write(TableFormat::kCsv, draft);
  // Or one post could stop every report, and the post that would mend it.
  prices = {};
  read_own(prices, are_marks, "nothing is kept, as the store could not read its prices back", draft.text);
  if (!is_dry_run) write_kept_prices(kept_in(store, are_marks), std::move(draft.text));
  return count;
}

}  // namespace deltamatch
