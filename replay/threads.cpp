#include "replay/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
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

  void serve() {
    try {
      while (const auto slot = take()) {
        stages_.work(*slot);
        hand_in(*slot);
      }
    } catch (...) {
      const std::lock_guard lock(state_);
      failed_ = true;
      freed_.notify_all();
      throw;
    }
  }

  std::exception_ptr take_failure;

 private:
  std::optional<std::size_t> take() {
    const std::lock_guard taking(taking_);
    if (exhausted_) return std::nullopt;
    std::unique_lock lock(state_);
    freed_.wait(lock, [&] { return !free_.empty() || failed_; });
    if (failed_) return std::nullopt;
    // The slot used last is the one still in cache.
    const std::size_t slot = free_.back();
    free_.pop_back();
    order_.push_back(slot);
    lock.unlock();
    try {
      exhausted_ = !stages_.take(slot);
    } catch (...) {
      take_failure = std::current_exception();
      exhausted_ = true;
    }
    return exhausted_ ? std::nullopt : std::optional(slot);
  }

  void hand_in(std::size_t slot) {
    std::unique_lock lock(state_);
    ready_[slot] = true;
    if (std::exchange(finishing_, true)) return;
    while (!failed_ && !order_.empty() && ready_[order_.front()]) {
      const std::size_t next = order_.front();
      lock.unlock();
      stages_.finish(next);
      lock.lock();
      ready_[next] = false;
      order_.pop_front();
      free_.push_back(next);
      freed_.notify_one();
    }
    finishing_ = false;
  }

  const Pipeline& stages_;
  std::mutex taking_;
  bool exhausted_ = false;
  std::mutex state_;
  std::condition_variable freed_;
  std::vector<std::size_t> free_;
  std::deque<std::size_t> order_;
  std::vector<bool> ready_;
  bool finishing_ = false;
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
  run_tasks(threads, threads, [&](std::size_t /*index*/) { state.serve(); });
  if (state.take_failure) std::rethrow_exception(state.take_failure);
}

}  // namespace deltamatch
