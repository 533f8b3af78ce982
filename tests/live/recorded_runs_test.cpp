// Holds the model against outcomes that `scripts/conformance --generate` recorded on real servers.
#include "tests/conformance/generated/recorded_runs.hpp"

#include <set>

#include <gtest/gtest.h>

#include "harness/format/scenario/scenario_writer.hpp"
#include "live/executor/playable.hpp"
#include "tests/conformance/generated/scripts.hpp"
#include "tests/conformance/generated/worlds.hpp"

namespace idemsim::test::recorded_runs_test {
namespace {

std::vector<conformance::RecordedRun> recorded_runs() {
  return conformance::read_recorded_runs(IDEMSIM_SOURCE_DIR "/tests/conformance/recorded.jsonl");
}

TEST(RecordedRuns, AgreeWithTheModel) {
  const std::vector<conformance::RecordedRun> runs = recorded_runs();
  EXPECT_GE(runs.size(), 190U);
  for (const conformance::RecordedRun& run : runs) {
    const conformance::Comparison comparison = conformance::compare(run);
    EXPECT_TRUE(comparison.agrees()) << comparison.text();
  }
}

TEST(RecordedRuns, DisagreeWithAModelThatAcceptsAStaleEpoch) {
  EXPECT_TRUE(std::ranges::any_of(recorded_runs(), [](conformance::RecordedRun run) {
    run.scenario.kafka.broker.accepts_older_epochs = true;
    return run.scenario.kafka.consumer.protocol == kafka::GroupProtocol::consumer &&
           !conformance::compare(run).agrees();
  }));
}

TEST(GeneratedScripts, HaveEveryActionThatLiveCanPlay) {
  std::set<harness::Action> missing;
  for (const harness::ActionInfo& info : harness::actions) {
    if (live::fits_shared_servers(info.action)) missing.insert(info.action);
  }
  for (std::uint32_t number = 0; number < 100; ++number) {
    const harness::ScenarioFile world = conformance::generate_world(1, number);
    const harness::Scenario scenario = conformance::generate_script(world.read(), 0);
    const std::string text = write_scenario(world, {}, scenario, nullptr);
    EXPECT_NO_THROW(live::require_playable(harness::ScenarioFile(text, "script").read(), "script"))
        << text;
    EXPECT_NO_THROW(live::require_short_enough(scenario, "script", std::chrono::minutes(3)))
        << text;
    EXPECT_TRUE(!scenario.script.empty() && scenario.script.size() <= 3) << text;
    for (const harness::Step& step : scenario.script) missing.erase(step.action);
  }
  EXPECT_TRUE(missing.empty());
}

TEST(GeneratedScripts, HaveASharedTransactionalIdEachErrorHandlerAndALockThatOutlastsTheAttempts) {
  std::set<std::string_view> seen;
  for (std::uint32_t number = 0; number < 100; ++number) {
    const harness::Scenario world = conformance::generate_world(1, number).read();
    const kafka::Settings& kafka = world.kafka;
    if (kafka.producer.shared_transactional_id) seen.insert("shared id");
    if (kafka.producer.transactional)
      seen.insert(kafka.client.has_error_handler_in_transaction() ? "handler" : "processor");
    const harness::Step first = conformance::generate_script(world, 0).script.front();
    if (first.action == harness::Action::delay && first.duration > std::chrono::seconds(9) &&
        (first.when->operation == Operation::db_update ||
         first.when->operation == Operation::db_commit))
      seen.insert("lock");
  }
  EXPECT_EQ(seen, (std::set<std::string_view>{"shared id", "handler", "processor", "lock"}));
}

}  // namespace
}  // namespace idemsim::test::recorded_runs_test
