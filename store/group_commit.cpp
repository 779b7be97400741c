#include "store/group_commit.hpp"

#include <utility>

namespace deltamatch {

void GroupCommit::run(Step step) {
  Request request{step};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&request);
  request.woken.wait(lock, [&] { return request.done || !committing_; });
  if (!request.done) {
    committing_ = true;
    const std::vector<Request*> group = std::exchange(waiting_, {});
    lock.unlock();
    try {
      std::vector<Step> steps;
      steps.reserve(group.size());
      for (const Request* member : group) steps.push_back(member->step);
      commit_(steps);
    } catch (...) {
      request.failure = std::current_exception();
    }
    lock.lock();
    committing_ = false;
    if (!waiting_.empty()) waiting_.front()->woken.notify_one();
    for (Request* member : group) {
      member->failure = request.failure;
      member->done = true;
      member->woken.notify_one();
    }
  }
  if (request.failure) std::rethrow_exception(request.failure);
}

}  // namespace deltamatch
