// The result of `idemsim explore`, as text for a terminal.
#pragma once

#include <span>
#include <string>

#include "studies/explore.hpp"

namespace idemsim::reports {

/// What is shown with a counterexample: the story of its order, and the file that replays it.
struct CounterexampleStory {
  std::string timeline;
  /// Empty if the counterexample was not saved.
  std::string path;
};

std::string search_text(const studies::Exploration& exploration,
                        std::span<const CounterexampleStory> stories);

}  // namespace idemsim::reports
