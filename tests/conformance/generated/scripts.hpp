// Draws the orders and the script for a world. The faults are a search's own, and each is placed at
// a point that the simulator reaches with the earlier ones.
#pragma once

#include "harness/spec/scenario.hpp"

namespace idemsim::conformance {

inline constexpr std::uint32_t most_orders = 4;

/// The world with a spare consumer, which a script may start.
harness::Scenario with_a_spare(harness::Scenario world);

/// One to three faults, all of which `live` can play. Each `number` gives its orders other ids.
harness::Scenario generate_script(const harness::Scenario& world, std::uint32_t number);
/// The same script with one of its faults made to last from 20 minutes to two days, if any has a
/// length.
harness::Scenario with_a_long_fault(harness::Scenario scenario);
bool is_long(const harness::Scenario& scenario);

}  // namespace idemsim::conformance
