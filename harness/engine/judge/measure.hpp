// Works out what a run cost, from the world's counters and the ledger.
#pragma once

#include <span>

#include "harness/engine/world/world.hpp"
#include "harness/spec/metrics.hpp"

namespace idemsim::harness {

/// `at` must lie between the last event that was played and the next one.
Sample sample_of(World& world, Time at);
/// `faults_end` is empty if recovery is not to be measured.
Metrics measure(World& world, Time end, std::optional<Time> faults_end);

/// Only the figures that follow from the orders' accounts.
Metrics measure_orders(const Scenario& scenario, std::span<const Ledger::Account> accounts,
                       std::optional<Time> faults_end);

}  // namespace idemsim::harness
