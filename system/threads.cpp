#include "system/threads.hpp"

#include <absl/cleanup/cleanup.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

// After <utility>, which Asio takes for granted.
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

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
  const auto serve = [&] {
    const absl::Cleanup stop_the_others = [&] { next = count; };
    for (std::size_t index = next++; index < count; index = next++) task(index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t started = 1; started < std::min<std::size_t>(thread_count(threads), count); ++started)
    others.push_back(std::async(std::launch::async, serve));
  serve();
  for (std::future<void>& other : others) other.get();
}

struct ThreadPool::Threads : boost::asio::thread_pool {
  using thread_pool::thread_pool;
};

ThreadPool::ThreadPool(unsigned threads) : threads_(std::make_unique<Threads>(threads)) {}

ThreadPool::~ThreadPool() {
  threads_->join();
}

void ThreadPool::post(std::function<void()> job, std::function<void(std::exception_ptr)> done) {
  boost::asio::post(threads_->get_executor(), [job = std::move(job), done = std::move(done)] {
    std::exception_ptr failure;
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    done(failure);
  });
}

void Pipeline::run(unsigned threads) const {
  PipelineRun state(*this, slots_for(threads));
  run_tasks(threads, threads, [&](std::size_t index) { state.serve(index == 0); });
  if (state.take_failure) std::rethrow_exception(state.take_failure);
}

}  // namespace deltamatch
