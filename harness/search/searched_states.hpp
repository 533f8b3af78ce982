// Keeps the exhaustive search from continuing twice from one state. After a crash before the charge
// and after a lost reply before it, the order is delivered again to stores that hold nothing. The
// faults that can follow need to be tried after only one of the two.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "harness/search/alphabet.hpp"
#include "harness/search/branching.hpp"
#include "harness/search/search.hpp"

namespace idemsim::harness {

/// A quiet point of a script's run.
struct PassedState {
  std::uint64_t digest = 0;
  /// How many of the script's children add their fault at an earlier point.
  std::uint64_t children_before = 0;
};

/// The value for `PlayOptions::state_horizon`. It is empty if the search must not merge states.
std::optional<Duration> state_horizon_for(const Scenario& world, const SearchPlan& plan,
                                          const Alphabet& alphabet);

/// The quiet points of a run, in order. `children` are the run's: first those that depend on a
/// store's history, and then the others in order of point.
std::vector<PassedState> states_passed_by(const Playback& run, std::span<const Branch> children);

class SearchedStates {
 public:
  /// How many of a script's children, counting from the first, must be played. The others come
  /// after a state that another script's children cover. Ask for the scripts with the fewest faults
  /// first.
  std::uint64_t children_to_play(std::span<const PassedState> states, std::uint64_t children);

 private:
  std::set<std::uint64_t> digests_;
};

}  // namespace idemsim::harness
