// A search, for a terminal.
#pragma once

#include <span>
#include <string>

#include "harness/explore.hpp"

namespace idemsim::reports {

/// What goes with a counterexample.
struct Exhibit {
  std::string timeline;
  /// Empty if it was not saved.
  std::string path;
};

std::string search_text(const harness::Exploration& exploration, std::span<const Exhibit> exhibits);

}  // namespace idemsim::reports
