#include <gtest/gtest.h>

#include "studies/check.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::metrics_test {
namespace {

TEST(Metrics, CountMoneyAndRecords) {
  const Played run = play(R"("strategy": "db-unique-key", "client": {"max_attempts": 1},
      "workload": {"orders": [{"id": "1", "amount": 700}, {"id": "2", "amount": 50, "at": "2m"}, {"id": "3", "malformed": true, "at": "3m"}]},
      "script": [{"when": {"after": "charge"}, "do": "crash"}, {"when": {"before": "charge", "order": "2"}, "do": "fail"}])");
  EXPECT_EQ(run.metrics.overcharged, Cents{700});
  EXPECT_EQ(run.metrics.uncollected, Cents{50});
  EXPECT_EQ(run.metrics.unrecorded_charges, 1U);
}

TEST(Metrics, TimeTheOrdersAndTheRecovery) {
  const Played calm = play(batch_of(100), {"gateway.latency=100ms", "broker.latency=0s"});
  EXPECT_EQ(calm.metrics.latency->median, 4990ms);
  EXPECT_EQ(calm.metrics.latency->p99, 9890ms);
  EXPECT_NEAR(calm.metrics.throughput, 10, 0.02);
  EXPECT_EQ(calm.metrics.at_end.meter.peak_lag, 100);
  EXPECT_FALSE(calm.metrics.time_to_recover);
  const Played paused = play(
      batch_of(100) + R"(, "script": [{"at": "0s", "do": "pause", "consumer": "A", "for": "20s"}])",
      {"gateway.latency=100ms"});
  EXPECT_NEAR(std::chrono::duration<double>(*paused.metrics.time_to_recover).count(), 10, 0.1);
}

TEST(Metrics, SamplingChangesNothing) {
  const auto scenario = scenario_from(batch_of(10), {"gateway.latency=1s"});
  const auto sampled = harness::SimulatedExecutor().run(scenario, {.sample_every = 4s});
  EXPECT_EQ(sampled.trace_hash, play(scenario).trace_hash);
  ASSERT_EQ(sampled.metrics.series.size(), 3U);
  EXPECT_EQ(sampled.metrics.series[1].lag, std::vector<std::int64_t>{10});
  EXPECT_EQ(sampled.metrics.series[1].charges, 3U);
  EXPECT_THROW(harness::SimulatedExecutor().run(scenario, {.sample_every = 1us}), InputError);
}

TEST(Tolerance, ChangesTheVerdictAndNeverTheCounts) {
  const std::string script =
      batch_of(10) + R"(, "script": [{"when": {"after": "charge"}, "do": "fail"}])";
  const Played tolerated = play(script, {"tolerance=0.1"});
  EXPECT_EQ(tolerated.outcome(), "safe");
  EXPECT_EQ(tolerated.count(Fate::double_charged), 1U);
  EXPECT_EQ(play(script, {"tolerance=0.09"}).outcome(), "double-charge");
}

TEST(Workload, ASurgeChangesTheRateForATime) {
  const auto scenario = scenario_from(
      R"("workload": {"count": 200, "rate": 1, "surges": [{"at": "10s", "for": "5s", "rate": 20}]})");
  EXPECT_EQ(scenario.workload.time_of(PaymentId{10}), Time(10s));
  EXPECT_EQ(scenario.workload.time_of(PaymentId{60}), Time(12'500ms));
  EXPECT_EQ(scenario.workload.time_of(PaymentId{111}), Time(16s));
}

TEST(Workload, SharesAreAboutWhatWasAskedFor) {
  const auto with = [](const char* share, const char* strategy = "strategy=none") {
    return play("", {"workload.count=1000", "gateway.latency=1ms", "topic.partitions=10",
                     "client.max_attempts=1", share, strategy});
  };
  EXPECT_NEAR(with("workload.malformed_share=0.1").count(Fate::invalid), 100, 30);
  EXPECT_NEAR(with("workload.declined_share=0.1").count(Fate::invalid), 100, 30);
  EXPECT_NEAR(with("workload.duplicated_share=0.1").count(Fate::double_charged), 100, 30);
  EXPECT_NEAR(with("workload.second_payment_share=0.1", "strategy=inbox").count(Fate::lost), 100,
              30);
  const Played skewed = with("workload.hot_key_share=0.5");
  std::size_t most = 0;
  for (int partition = 0; partition < 10; ++partition)
    most = std::max(most, skewed.events<event::Appended>().with(Partition{partition}).count());
  EXPECT_NEAR(static_cast<double>(most), 550, 50);
}

TEST(Collections, EachScenarioShowsItsSymptomAndItsRemedyUnderSeveralSeeds) {
  std::vector<std::string> warnings;
  for (const auto collection : harness::ScenarioFile::collections) {
    for (const char* seed : {"seed=1", "seed=2"}) {
      const auto files = harness::ScenarioFile::built_in(collection);
      for (const auto& check :
           studies::check(files, {.overrides = {harness::parse_override(seed)}}, warnings)) {
        EXPECT_TRUE(check.passed()) << check.source << ':' << check.expectation.line << ' ' << seed;
      }
    }
  }
  EXPECT_EQ(warnings, std::vector<std::string>());
}

TEST(Collections, AFullRedisChargesTenTimes) {
  const Played run = play_built_in("redis-full");
  EXPECT_EQ(run.findings.at(0).first_charges, 10U);
}

TEST(Collections, RedisSparesASlowDatabaseTheRepeatsAndNotTheNewRecords) {
  const auto meter = [](const char* strategy, const char* script) {
    return play_built_in("slow-database", {strategy, script}).metrics.at_end.meter;
  };
  const Meter fresh = meter("strategy=db-unique-key", "script=[]");
  EXPECT_GT(fresh.pool_wait, 1min);
  EXPECT_GT(fresh.peak_lag, 1000);
  EXPECT_EQ(meter("strategy=layered-fail-fast", "script=[]").database_operations,
            fresh.database_operations);
  EXPECT_EQ(meter("strategy=layered-fail-fast", "seed=1").database_operations,
            fresh.database_operations);
  EXPECT_EQ(meter("strategy=db-unique-key", "seed=1").database_operations,
            fresh.database_operations + 6000);
}

TEST(Collections, WhereDuplicatesAreToleratedTheCheapGuardIsQuicker) {
  EXPECT_LT(play_built_in("notification-service").metrics.latency->median * 10,
            play_built_in("notification-service", {"strategy=inbox-gateway-key"})
                .metrics.latency->median);
}

}  // namespace
}  // namespace idemsim::test::metrics_test
