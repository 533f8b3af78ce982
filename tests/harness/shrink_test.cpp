#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/search/scenario_edits.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::shrink_test {
namespace {

using harness::Failure;
using harness::ScenarioFile;
using harness::SimulatedExecutor;

bool shows(const harness::Scenario& scenario, Violation violation) {
  const harness::RunResult result = SimulatedExecutor().run(harness::tidied(scenario));
  return result.find(violation) != nullptr &&
         (violation != Violation::stall || !result.no_consumer_left);
}

TEST(Shrink, CutsAThousandOrdersAndTwentyRandomFaultsDownToThree) {
  const auto world = baseline_with(
      {"strategy=redis-setnx", "workload.count=1000", "workload.rate=10", "group.members=A,B,C"});

  int shrunk = 0;
  for (std::uint64_t seed = 1; shrunk < 3; ++seed) {
    const harness::Scenario faulty = harness::with_random_faults(world, {.longest = 10min}, seed);
    if (faulty.script.size() < 20) continue;
    for (const Violation violation : SimulatedExecutor().run(faulty).violations()) {
      const Failure small = harness::shrink(faulty, violation);
      EXPECT_LE(small.scenario.workload.size(), 3U) << seed;
      EXPECT_LE(small.scenario.script.size(), 3U) << seed;
      EXPECT_TRUE(shows(small.scenario, violation));
      ++shrunk;
    }
  }
}

TEST(Shrink, MovesStepsThatFireAtATimeOntoTheOrderThatTheyHarm) {
  std::vector<std::string> steps;
  for (int step = 1; step <= 20; ++step) {
    steps.push_back(fmt::format(R"({{"at": "{}ms", "do": "{}", "consumer": "{}"}})", step * 7'013,
                                step % 4 == 0 ? "crash" : "start", step % 2 == 0 ? "A" : "B"));
  }
  const Failure small =
      harness::shrink(baseline_with({"workload.count=1000", "workload.rate=7",
                                     fmt::format("script=[{}]", fmt::join(steps, ","))}),
                      Violation::double_charge);
  EXPECT_EQ(small.scenario.workload.size(), 1U);
  EXPECT_EQ(small.scenario.script.size(), 1U);
  EXPECT_EQ(small.scenario.members, 1U);
  EXPECT_EQ(small.scenario.kafka.partitions, 1);
}

TEST(Shrink, ShortensAFaultToJustPastTheTimeoutThatMatters) {
  const Failure small = harness::shrink(
      baseline_with({R"(script=[{"when": {"after": "charge"}, "do": "delay", "for": "3h"}])"}),
      Violation::double_charge);
  EXPECT_EQ(small.scenario.script.at(0).duration, 81s);
}

TEST(Shrink, MakesNoStallByLeavingNoConsumer) {
  const Failure small =
      harness::shrink(baseline_with({"client.max_attempts=1", "client.on_exhausted=stop",
                                     R"(script=[{"at": "0s", "do": "stop", "consumer": "B"},
                                {"when": {"before": "charge"}, "do": "fail"}])"}),
                      Violation::stall);
  ASSERT_EQ(small.scenario.script.size(), 1U);
  EXPECT_EQ(small.scenario.script[0].action, harness::Action::fail);
}

ScenarioFile any_file() { return {any_scenario_text(), "generated"}; }

RC_GTEST_PROP(ScenarioWriter, AWrittenScenarioPlaysAsTheOriginalDid, ()) {
  const ScenarioFile file = any_file();
  const std::vector overrides{
      harness::parse_override("deadline=2m"),
      harness::parse_override(*rc::gen::element("client.kind=java", "client.kind=spring"))};
  const harness::Scenario scenario = file.read(overrides);
  const std::string text = harness::write_scenario(file, overrides, scenario, nullptr);
  RC_LOG() << text;
  RC_ASSERT(SimulatedExecutor().run(ScenarioFile(text, "written").read()).trace_hash ==
            SimulatedExecutor().run(scenario).trace_hash);
}

RC_GTEST_PROP(Shrink, LeavesNothingThatCouldGoAndAFileThatReplays, ()) {
  const ScenarioFile file = any_file();
  const std::vector overrides{harness::parse_override("deadline=2m")};
  const harness::Scenario scenario = file.read(overrides);
  for (const Violation violation : SimulatedExecutor().run(scenario).violations()) {
    const auto found = studies::counterexample_of(file, overrides, scenario, violation);
    RC_LOG() << found.text;
    const harness::RunResult replayed =
        SimulatedExecutor().run(ScenarioFile(found.text, "saved").read());
    RC_ASSERT(replayed.find(violation) != nullptr);
    RC_ASSERT(replayed.unfired.empty());

    const harness::Scenario& small = found.scenario;
    for (std::size_t step = 0; step < small.script.size(); ++step) {
      RC_ASSERT_FALSE(shows(harness::without_steps(small, step, 1), violation));
    }
    for (std::size_t member = 0; member < small.members && small.members > 1; ++member) {
      RC_ASSERT_FALSE(shows(harness::without_member(small, member), violation));
    }
    for (std::uint32_t order = 0; order < small.workload.size() && small.workload.size() > 1;
         ++order) {
      std::vector<PaymentId> others;
      for (std::uint32_t other = 0; other < small.workload.size(); ++other) {
        if (other != order) others.push_back(PaymentId{other});
      }
      RC_ASSERT_FALSE(shows(harness::with_only_orders(small, others), violation));
    }
  }
}

}  // namespace
}  // namespace idemsim::test::shrink_test
