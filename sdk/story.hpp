#pragma once

#include <string>

#include "harness/engine/executor/simulated_executor.hpp"

namespace idemsim::sdk {

/// The timeline of the result's focus. That order is known only once a run is over, so this plays
/// the scenario a second time.
std::string story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                     const harness::RunResult& result);

/// Plays a scenario again for a listener, and checks that it went exactly as before.
void replay(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
            const harness::RunResult& result, Trace::Listener listener);

}  // namespace idemsim::sdk
