#include "feeds/brokers/brokers.hpp"

#include <algorithm>
#include <array>

namespace deltamatch {
namespace {

/// An option that ends is closed at no price, a conid may change its symbol, and a confirmation has a Price.
bool may_be_more_than_a_trade(const Layout& layout, std::span<const std::string_view> cells) {
  const std::string_view price = cells[layout.cell(Field::kPrice)];
  return (!price.empty() && price.find_first_not_of("0.") == std::string_view::npos) ||
         std::ranges::any_of(layout.names, [](const std::string& name) {
           return is_any(name, {"conid", "price"});
         });
}

bool always(const Layout& /*layout*/, std::span<const std::string_view> /*cells*/) {
  return true;
}

bool names_an_event(const Layout& layout, std::span<const std::string_view> cells) {
  return has_any(cells[layout.cell(Field::kAction)],
                 {"assigned", "exercise", "split", "merger", "name change", "conversion", "spin", "in lieu",
                  "stock div", "redemption", "cancel"});
}

constexpr std::array kBrokers{
    Broker{"ibkr-flex", may_be_more_than_a_trade, rewrite_ibkr_csv},
    Broker{"coinbase", always, rewrite_coinbase}, Broker{"revolut", always, rewrite_revolut},
    Broker{"schwab", names_an_event, rewrite_schwab}, Broker{"fidelity", names_an_event, rewrite_fidelity}};

}  // namespace

const Broker* Broker::of(const Profile& profile) {
  const std::string_view name = profile.base != nullptr ? profile.base->name : profile.name;
  const auto* found = std::ranges::find(kBrokers, name, &Broker::profile);
  return found == kBrokers.end() ? nullptr : found;
}

}  // namespace deltamatch
