// Checks the handlers' own invariants against the stores, as a run has left them.
#pragma once

#include <string>
#include <vector>

#include "harness/engine/world/world.hpp"

namespace idemsim::harness {

/// Returns the names of those that do not hold, and reports each in the trace.
std::vector<std::string> check_invariants(World& world);

}  // namespace idemsim::harness
