// Lists the faults that the exhaustive search could add next to a script, given the fault points
// that the script's run passed.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/engine/executor/executor.hpp"
#include "harness/search/placement.hpp"

namespace idemsim::harness {

struct Branch {
  Placement placement;
  /// Another branch of the same run, or the same faults in another order, has the same outcome.
  bool redundant = false;
  /// As its action's row says.
  bool depends_on_store_history = false;
};

/// `last` is the script's last added fault, or null if it has none. Faults are added in the order
/// in which they fire, so the run needs to record only the points from that fault's on.
PlayOptions options_for_branching(const Placement* last);

/// Appends the branches at the first of `points`. The others are those that the run passed later.
void add_branches_at(std::span<const FaultPoint> points, const FaultPlacer& placer,
                     const Placement* last, std::vector<Branch>& branches);

/// In order of point. Empty if there are too many to hold.
std::optional<std::vector<Branch>> branches_of(const Playback& run, const FaultPlacer& placer,
                                               const Placement* last);

}  // namespace idemsim::harness
