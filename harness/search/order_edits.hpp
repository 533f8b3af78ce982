// Edits that make the listed orders of a scenario plainer, so that whatever is still unusual about
// them after shrinking is something that the failure needs.
#pragma once

#include <cstddef>
#include <optional>

#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

std::size_t ways_to_simplify(const Workload& workload);

/// `edit` is below `ways_to_simplify`. The result is empty if that edit would change nothing.
std::optional<Scenario> with_simpler_orders(Scenario scenario, std::size_t edit);

}  // namespace idemsim::harness
