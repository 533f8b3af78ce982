// Makes a failing scenario smaller, until removing any one step, order, member or partition would
// remove the failure.
#pragma once

#include <functional>

#include "harness/engine/executor/executor.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

struct Failure {
  Scenario scenario;
  RunResult result;
};

struct ShrinkOptions {
  /// If set, a smaller scenario is accepted only if this holds too. It keeps the shrinker from
  /// drifting to another bug with the same violation.
  std::function<bool(const Scenario&, const RunResult&)> is_the_same_failure;
  /// Also find, to the second or, from five minutes on, to the minute, how long each fault and each
  /// wait must be.
  bool find_shortest_lengths = false;
  /// Also make each order as plain as it can be, and bring the orders close together.
  bool simplify_orders = false;
  /// Skip the retries in each run, as a search does. The result then fails with skipped retries,
  /// and need not fail in full.
  bool skip_repeats = false;
  /// If this returns true, the smallest scenario so far is the result.
  std::function<bool()> interrupted;
};

/// `scenario` must show the violation. Every step of the result fires, and its timed faults are as
/// short as the world's timeouts allow. A stall is never shrunk to one that merely has no consumer.
Failure shrink(const Scenario& scenario, Violation violation, Executor& executor,
               const ShrinkOptions& options = {});
/// The same, in the simulator.
Failure shrink(const Scenario& scenario, Violation violation);

}  // namespace idemsim::harness
