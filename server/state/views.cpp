#include "server/state/views.hpp"

#include <algorithm>

namespace deltamatch {
namespace {

constexpr std::size_t kMostViews = 32;
/// The latest view is kept whatever its size.
constexpr std::size_t kMostBytesKept = std::size_t{256} << 20;

}  // namespace

Views::Chosen Views::find(const std::string& key, const RowChoice& choice,
                          const std::function<View()>& make) {
  Chosen chosen;
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = std::ranges::find(entries_, key, &Entry::key); known != entries_.end())
      chosen = {known->chosen.view, known->choice == choice ? known->chosen.rows : nullptr};
  }
  if (!chosen.view) chosen.view = std::make_shared<const View>(make());
  if (!chosen.rows)
    chosen.rows = std::make_shared<const std::vector<std::uint32_t>>(chosen.view->table.choose(choice));

  const std::lock_guard lock(mutex_);
  entries_.remove_if([&](const Entry& entry) { return entry.key == key; });
  std::size_t bytes = chosen.view->table.bytes();
  std::size_t count = 1;
  entries_.remove_if([&](const Entry& entry) {
    return (bytes += entry.chosen.view->table.bytes()) > kMostBytesKept || ++count > kMostViews;
  });
  entries_.push_front({key, choice, chosen, Clock::now()});
  return chosen;
}

void Views::release_idle() {
  const std::lock_guard lock(mutex_);
  entries_.remove_if(
      [](const Entry& entry) { return Clock::now() - entry.last_used > std::chrono::minutes(2); });
}

}  // namespace deltamatch
