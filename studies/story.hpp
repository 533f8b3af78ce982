// Tells what happened to one order in a run. Which order is worth following (`RunResult::focus`)
// is known only when the run is over, so each function here runs the scenario again.
#pragma once

#include <string>

#include "harness/engine/executor/simulated_executor.hpp"
#include "reports/story/diagram.hpp"

namespace idemsim::studies {

struct Story {
  /// The verdict in one sentence.
  std::string summary;
  /// The command that repeats the run.
  std::string command;
  reports::Diagram diagram;
};

/// Runs a scenario again for a listener, and checks that it went exactly as before.
void replay(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
            const harness::RunResult& result, Trace::Listener listener);

/// The order's timeline, with a heading.
std::string timeline_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                        const harness::RunResult& result);

/// Runs the scenario twice more: once to choose the events, and once to inspect the servers after
/// each chosen event.
reports::Diagram diagram_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                            const harness::RunResult& result);

Story story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
               const harness::RunResult& result, std::string command);

}  // namespace idemsim::studies
