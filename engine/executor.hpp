#pragma once

#include <cstddef>
#include <functional>

namespace deltamatch {

/// Runs `task(0)` to `task(count - 1)`, in any order and on any threads, and returns when all are done.
/// The engine starts no thread of its own.
using Executor = std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

}  // namespace deltamatch
