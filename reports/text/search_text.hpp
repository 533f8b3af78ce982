// The result of `idemsim explore`, as text for a terminal.
#pragma once

#include <span>
#include <string>

#include "harness/explore.hpp"

namespace idemsim::reports {

/// What is shown with a counterexample: the story of its order, and the file that replays it.
struct Exhibit {
  std::string timeline;
  /// Empty if the counterexample was not saved.
  std::string path;
};

std::string search_text(const harness::Exploration& exploration, std::span<const Exhibit> exhibits);

}  // namespace idemsim::reports
