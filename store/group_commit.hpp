#pragma once

#include <absl/functional/function_ref.h>

#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

namespace deltamatch {

/// Lets the writes that come while a sync is under way share the next one. The first of them does the work of
/// all, so a lone write passes between no threads.
class GroupCommit {
 public:
  using Step = absl::FunctionRef<void()>;

  /// `commit` runs the steps in order, and makes them durable. No two calls to it overlap.
  explicit GroupCommit(std::function<void(std::span<const Step>)> commit) : commit_(std::move(commit)) {}

  /// Returns once `step` is committed, or throws what its group's commit threw.
  void run(Step step);

 private:
  struct Request;

  std::function<void(std::span<const Step>)> commit_;
  std::mutex mutex_;
  std::vector<Request*> waiting_;
  bool committing_ = false;
};

}  // namespace deltamatch
