// What the search relies on in an executor, and what it does if skipping retries changes a result.
#include "harness/engine/executor/executor.hpp"

#include <memory>

#include <gtest/gtest.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "tests/support/play.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::executor_test {
namespace {

using harness::Action;
using harness::Playback;
using harness::PlayOptions;
using harness::Scenario;

// Fails each run in which retries were skipped, as a handler might that other latencies break.
class ExecutorThatFailsAfterASkip final : public harness::Executor {
 public:
  Playback play(const Scenario& scenario, const PlayOptions& options) override {
    Playback run = simulator_.play(scenario, options);
    if (run.result.skipped > Duration::zero())
      run.result.findings.push_back({.violation = Violation::stall});
    return run;
  }

 private:
  harness::SimulatedExecutor simulator_;
};

TEST(Executor, AFailureThatShowsOnlyWithSkippedRetriesIsNotSafe) {
  const Scenario world = baseline_with({"strategy=inbox", "charge=database"});
  const harness::SearchPlan plan{.faults = faults_named("outage:database")};
  EXPECT_EQ(harness::verdict_of(harness::search(world, plan, {}), plan), Verdict::safe);
  const auto result = harness::search(world, plan, {.make_executor = [] {
                                        return std::make_unique<ExecutorThatFailsAfterASkip>();
                                      }});
  EXPECT_EQ(harness::verdict_of(result, plan), Verdict::inconclusive);
}

TEST(Executor, AStepThatTheHookAddsPlaysAsItDoesFromTheScript) {
  Scenario scenario = baseline_with({"strategy=none"});
  bool added = false;
  const auto crash_after_the_charge = [&added](const harness::FaultPoint& point) {
    const bool fits =
        point.trigger.operation == Operation::charge && point.trigger.phase == sim::Phase::after;
    if (!fits || std::exchange(added, true)) return std::optional<harness::Step>();
    return std::optional(harness::Step{.when = point.trigger, .action = Action::crash});
  };
  harness::SimulatedExecutor executor;
  const Playback run = executor.play(scenario, {.hook = crash_after_the_charge});
  EXPECT_TRUE(scenario.script.empty());
  EXPECT_EQ(run.result.violations(), std::vector{Violation::double_charge});
  scenario.script = run.added_steps;
  EXPECT_EQ(executor.run(scenario).trace_hash, run.result.trace_hash);
}

}  // namespace
}  // namespace idemsim::test::executor_test
