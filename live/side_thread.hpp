#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace deltamatch {

/// Runs one job at a time beside its caller. Starting a thread for each would take as long as a sync does.
class SideThread {
 public:
  /// Returns once both are done, and throws what either threw.
  template <class There, class Here>
  void run(There there, Here here) {
    std::packaged_task<void()> job(there);
    std::future<void> done = job.get_future();
    {
      const std::lock_guard lock(mutex_);
      job_ = std::move(job);
    }
    given_.notify_one();
    try {
      here();
    } catch (...) {
      done.wait();
      throw;
    }
    done.get();
  }

 private:
  void serve(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_); given_.wait(lock, stop, [this] { return job_.valid(); });
         lock.lock()) {
      std::packaged_task<void()> job = std::move(job_);
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any given_;
  std::packaged_task<void()> job_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace deltamatch
