#include <future>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "reports/data/json.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::determinism_test {
namespace {

using harness::ScenarioFile;
using harness::SimulatedExecutor;

std::string json_of(SimulatedExecutor& executor, const harness::Scenario& scenario,
                    const harness::RunOptions& options = {}) {
  return reports::run_json(scenario, executor.run(scenario, options), nullptr);
}

// Every built-in strategy against every built-in scenario, under both charges.
std::uint64_t hash_of_everything(SimulatedExecutor& executor, std::string_view setting = "seed=1") {
  std::vector<std::uint64_t> hashes;
  for (const ScenarioFile& file : ScenarioFile::built_in()) {
    for (const auto& strategy : strategies::catalogue()) {
      for (const char* charge : {"charge=gateway", "charge=database"}) {
        const std::vector overrides{
            harness::parse_override(fmt::format("strategy={}", strategy.name)),
            harness::parse_override(charge), harness::parse_override(setting)};
        hashes.push_back(executor.run(file.read(overrides)).trace_hash);
      }
    }
  }
  return sim::hash_words(hashes);
}

// These values hold every compiler and build type to the same bytes. A change to a model may move
// them; nothing else may.
TEST(Determinism, TraceHashesArePinned) {
  SimulatedExecutor executor;
  EXPECT_EQ(fmt::format("{:016x}", play_built_in("scale-out-before-commit").trace_hash),
            "f0700599c445ecfb");
  EXPECT_EQ(fmt::format("{:016x}", hash_of_everything(executor)), "18222770363e2e36");
  const Played tail = play(
      R"("workload": {"count": 200}, "gateway": {"latency": {"median": "20ms", "p99": "2s"}})");
  EXPECT_EQ(fmt::format("{:016x}", tail.trace_hash), "205c8e9b1aaec18e");
}

TEST(Determinism, ThreadsShareNothing) {
  const auto work = [] {
    SimulatedExecutor executor;
    return hash_of_everything(executor, "deadline=1m");
  };
  auto first = std::async(std::launch::async, work);
  auto second = std::async(std::launch::async, work);
  EXPECT_EQ(first.get(), second.get());
}

TEST(Determinism, AnotherSeedGivesAnotherTrace) {
  EXPECT_NE(play("", {"seed=1"}).trace_hash, play("", {"seed=2"}).trace_hash);
}

TEST(Determinism, AFaultOnOneOrderLeavesTheLatenciesOfTheNextAlone) {
  const std::string orders = R"("workload": {"orders": [{"id": "1"}, {"id": "2", "at": "1m"}]})";
  const Played calm = play(orders);
  const Played troubled =
      play(orders + R"(, "script": [{"when": {"after": "charge"}, "do": "fail"}])");
  const auto charge_took = [](const Played& run) {
    return run.times_of("CHARGES order 2").at(0) - run.times_of("receives order 2").at(0);
  };
  EXPECT_EQ(troubled.charges, 3U);
  EXPECT_EQ(charge_took(calm), charge_took(troubled));
}

harness::Scenario any_scenario() {
  harness::Scenario scenario = ScenarioFile(any_scenario_text(), "generated").read();
  scenario.deadline = 6min;
  return scenario;
}

RC_GTEST_PROP(Determinism, SkippingIdleTimeChangesNothing, ()) {
  const harness::Scenario scenario = any_scenario();
  SimulatedExecutor executor;
  RC_ASSERT(json_of(executor, scenario) == json_of(executor, scenario, {.skip_idle = false}));
}

RC_GTEST_PROP(Determinism, NeitherTracingNorAUsedRunnerChangesAnything, ()) {
  const harness::Scenario scenario = any_scenario();
  SimulatedExecutor executor;
  const std::string fresh = json_of(executor, scenario);
  RC_ASSERT(fresh == json_of(executor, scenario, {[](const Trace::Entry& /*entry*/) {}}));
}

TEST(IdleTime, AWeekCostsNoMoreEventsThanTenMinutes) {
  for (const char* client : {"client.kind=spring", "client.kind=java"}) {
    const auto idle_events = [client](std::string_view gap, bool skip) {
      const auto scenario = scenario_from(
          fmt::format(R"("workload": {{"orders": [{{"id": "1"}}, {{"id": "2", "at": "{}"}}]}})",
                      gap),
          {client, "group.members=A,B", "topic.partitions=3"});
      return SimulatedExecutor().run(scenario, {.skip_idle = skip}).idle_events;
    };
    EXPECT_LE(idle_events("7d", true), idle_events("10m", true) + 20) << client;
    EXPECT_GT(idle_events("10m", false), 20 * idle_events("10m", true)) << client;
  }
}

TEST(IdleTime, HeartbeatsThatAStepNamesArePlayed) {
  const Played run = play(R"("workload": {"orders": [{"id": "1", "at": "1h"}]},
      "script": [{"when": {"before": "heartbeat"}, "nth": 100, "do": "crash"}])");
  EXPECT_EQ(run.when("A dies"), 300);
}

}  // namespace
}  // namespace idemsim::test::determinism_test
