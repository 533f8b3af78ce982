// Plays a failing scenario with the shipped correct handler in place of the user's. What defeats
// that handler too is not the fault of the user's.
#pragma once

#include <optional>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/spec/diagnosis.hpp"

namespace idemsim::studies {

/// Whether the same faults lead the shipped handler to the same harm as `order` has come to in
/// `scenario`. Its charge stands for a refund or for another effect too.
bool defeats_the_shipped_handler(const harness::Scenario& scenario, Violation violation,
                                 const harness::Diagnosis& diagnosis,
                                 std::optional<PaymentId> order,
                                 harness::SimulatedExecutor& executor);

}  // namespace idemsim::studies
