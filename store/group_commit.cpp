#include "store/group_commit.hpp"

#include <semaphore.h>

#include <utility>

namespace deltamatch {

/// It is woken without the lock, for which a whole group would otherwise queue.
struct GroupCommit::Request {
  explicit Request(Step own) : step(own) { sem_init(&woken, 0, 0); }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() { sem_destroy(&woken); }

  Step step;
  sem_t woken{};
  std::exception_ptr failure;
  /// If it is woken and not done, it commits the next group.
  bool done = false;
};

void GroupCommit::run(Step step) {
  Request request(step);
  std::unique_lock lock(mutex_);
  waiting_.push_back(&request);
  if (std::exchange(committing_, true)) {
    lock.unlock();
    while (sem_wait(&request.woken) != 0) continue;
    if (request.failure) std::rethrow_exception(request.failure);
    if (request.done) return;
    lock.lock();
  }
  const std::vector<Request*> group = std::exchange(waiting_, {});
  lock.unlock();
  std::exception_ptr failure;
  try {
    std::vector<Step> steps;
    steps.reserve(group.size());
    for (const Request* member : group) steps.push_back(member->step);
    commit_(steps);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  committing_ = !waiting_.empty();
  Request* const next = committing_ ? waiting_.front() : nullptr;
  lock.unlock();
  if (next != nullptr) sem_post(&next->woken);
  for (Request* member : group) {
    member->failure = failure;
    member->done = true;
    sem_post(&member->woken);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace deltamatch
