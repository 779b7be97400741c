#include "server/state/write_queue.hpp"

namespace deltamatch {

void WriteQueue::book(Booking& batch, Done done) {
  std::unique_lock lock(mutex_);
  waiting_.emplace_back(&batch, std::move(done));
  if (std::exchange(is_committing_, true)) return;
  for (; !waiting_.empty(); lock.lock()) {
    const auto group = std::exchange(waiting_, {});
    lock.unlock();
    std::vector<Booking> batches;
    batches.reserve(group.size());
    for (const auto& [waiting, tell] : group) batches.push_back(std::move(*waiting));
    std::exception_ptr failure;
    try {
      live_.book("http", batches);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    for (std::size_t at = 0; at < group.size(); ++at) {
      *group[at].first = std::move(batches[at]);
      group[at].second(failure);
    }
  }
  is_committing_ = false;
}

}  // namespace deltamatch
