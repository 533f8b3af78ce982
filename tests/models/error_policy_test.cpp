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
  EXPECT_EQ(run.events<event::Delivered>().order("2").count(), 10U);
  EXPECT_EQ(run.count(Fate::charged_once), 2U);
  EXPECT_EQ(run.outcome(), "lost-order");
  EXPECT_EQ(run.lag, 0);
}

TEST(ErrorPolicy, SpringCommitsWhatCameBeforeAndHoldsBackWhatComesAfter) {
  const Played run = failing({});
  EXPECT_LT(run.commits_of(1).time(), run.events<event::Delivered>().order("2").time(1));
  EXPECT_GT(run.events<event::Delivered>().order("3").time(),
            run.events<event::Exhausted>().order("2").time());
}

TEST(ErrorPolicy, SeekingPollsBetweenAttemptsAndInLineDoesNot) {
  const auto evictions = [](std::string_view retry) {
    return failing({retry, "client.backoff=1m", "deadline=20m"})
        .events<event::PollTimedOut>()
        .count();
  };
  EXPECT_EQ(evictions("client.retry=seek"), 0U);
  EXPECT_GT(evictions("client.retry=in-line"), 0U);
}

TEST(ErrorPolicy, AnAttemptTakesAMillisecondAndThenTheBackOff) {
  const auto gap = [](std::string_view backoff) {
    const auto times = failing({"client.retry=in-line", "client.kind=java", backoff})
                           .events<event::Delivered>()
                           .order("2")
                           .times();
    return times.at(1) - times.at(0);
  };
  EXPECT_EQ(gap("client.backoff=0s"), 1ms);
  EXPECT_EQ(gap("client.backoff=2s"), 2001ms);
}

TEST(ErrorPolicy, SpringCountsAgainWhenTheErrorChanges) {
  const std::string script = R"("script": [
      {"when": {"before": "charge"}, "times": 2, "do": "fail", "error": "conflict"},
      {"when": {"before": "charge"}, "times": "always", "do": "fail"}])";
  EXPECT_EQ(play(script).events<event::Delivered>().order("1").count(), 12U);
  EXPECT_EQ(play(script, {"client.kind=java"}).events<event::Delivered>().order("1").count(), 10U);
}

// The statement is held up for longer than three attempts take, and its transaction keeps the row
// locked meanwhile. So the INSERT of each later attempt times out.
Played held_up_at(const std::string& operation, Settings settings = {}) {
  return play(R"("strategy": "db-unique-key", "database": {"timeout": "3s"},
      "client": {"max_attempts": 3, "backoff": "200ms"},
      "script": [{"when": {"before": ")" +
                  operation + R"("}, "do": "delay", "for": "10600ms"}])",
              settings);
}

TEST(ErrorPolicy, SpringCountsAgainWhenAFailedRollbackReplacesTheException) {
  const Played run = held_up_at("db-update", {"strategy=layered-fail-fast"});
  EXPECT_EQ(run.events<event::Delivered>().count(), 4U);
  EXPECT_EQ(run.outcome(), "double-charge");
  EXPECT_EQ(held_up_at("db-commit").events<event::Delivered>().count(), 4U);
}

TEST(ErrorPolicy, TwoStatementsWhoseRollbacksFailThrowTheSameException) {
  const Played run = held_up_at("charge", {"charge=database"});
  EXPECT_EQ(run.events<event::Delivered>().count(), 3U);
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(ErrorPolicy, AHandWrittenLoopCountsEveryExceptionAlike) {
  EXPECT_EQ(held_up_at("db-update", {"client.kind=java"}).events<event::Delivered>().count(), 3U);
}

TEST(ErrorPolicy, ATimeoutAndALostConnectionOfTheGatewayAreOneException) {
  const Played run = play(R"("client": {"max_attempts": 2}, "script": [
      {"when": {"before": "charge"}, "do": "drop"},
      {"when": {"before": "charge"}, "nth": 2, "do": "reset"}])");
  EXPECT_EQ(run.events<event::Delivered>().count(), 2U);
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(ErrorPolicy, TheCountDiesWithTheProcess) {
  const Played run =
      failing({}, R"(, {"when": {"before": "charge", "order": "2"}, "nth": 4, "do": "crash"})");
  EXPECT_EQ(run.events<event::Delivered>().order("2").count(), 14U);
}

TEST(ErrorPolicy, ADeadLetterIsNotALoss) {
  const Played run = failing({"client.on_exhausted=dead-letter"});
  EXPECT_EQ(run.events<event::DeadLettered>().order("2").count(), 1U);
  EXPECT_EQ(run.count(Fate::dead_lettered), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(ErrorPolicy, AFailedDeadLetterIsDeliveredAgainWithAFreshCount) {
  const Played run = failing(
      {"client.on_exhausted=dead-letter"},
      R"(, {"when": {"before": "dead-letter"}, "do": "fail", "error": "message-too-large"})");
  EXPECT_EQ(run.events<event::Delivered>().order("2").count(), 20U);
  EXPECT_EQ(run.count(Fate::dead_lettered), 1U);
}

TEST(ErrorPolicy, ACrashBeforeTheCommitDuplicatesTheDeadLetter) {
  const Played run = failing({"client.on_exhausted=dead-letter"},
                             R"(, {"when": {"after": "dead-letter"}, "do": "crash"})");
  EXPECT_EQ(run.events<event::DeadLettered>().count(), 2U);
}

TEST(ErrorPolicy, StoppingKeepsTheRecordAndStallsTheGroup) {
  const Played run = failing({"client.on_exhausted=stop"});
  EXPECT_EQ(run.events<event::ProcessChanged>().consumer("A").with(ProcessChange::stopped).count(),
            1U);
  EXPECT_EQ(run.count(Fate::stuck), 2U);
  EXPECT_EQ(run.outcome(), "stall");
}

TEST(ErrorPolicy, SpringGivesAMalformedRecordUpAtOnceAndJavaUsesItsAttempts) {
  const Played spring = poisoned({"client.max_attempts=unlimited"});
  EXPECT_EQ(spring.events<event::Delivered>().order("1").count(), 1U);
  EXPECT_EQ(spring.count(Fate::invalid), 1U);
  EXPECT_EQ(spring.outcome(), "safe");
  const Played java = poisoned({"client.kind=java"});
  EXPECT_EQ(java.events<event::Delivered>().order("1").count(), 10U);
  EXPECT_EQ(java.redeliveries, 0U);
}

TEST(ErrorPolicy, RetryLaterPausesOnlyThatPartitionAndUsesNoAttempt) {
  const Played run =
      play(R"("workload": {"orders": [{"id": "1", "partition": 0}, {"id": "2", "partition": 1}]},
      "script": [{"when": {"before": "redis-set-nx", "order": "1"}, "times": 30, "do": "fail"}])",
           {"topic.partitions=2", "strategy=redis-fail-fast"});
  EXPECT_LT(run.events<event::Handled>().order("2").with(HandledAs::acknowledged).time(), 1);
  EXPECT_GE(run.events<event::Delivered>().order("1").time(1) -
                run.events<event::Delivered>().order("1").time(0),
            1);
  EXPECT_EQ(run.events<event::Delivered>().order("1").count(), 31U);
  EXPECT_GT(run.commits_of(1).with(Partition{0}).time(), 30);
  EXPECT_EQ(run.outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::error_policy_test
