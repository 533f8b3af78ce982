// Most faults at one call look alike to a handler: five errors that it never tells apart, or eight
// lengths of an outage that all end in the same retries. Where there is no time to play them all,
// a search plays a typical one or two of each group. That is a choice of what to try, and unlike
// pruning it can miss a bug.
#pragma once

#include <vector>

#include "harness/search/placement.hpp"

namespace idemsim::harness {

class FaultGroups {
 public:
  explicit FaultGroups(const FaultPlacer& placer);

  bool is_typical(const Placement& placement) const;

 private:
  bool may_tell_the_error_apart(const Placement& placement) const;

  const FaultPlacer& placer_;
  /// For each fault of the alphabet, whether its length and its mode are typical.
  std::vector<bool> has_a_typical_form_;
};

}  // namespace idemsim::harness
