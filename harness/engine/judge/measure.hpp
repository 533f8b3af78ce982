// Reads a run's costs off the world.
#pragma once

#include "harness/engine/world/world.hpp"
#include "harness/spec/metrics.hpp"

namespace idemsim::harness {

/// `at` is not before the last event, nor after the next.
Sample sample_of(World& world, Time at);
/// `faults_end` is empty if recovery is not to be measured.
Metrics measure(World& world, Time end, std::optional<Time> faults_end);

}  // namespace idemsim::harness
