// Any bytes are either refused with an InputError, or play the same way with and without skipping.
#include <cstdint>

#include "base/require.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/run_text.hpp"

namespace {

using namespace idemsim;

void play(harness::Scenario scenario) {
  if (scenario.workload.size() > 100 || scenario.kafka.partitions > 100) return;
  scenario.max_events = 300;

  harness::SimulatedExecutor executor;
  reports::Timeline timeline(scenario, PaymentId{0});
  const auto skipped =
      executor.run(scenario, {[&](const Trace::Entry& entry) { timeline.add(entry); }});
  require(!(reports::run_heading(scenario, skipped) + timeline.render()).empty(),
          "a run has a report");

  const auto played = executor.run(scenario, {.skip_idle = false});
  const auto ended = [](const harness::RunResult& run) {
    return run.ending <= harness::Ending::deadline;
  };
  require(!ended(skipped) || !ended(played) || skipped.trace_hash == played.trace_hash,
          "skipping idle time changes nothing");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    play(harness::ScenarioFile({reinterpret_cast<const char*>(data), size}, "fuzz").read());
  } catch (const InputError&) {
    // A bug in a Lua handler is refused only once the run reaches it.
    return 0;
  }
  return 0;
}
