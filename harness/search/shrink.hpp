// Cuts a failing scenario down until no single step, order, member or partition can go.
#pragma once

#include "harness/spec/result.hpp"

namespace idemsim::harness {

struct Failure {
  Scenario scenario;
  RunResult result;
};

/// `scenario` must show the violation. Every step of the outcome fires, and its timed faults are as
/// short as the world's timeouts allow. A stall is never made by leaving no consumer.
Failure shrink(const Scenario& scenario, Violation violation);

}  // namespace idemsim::harness
