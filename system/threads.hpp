#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>

namespace deltamatch {

/// `wanted`, or for 0 the number of processors that this process may use.
unsigned thread_count(unsigned wanted);

/// Runs `task(0)` to `task(count - 1)` on up to `threads` threads, this one among them, and then rethrows an
/// exception, if there was any.
void run_tasks(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& task);

/// A fixed number of threads. Destroying it waits for the jobs given.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads);
  ~ThreadPool();

  /// `done` follows on the same thread, with what `job` threw, if anything.
  void post(std::function<void()> job, std::function<void(std::exception_ptr)> done);

 private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

/// A stream of items in three stages. `take` and `finish` see the items in order, one at a time; `work` runs
/// on all threads. Items live in `slots_for(threads)` numbered slots, which bounds the memory.
///
/// One thread does all the finishing, which keeps what that touches in one cache. While the next item is not
/// ready it works like the others.
struct Pipeline {
  /// False when there are no more.
  std::function<bool(std::size_t slot)> take;
  std::function<void(std::size_t slot)> work;
  std::function<void(std::size_t slot)> finish;

  static std::size_t slots_for(unsigned threads) { return threads == 1 ? 1 : 3 * std::size_t{threads}; }

  /// If `take` throws, the items taken before it are still finished, so the outcome does not depend on
  /// timing.
  void run(unsigned threads) const;
};

}  // namespace deltamatch
