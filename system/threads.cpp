#include "system/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace deltamatch {
namespace {

class PipelineRun {
 public:
  PipelineRun(const Pipeline& stages, std::size_t slots) : stages_(stages), ready_(slots) {
    for (std::size_t slot = 0; slot < slots; ++slot) free_.push_back(slot);
  }

  void serve(bool finishes) {
    std::unique_lock lock(state_);
    try {
      while (!failed_ && (!exhausted_ || (finishes && !order_.empty()))) {
        if (finishes && !order_.empty() && ready_[order_.front()]) {
          finish_next(lock);
        } else if (!exhausted_ && !taking_ && !free_.empty()) {
          take_and_work(lock);
        } else {
          changed_.wait(lock);
        }
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      failed_ = true;
      changed_.notify_all();
      throw;
    }
  }

  std::exception_ptr take_failure;

 private:
  void take_and_work(std::unique_lock<std::mutex>& lock) {
    // The slot used last is the one still in cache.
    const std::size_t slot = free_.back();
    free_.pop_back();
    taking_ = true;
    lock.unlock();
    bool taken = false;
    try {
      taken = stages_.take(slot);
    } catch (...) {
      take_failure = std::current_exception();
    }
    lock.lock();
    taking_ = false;
    exhausted_ = !taken;
    changed_.notify_all();
    if (!taken) return;
    order_.push_back(slot);
    lock.unlock();
    stages_.work(slot);
    lock.lock();
    ready_[slot] = true;
    changed_.notify_all();
  }

  void finish_next(std::unique_lock<std::mutex>& lock) {
    const std::size_t slot = order_.front();
    lock.unlock();
    stages_.finish(slot);
    lock.lock();
    ready_[slot] = false;
    order_.pop_front();
    free_.push_back(slot);
    changed_.notify_all();
  }

  const Pipeline& stages_;
  std::mutex state_;
  std::condition_variable changed_;
  std::vector<std::size_t> free_;
  std::deque<std::size_t> order_;
  std::vector<bool> ready_;
  bool taking_ = false;
  bool exhausted_ = false;
  bool failed_ = false;
};

}  // namespace

unsigned thread_count(unsigned wanted) {
  if (wanted != 0) return wanted;
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : 1;
}

void run_tasks(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::once_flag first_failure;
  std::exception_ptr failure;
  const auto serve = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) task(index);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
      next = count;
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t started = 1; started < std::min<std::size_t>(threads, count); ++started)
      others.emplace_back(serve);
    serve();
  }
  if (failure) std::rethrow_exception(failure);
}

void Pipeline::run(unsigned threads) const {
  PipelineRun state(*this, slots_for(threads));
  run_tasks(threads, threads, [&](std::size_t index) { state.serve(index == 0); });
  if (state.take_failure) std::rethrow_exception(state.take_failure);
}

}  // namespace deltamatch
