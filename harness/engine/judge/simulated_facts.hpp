// Reads the facts that the judge needs from the ledger and the Kafka logs of a simulated world.
#pragma once

#include "harness/engine/judge/judge.hpp"
#include "harness/engine/world/world.hpp"

namespace idemsim::harness {

/// The result refers to the world's scenario and ledger.
Facts facts_in(const World& world, const EndOfRun& end);

}  // namespace idemsim::harness
