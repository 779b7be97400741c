#pragma once

#include "store/kept_breaks.hpp"

namespace deltamatch {

/// Against each counterparty's latest positions up to `last`, as at the end of their date. Each has the `seq`
/// of its statement.
std::vector<Break> position_breaks(const Stored& stored, Seq version, const KeptBreaks& kept,
                                   Date last = Date::max());

}  // namespace deltamatch
