// Hundreds of runs can fail in one way. Diagnosing each of them takes several more runs, with every
// retry played. This remembers the failures that have been diagnosed, so that a run which can only
// lead to the same finding is spared that.
#pragma once

#include <cstdint>
#include <map>

#include "harness/search/search_unit.hpp"

namespace idemsim::studies {

/// As `complexity_of`, but the time from the first order to the last counts as a fault's length
/// does, and a race is no step.
harness::Complexity complexity_with_span(const harness::Scenario& scenario);

class KnownFailures {
 public:
  /// Which later runs, of those in which the handlers behave alike, a diagnosis holds for.
  enum class Scope : std::uint8_t {
    any_faults,
    /// As for a limit, whose cause depends on what the same faults do to the shipped handler.
    the_same_faults_at_greater_lengths,
  };

  void add(const harness::Scenario& scenario, const harness::RunResult& run, Scope scope);
  /// Whether a run that was no less simple has failed in the same way.
  bool contains(const harness::Scenario& scenario, const harness::RunResult& run) const;

 private:
  std::map<std::uint64_t, harness::Complexity> simplest_;
};

}  // namespace idemsim::studies
