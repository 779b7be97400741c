#pragma once

#include "deltamatch/table.hpp"
#include "python/native/frame.hpp"
#include "python/native/interruption.hpp"

namespace deltamatch::bindings {

/// For writing a frame as the command writes its own tables. It borrows both.
Table table_of(const Frame& frame, const Interruption& interruption);

}  // namespace deltamatch::bindings
