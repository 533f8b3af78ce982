// Tells what happened to one order in a run. Which order is worth following (`RunResult::focus`)
// is known only when the run is over, so each function here runs the scenario again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "reports/story/diagram.hpp"

namespace idemsim::studies {

/// A change with which the run was played again.
struct CheckedFix {
  /// The change, and what came of it.
  std::string description;
  /// The command that plays the run with the change.
  std::string command;
};

struct Story {
  /// The verdict in one sentence.
  std::string summary;
  /// The command that repeats the run.
  std::string command;
  reports::Diagram diagram;
  std::optional<CheckedFix> fix;
};

/// The orders that a stall leaves waiting have no story. This moves the focus of a stalled run to
/// the order that holds them up.
harness::RunResult with_focus_on_the_cause(harness::SimulatedExecutor& executor,
                                           const harness::Scenario& scenario,
                                           harness::RunResult result);

/// Runs a scenario again for a listener, and checks that it went exactly as before.
void replay(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
            const harness::RunResult& result, Trace::Listener listener);

/// The calls that may have caused the violation for the run's focus, the likeliest first. `subject`
/// names the effect or the invariant. If it is empty, the first that went wrong is meant.
std::vector<harness::HarmfulCall> harmful_calls_in(harness::SimulatedExecutor& executor,
                                                   const harness::Scenario& scenario,
                                                   const harness::RunResult& result,
                                                   Violation violation, std::string subject = "");

/// The order's timeline, with a heading. If other orders have a part in its violation, it tells
/// what the handler does for those too.
std::string timeline_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                        const harness::RunResult& result);

/// Runs the scenario again to find the cause, to choose the events, and to inspect the servers
/// after each chosen event. It explains `violation`, or else the first that the order is involved
/// in.
reports::Diagram diagram_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                            const harness::RunResult& result,
                            std::optional<Violation> violation = {});

Story story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
               const harness::RunResult& result, std::string command);

}  // namespace idemsim::studies
