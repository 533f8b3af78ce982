// Looks at a run's servers without changing them.
#pragma once

#include "harness/glimpse.hpp"
#include "harness/world/stage.hpp"

namespace idemsim::harness {

GroupSnapshot snapshot_of(const kafka::Cluster& cluster);
Glimpse glimpse_of(Stage& stage, PaymentId order, const std::set<std::string>& keys);

}  // namespace idemsim::harness
