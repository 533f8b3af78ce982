#pragma once

#include "harness/engine/executor/simulated_executor.hpp"
#include "reports/data/json_parts.hpp"

namespace idemsim::studies {

using reports::Json;

/// The sequence diagram of the result's focus. It plays the scenario twice more: to choose the
/// events, and to look at the servers after each.
Json diagram_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                const harness::RunResult& result);

/// With `summary`, `command` and `diagram`.
Json story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
              const harness::RunResult& result, std::string command);

}  // namespace idemsim::studies
