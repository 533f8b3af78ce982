// A handler may take another path for some amounts or payloads, or at some times of the day or the
// week. This plays one order with no fault with many of those, to find one example of each path.
// Each example then becomes a world, and gets every short fault.
#pragma once

#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "studies/verify/subject.hpp"

namespace idemsim::studies {

struct PathExample {
  Cents amount{};
  Time at;
  /// The field of the payload that differs from its default, if any.
  Row value;
};

/// One for each path but that of the order in `world`, which has just one.
std::vector<PathExample> examples_of_other_paths(const VerifyWorld& world,
                                                 harness::SimulatedExecutor& executor);

/// Whether the handlers do something for the second record of `world`, which is a cancellation, and
/// something else than they would for a payment.
bool acts_on_cancellations(const VerifyWorld& world, harness::SimulatedExecutor& executor);

}  // namespace idemsim::studies
