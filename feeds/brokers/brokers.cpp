#include "feeds/brokers/brokers.hpp"

#include <algorithm>
#include <array>

namespace deltamatch {
namespace {

/// An option that ends is closed at no price.
bool is_priced_at_zero(const Layout& layout, std::span<const std::string_view> cells) {
  const std::string_view price = cells[layout.cell(Field::kPrice)];
  return !price.empty() && price.find_first_not_of("0.") == std::string_view::npos;
}

bool names_an_event(const Layout& layout, std::span<const std::string_view> cells) {
  return has_any(cells[layout.cell(Field::kAction)],
                 {"assigned", "exercise", "split", "merger", "name change", "conversion", "spin", "in lieu",
                  "stock div", "redemption", "cancel"});
}

constexpr std::array kBrokers{Broker{"ibkr-flex", is_priced_at_zero, rewrite_ibkr},
                              Broker{"schwab", names_an_event, rewrite_schwab},
                              Broker{"fidelity", names_an_event, rewrite_fidelity}};

}  // namespace

const Broker* Broker::of(const Profile& profile) {
  const std::string_view name = profile.base != nullptr ? profile.base->name : profile.name;
  const auto* found = std::ranges::find(kBrokers, name, &Broker::profile);
  return found == kBrokers.end() ? nullptr : found;
}

}  // namespace deltamatch
