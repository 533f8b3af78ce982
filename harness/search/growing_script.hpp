// A world's script with the faults that the exhaustive search has added to it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/search/placement.hpp"
#include "harness/search/search_round.hpp"
#include "harness/search/shrink.hpp"

namespace idemsim::harness {

class GrowingScript {
 public:
  explicit GrowingScript(const FaultPlacer& chosen) : placer(chosen), scenario(chosen.world()) {}

  void push(const Placement& placement);
  void pop();
  const Fault& fault_of(const Placement& placement) const {
    return placer.alphabet().faults[placement.fault];
  }
  /// The kind of each added fault.
  std::vector<std::size_t> kinds() const;

  const FaultPlacer& placer;
  Scenario scenario;
  /// One for each added fault.
  std::vector<Placement> placements;
};

/// Plays the script with no retry skipped. A fault that was placed after skipped retries is moved
/// to the same call of the full run, at the nearest time. The result is empty if there is no such
/// call, or if the search is being interrupted, which is noted in `unit`.
std::optional<Failure> play_in_full(const SearchRound& round, Executor& executor,
                                    const GrowingScript& script, SearchUnit& unit);

}  // namespace idemsim::harness
