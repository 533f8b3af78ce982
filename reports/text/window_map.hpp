#pragma once

#include <span>
#include <string>

#include "harness/search/search.hpp"

namespace idemsim::reports {

/// Such as "after db-insert", or "after db-insert 2" for the second in one delivery.
std::string label_of(const harness::CrashWindow& window);

/// The crash-window map: a grid of steps against single faults.
std::string window_map(std::span<const harness::CrashWindow> windows);

}  // namespace idemsim::reports
