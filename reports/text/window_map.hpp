#pragma once

#include <span>
#include <string>

#include "harness/search/search.hpp"

namespace idemsim::reports {

/// A grid with a row for each step of handling a record and a column for each kind of fault. A cell
/// shows the worst result of that one fault at that step.
std::string window_map(std::span<const harness::CrashWindow> windows);

}  // namespace idemsim::reports
