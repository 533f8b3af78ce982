#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::error_policy_test {
namespace {

// The second of three orders fails every time.
Played failing(Settings settings, const std::string& more_steps = "") {
  return play(batch_of(3) + R"(, "script": [
      {"when": {"before": "charge", "order": "2"}, "times": "always", "do": "fail"})" +
                  more_steps + "]",
              settings);
}

Played poisoned(Settings settings) {
  return play(R"("workload": {"orders": [{"id": "1", "malformed": true}, {"id": "2"}]})", settings);
}

TEST(ErrorPolicy, ByDefaultTenAttemptsAreMadeAndTheRecordIsDropped) {
  const Played run = failing({});
  EXPECT_EQ(run.times("receives order 2"), 10U);
  EXPECT_EQ(run.count(Fate::charged_once), 2U);
  EXPECT_EQ(run.outcome(), "lost-order");
  EXPECT_EQ(run.lag, 0);
}

TEST(ErrorPolicy, SpringCommitsWhatCameBeforeAndHoldsBackWhatComesAfter) {
  const Played run = failing({});
  EXPECT_LT(run.when("commits offset 1"), run.when("receives order 2", 1));
  EXPECT_GT(run.when("receives order 3"), run.when("gives up on order 2"));
}

TEST(ErrorPolicy, SeekingPollsBetweenAttemptsAndInLineDoesNot) {
  const auto evictions = [](std::string_view retry) {
    return failing({retry, "client.backoff=1m", "deadline=20m"})
        .times("overruns max.poll.interval.ms");
  };
  EXPECT_EQ(evictions("client.retry=seek"), 0U);
  EXPECT_GT(evictions("client.retry=in-line"), 0U);
}

TEST(ErrorPolicy, AnAttemptTakesAMillisecondAndThenTheBackOff) {
  const auto gap = [](std::string_view backoff) {
    const auto times =
        failing({"client.retry=in-line", "client.kind=java", backoff}).times_of("receives order 2");
    return times.at(1) - times.at(0);
  };
  EXPECT_EQ(gap("client.backoff=0s"), 1ms);
  EXPECT_EQ(gap("client.backoff=2s"), 2001ms);
}

TEST(ErrorPolicy, SpringCountsAgainWhenTheErrorChanges) {
  const std::string script = R"("script": [
      {"when": {"before": "charge"}, "times": 2, "do": "fail", "error": "conflict"},
      {"when": {"before": "charge"}, "times": "always", "do": "fail"}])";
  EXPECT_EQ(play(script).times("receives order 1"), 12U);
  EXPECT_EQ(play(script, {"client.kind=java"}).times("receives order 1"), 10U);
}

TEST(ErrorPolicy, TheCountDiesWithTheProcess) {
  const Played run =
      failing({}, R"(, {"when": {"before": "charge", "order": "2"}, "nth": 4, "do": "crash"})");
  EXPECT_EQ(run.times("receives order 2"), 14U);
}

TEST(ErrorPolicy, ADeadLetterIsNotALoss) {
  const Played run = failing({"client.on_exhausted=dead-letter"});
  EXPECT_EQ(run.times("stores order 2 in payment-events-dlt"), 1U);
  EXPECT_EQ(run.count(Fate::dead_lettered), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(ErrorPolicy, AFailedDeadLetterIsDeliveredAgainWithAFreshCount) {
  const Played run = failing(
      {"client.on_exhausted=dead-letter"},
      R"(, {"when": {"before": "dead-letter"}, "do": "fail", "error": "message-too-large"})");
  EXPECT_EQ(run.times("receives order 2"), 20U);
  EXPECT_EQ(run.count(Fate::dead_lettered), 1U);
}

TEST(ErrorPolicy, ACrashBeforeTheCommitDuplicatesTheDeadLetter) {
  const Played run = failing({"client.on_exhausted=dead-letter"},
                             R"(, {"when": {"after": "dead-letter"}, "do": "crash"})");
  EXPECT_EQ(run.times("payment-events-dlt"), 2U);
}

TEST(ErrorPolicy, StoppingKeepsTheRecordAndStallsTheGroup) {
  const Played run = failing({"client.on_exhausted=stop"});
  EXPECT_EQ(run.times("A has shut down"), 1U);
  EXPECT_EQ(run.count(Fate::stuck), 2U);
  EXPECT_EQ(run.outcome(), "stall");
}

TEST(ErrorPolicy, SpringGivesAMalformedRecordUpAtOnceAndJavaUsesItsAttempts) {
  const Played spring = poisoned({"client.max_attempts=unlimited"});
  EXPECT_EQ(spring.times("receives order 1"), 1U);
  EXPECT_EQ(spring.count(Fate::invalid), 1U);
  EXPECT_EQ(spring.outcome(), "safe");
  const Played java = poisoned({"client.kind=java"});
  EXPECT_EQ(java.times("receives order 1"), 10U);
  EXPECT_EQ(java.redeliveries, 0U);
}

TEST(ErrorPolicy, RetryLaterPausesOnlyThatPartitionAndUsesNoAttempt) {
  const Played run =
      play(R"("workload": {"orders": [{"id": "1", "partition": 0}, {"id": "2", "partition": 1}]},
      "script": [{"when": {"before": "redis-set-nx", "order": "1"}, "times": 30, "do": "fail"}])",
           {"topic.partitions=2", "strategy=redis-fail-fast"});
  EXPECT_LT(run.when("acknowledges order 2"), 1);
  EXPECT_GE(run.when("receives order 1", 1) - run.when("receives order 1", 0), 1);
  EXPECT_EQ(run.times("receives order 1"), 31U);
  EXPECT_GT(run.when("commits offset 1 on partition 0"), 30);
  EXPECT_EQ(run.outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::error_policy_test
