// The search on an executor that, like real servers, cannot play everything or repeat a run
// exactly.
#include "harness/engine/executor/executor.hpp"

#include <map>
#include <memory>

#include <gtest/gtest.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "tests/support/play.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::executor_test {
namespace {

using harness::Action;
using harness::Playback;
using harness::PlayOptions;
using harness::Scenario;

// Misses the last fault of each script the first `misses` times that it plays that script.
class UnreliableExecutor final : public harness::Executor {
 public:
  explicit UnreliableExecutor(int misses) : misses_(misses) {}

  harness::Capabilities capabilities() const override {
    return {.deterministic = false, .faults = faults_named("crash,pause"), .longest_fault = 20s};
  }

  Playback play(const Scenario& scenario, const PlayOptions& options) override {
    Scenario played = scenario;
    if (!played.script.empty() && plays_[write_step(played, played.script.back())]++ < misses_)
      played.script.back().when->nth = 1'000;
    return simulator_.play(played, options);
  }

 private:
  int misses_;
  std::map<std::string, int> plays_;
  harness::SimulatedExecutor simulator_;
};

harness::SearchResult search_missing(int misses, const Scenario& world) {
  return harness::search(world, {}, {.make_executor = [misses] {
                           return std::make_unique<UnreliableExecutor>(misses);
                         }});
}

TEST(Executor, ASearchTriesOnlyWhatTheExecutorCanPlay) {
  const auto faults = search_missing(0, baseline_with({})).alphabet.faults;
  ASSERT_FALSE(faults.empty());
  for (const harness::Fault& fault : faults) {
    EXPECT_TRUE(fault.action() == Action::crash || fault.action() == Action::pause);
    EXPECT_LE(fault.duration, 20s);
  }
}

TEST(Executor, AFaultThatDidNotFireIsTriedAgain) {
  const auto result = search_missing(2, baseline_with({"strategy=none"}));
  EXPECT_EQ(result.coverage.not_fired, 0U);
  EXPECT_TRUE(result.coverage.found()[index(Violation::double_charge)]);
}

TEST(Executor, AFaultThatNeverFiresIsNotCovered) {
  const Scenario world = baseline_with({"strategy=inbox", "charge=database"});
  EXPECT_EQ(harness::verdict_of(search_missing(2, world), {}), Verdict::safe);
  const auto result = search_missing(3, world);
  EXPECT_EQ(result.coverage.not_fired, result.runs_by_faults.at(1));
  EXPECT_EQ(harness::verdict_of(result, {}), Verdict::inconclusive);
}

// Fails each run in which retries were skipped, as a handler might that other latencies break.
class ExecutorThatFailsAfterASkip final : public harness::Executor {
 public:
  harness::Capabilities capabilities() const override { return simulator_.capabilities(); }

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
