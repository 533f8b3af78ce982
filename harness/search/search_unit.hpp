// The result of one unit of a search's work. Units are what threads and shards share out, and what
// a store keeps so that a search can be resumed.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <vector>

#include "harness/search/placement.hpp"
#include "harness/search/search.hpp"
#include "harness/search/searched_states.hpp"

namespace idemsim::harness {

/// Orders failing scenarios by how easy they are to understand: the fewest steps first, then the
/// shortest faults, and then the most crashes, since a crash is the most familiar fault.
struct Complexity {
  std::size_t steps = 0;
  Duration total_duration{};
  std::size_t steps_other_than_crashes = 0;

  friend auto operator<=>(const Complexity&, const Complexity&) = default;
};
Complexity complexity_of(const Scenario& scenario);

struct SearchUnit {
  /// What one single fault did, for the crash-window map.
  struct SingleFault {
    sim::Phase phase{};
    Operation operation{};
    std::uint32_t ordinal = 0;
    Action action{};
    CrashWindow::Cell cell;
  };

  Coverage coverage;
  std::vector<SingleFault> single_faults;
  bool interrupted = false;

  /// The scripts of this unit to which the exhaustive search will add a further fault. Only units
  /// of the last level are recorded in a journal, and those have none.
  struct Parent {
    /// The script's last fault.
    Placement placement;
    /// The script without that fault, as a position among the parents of the level above.
    std::size_t parent = 0;
    std::uint64_t children = 0;
    Complexity complexity;
    std::vector<PassedState> states;
  };
  std::vector<Parent> parents;
  bool too_many_children = false;

  /// The simplest failures for which the unit has no scenario, because it was recalled from a
  /// journal, or because their runs skipped retries. The unit is played again if one of them is
  /// simpler than any failure that the search already has.
  std::array<std::optional<Complexity>, violation_count> unconfirmed_failures;

  void keep_unconfirmed(Violation violation, const Complexity& complexity);
};

}  // namespace idemsim::harness
