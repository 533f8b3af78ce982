#include "sdk/story.hpp"

#include "base/require.hpp"
#include "base/text.hpp"
#include "reports/story/timeline.hpp"

namespace idemsim::sdk {

void replay(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
            const harness::RunResult& result, Trace::Listener listener) {
  require(executor.run(scenario, {std::move(listener)}).trace_hash == result.trace_hash,
          "a scenario plays the same way twice");
}

std::string story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                     const harness::RunResult& result) {
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Timeline timeline(scenario, order);
  replay(executor, scenario, result,
         [&timeline](const Trace::Entry& entry) { timeline.add(entry); });
  return "\n" + hanging("", "What happened to order " + scenario.workload[order].id + ":") +
         timeline.render() + "\n";
}

}  // namespace idemsim::sdk
