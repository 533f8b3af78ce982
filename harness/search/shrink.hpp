// Makes a failing scenario smaller, until removing any one step, order, member or partition would
// remove the failure.
#pragma once

#include "harness/engine/executor/executor.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

struct Failure {
  Scenario scenario;
  RunResult result;
};

/// `scenario` must show the violation. Every step of the result fires, and its timed faults are as
/// short as the world's timeouts allow. A stall is never shrunk to one that merely has no consumer.
Failure shrink(const Scenario& scenario, Violation violation, Executor& executor);
/// The same, in the simulator.
Failure shrink(const Scenario& scenario, Violation violation);

}  // namespace idemsim::harness
