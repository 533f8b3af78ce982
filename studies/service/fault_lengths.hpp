// How long the faults of a real service last. A fault is first played in its shortest length, and
// in the next only if that has done no harm. So a finding has about the shortest fault that shows
// it.
#pragma once

#include <set>

#include "harness/spec/scenario.hpp"
#include "live/executor/service_executor.hpp"

namespace idemsim::studies {

struct FaultLengths {
  std::set<Duration> outages;
  std::set<Duration> delays;
  std::set<Duration> pauses;
  /// How long after the order its event is resent, or the group is rewound.
  std::set<Duration> resends;
  std::set<Duration> rewinds;
  /// As in the Baseline.
  Duration longest_step = std::chrono::seconds(15);
  /// The length of an outage after which the gateway has forgotten a key, if that is not too long.
  Timeout past_the_gateways_keys;

  /// Empty for an action with no length.
  const std::set<Duration>& of(harness::Action action) const;
};

/// None is longer than `longest`.
FaultLengths lengths_for(const harness::Scenario& world, const live::Baseline& baseline,
                         Duration longest);

}  // namespace idemsim::studies
