// Edits that make a scenario smaller. A step that names a removed order or consumer is removed too.
#pragma once

#include <span>
#include <vector>

#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

Scenario without_steps(Scenario scenario, std::size_t first, std::size_t count);
/// `kept` must be sorted, and not empty.
Scenario with_only_orders(const Scenario& scenario, std::span<const PaymentId> kept);
Scenario without_member(Scenario scenario, std::size_t member);
Scenario with_partitions(Scenario scenario, int partitions);

/// Drops the consumers that no step starts, and numbers the rest as reading a file would.
Scenario tidied(Scenario scenario);

}  // namespace idemsim::harness
