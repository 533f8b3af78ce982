#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::java_client_test {
namespace {

Played java(std::string_view commit, int orders, std::string_view script, Settings settings = {}) {
  return play(fmt::format(R"("client": {{"kind": "java", "commit": "{}"}}, {}, "script": [{}])",
                          commit, batch_of(orders), script),
              settings);
}

constexpr std::string_view scale_out =
    R"({"when": {"after": "charge"}, "do": "start", "consumer": "0"})";
constexpr std::string_view crash_in_third =
    R"({"when": {"after": "charge", "order": "3"}, "do": "crash"})";

TEST(JavaClient, AGracefulScaleOutRepeatsNothingIfEveryPollIsCommitted) {
  for (const char* mode : {"auto", "sync-record", "sync-batch", "async-record", "async-batch"}) {
    const Played run = java(mode, 30, scale_out, {"consumer.max.poll.records=7"});
    EXPECT_EQ(run.times("moves partition 0 from A to 0"), 1U) << mode;
    EXPECT_GT(run.times("0 receives"), 0U) << mode;
    EXPECT_EQ(run.redeliveries, 0U) << mode;
  }
}

TEST(JavaClient, AMemberLearnsOfARebalanceFromItsNextHeartbeat) {
  EXPECT_NEAR(java("sync-batch", 1, scale_out).when("A gives up"), 3, 0.01);
}

TEST(JavaClient, ADeferredCommitRepeatsEvenThePartitionsThatComeBack) {
  const Played run = java("interval", 2, R"({"at": "2s", "do": "start", "consumer": "B"})");
  EXPECT_EQ(run.times("moves partition"), 0U);
  EXPECT_EQ(run.count(Fate::double_charged), 2U);
}

TEST(JavaClient, CommittingOnRevokeCuresADeferredCommit) {
  EXPECT_EQ(java("interval", 2, scale_out, {"client.commit_on_revoke=true"}).outcome(), "safe");
}

TEST(JavaClient, AScaleInWithoutAFinalCommitRepeats) {
  constexpr std::string_view stop = R"({"at": "2s", "do": "stop", "consumer": "A"})";
  EXPECT_EQ(java("interval", 1, stop, {"group.members=A,B"}).outcome(), "double-charge");
  EXPECT_EQ(java("auto", 1, stop, {"group.members=A,B"}).outcome(), "safe");
}

TEST(JavaClient, ACrashRepeatsWhatEachModeHadNotCommitted) {
  EXPECT_EQ(java("sync-record", 4, crash_in_third).count(Fate::double_charged), 1U);
  EXPECT_EQ(java("async-record", 4, crash_in_third).count(Fate::double_charged), 1U);
  EXPECT_EQ(java("sync-batch", 4, crash_in_third).count(Fate::double_charged), 3U);
  EXPECT_EQ(java("auto", 4, crash_in_third).count(Fate::double_charged), 3U);
}

TEST(JavaClient, CommittingBeforeProcessingLosesTheRestOfTheBatch) {
  const Played run = java("before-processing", 4, crash_in_third);
  EXPECT_EQ(run.outcome(), "lost-order");
  EXPECT_EQ(run.count(Fate::lost), 1U);
}

TEST(JavaClient, AutoCommitRunsOnlyInsidePoll) {
  EXPECT_NEAR(java("auto", 1, "").when("commits offset 1"), 5, 0.01);
  EXPECT_NEAR(java("auto", 1, "", {"client.processing_time=20s"}).when("commits offset 1"), 21.2,
              0.1);
}

TEST(JavaClient, AutoCommitTriesAgainSoonAfterARetriableFailure) {
  const Played run = java("auto", 1, R"({"when": {"before": "offset-commit"}, "do": "fail"})");
  EXPECT_EQ(run.times("RetriableCommitFailedException"), 1U);
  EXPECT_NEAR(run.when("commits offset 1"), 5.1, 0.01);
}

TEST(JavaClient, AutoCommitStartsItsTimerAgainAfterARebalance) {
  const Played run =
      play(R"("client": {"kind": "java"}, "workload": {"orders": [{"id": "1", "at": "4s"}]},
                             "script": [{"at": "1s", "do": "start", "consumer": "B"}])");
  EXPECT_NEAR(run.when("commits offset 1"), 8, 0.02);
}

TEST(JavaClient, TheAutoCommitBeforeAJoinIsRetriedUntilItSucceeds) {
  const Played run = java("auto", 1, std::string(scale_out) + R"(,
      {"when": {"before": "offset-commit"}, "times": 4, "do": "fail"})");
  EXPECT_LT(run.when("commits offset 1"), run.when("A gives up"));
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(JavaClient, CloseAutoCommitsABatchThatWasAbandoned) {
  const Played run =
      java("auto", 3, R"({"when": {"before": "charge"}, "do": "fail"})",
           {"client.max_attempts=1", "client.retry=in-line", "client.on_exhausted=stop"});
  EXPECT_EQ(run.count(Fate::lost), 3U);
}

TEST(JavaClient, ASlowBatchLeavesTheGroupAndKeepsWorking) {
  const Played run = java(
      "sync-batch", 3,
      R"({"when": {"before": "charge", "consumer": "A"}, "times": 3, "do": "delay", "for": "8s"})",
      {"consumer.max.poll.interval.ms=10000", "group.members=A,B"});
  EXPECT_NEAR(run.when("removes A from the group: it left"), 11, 0.01);
  EXPECT_GT(run.when("A receives order 3"), run.when("B acknowledges order 3"));
  EXPECT_GT(run.when("A cannot commit its offsets: CommitFailedException"), 25);
  EXPECT_EQ(run.times("A finds that it has lost"), 1U);
  EXPECT_EQ(run.count(Fate::double_charged), 3U);
}

TEST(JavaClient, ALoneConsumerThatIsAlwaysTooSlowRepeatsForEver) {
  EXPECT_EQ(java("sync-batch", 1, "", {"client.processing_time=7m"}).outcome(),
            "double-charge stall");
}

TEST(JavaClient, TheRebalanceTimeoutEvictsAMemberThatIsWithinItsPollInterval) {
  const Played run =
      java("sync-batch", 1, R"({"at": "2s", "do": "start", "consumer": "B"})",
           {"client.processing_time=30s", "client.rebalance_timeout=10s", "deadline=2m"});
  EXPECT_NEAR(run.when("removes A from the group: it did not rejoin"), 12, 0.02);
  EXPECT_EQ(run.times("overruns"), 0U);
}

TEST(JavaClient, ACutOffConsumerKeepsItsPartitionsAndItsBuffer) {
  const Played run =
      java("async-record", 20,
           R"({"at": "2s", "do": "isolate", "consumer": "A", "from": ["kafka"], "for": "10m"})",
           {"client.processing_time=5s", "consumer.max.poll.records=1", "group.members=A,B"});
  EXPECT_GT(run.when("A receives order 20"), run.when("removes A from the group: its session"));
  EXPECT_GT(run.when("A finds that it has lost"), 600);
}

TEST(JavaClient, CommitSyncRetriesUntilTheApiTimeout) {
  const Played run = java(
      "sync-batch", 1, R"({"when": {"before": "offset-commit"}, "times": "always", "do": "fail"})");
  EXPECT_NEAR(run.when("TimeoutException") - run.when("acknowledges"), 60, 0.001);
  // 100, 200, 400 and 800 ms, and then a second each.
  EXPECT_NEAR(static_cast<double>(run.times("into an error")), 63, 4);
}

TEST(JavaClient, CommitSyncDoesNotRetryARefusal) {
  const Played run =
      java("sync-batch", 1,
           R"({"when": {"before": "offset-commit"}, "do": "fail", "error": "ILLEGAL_GENERATION"})");
  EXPECT_EQ(run.times("CommitFailedException"), 1U);
  EXPECT_EQ(run.times("A finds that it has lost"), 1U);
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(JavaClient, RebalanceInProgressMakesItRejoinWithItsPartitionsRevokedNotLost) {
  const Played run = java(
      "sync-batch", 1,
      R"({"when": {"before": "offset-commit"}, "do": "fail", "error": "rebalance-in-progress"})",
      {"client.commit_on_revoke=true"});
  EXPECT_EQ(run.times("RebalanceInProgressException"), 1U);
  EXPECT_EQ(run.times("A gives up partition 0"), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(JavaClient, ACommitForLostPartitionsFails) {
  const Played run =
      java("interval", 1, R"({"at": "2s", "do": "pause", "consumer": "A", "for": "1m"})",
           {"client.commit_on_revoke=true", "client.commit_interval=10m"});
  EXPECT_EQ(run.when("CommitFailedException"), run.when("finds that it has lost"));
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(JavaClient, CommitAsyncNeverRetriesAndItsFailureAloneRepeatsNothing) {
  const Played run =
      java("async-batch", 1, R"({"when": {"before": "offset-commit"}, "do": "fail"})");
  EXPECT_EQ(run.times("RetriableCommitFailedException"), 1U);
  EXPECT_EQ(run.lag, 1);
  EXPECT_EQ(run.redeliveries, 0U);
}

TEST(JavaClient, ACommitThatTimedOutMayHaveBeenApplied) {
  const auto lag_if_lost = [](std::string_view phase) {
    const Played run =
        java("sync-batch", 1,
             fmt::format(R"({{"when": {{"{}": "offset-commit"}}, "do": "drop"}})", phase),
             {"consumer.default.api.timeout.ms=5000"});
    EXPECT_EQ(run.times("TimeoutException"), 1U);
    return run.lag;
  };
  EXPECT_EQ(lag_if_lost("before"), 1);
  EXPECT_EQ(lag_if_lost("after"), 0);
}

TEST(JavaClient, ALateCommitCannotBeOvertakenOnItsConnection) {
  const Played run = java("async-record", 2,
                          R"({"when": {"before": "offset-commit"}, "do": "delay", "for": "10s"})");
  EXPECT_LE(run.when("commits offset 1"), run.when("commits offset 2"));
  EXPECT_EQ(run.times("moving it back"), 0U);
}

TEST(JavaClient, AfterAReconnectALateCommitMovesTheOffsetBack) {
  const Played run = java("sync-record", 2,
                          R"({"when": {"before": "offset-commit"}, "do": "delay", "for": "40s"})");
  EXPECT_NEAR(run.when("commits offset 1 on partition 0, moving it back"), 41.2, 0.1);
}

TEST(JavaClient, WithNoCommittedOffsetTheResetPolicyDecides) {
  constexpr std::string_view crash = R"({"when": {"before": "charge"}, "do": "crash"})";
  EXPECT_EQ(java("auto", 1, crash, {"group.offsets=none"}).outcome(), "lost-order");
  EXPECT_EQ(java("auto", 1, crash, {"group.offsets=none", "consumer.auto.offset.reset=earliest"})
                .outcome(),
            "safe");
}

TEST(JavaClient, ReadsEveryPartitionOfEveryBroker) {
  const Played run = play(R"("workload": {"count": 60})",
                          {"broker.count=3", "topic.partitions=7", "group.members=A,B"});
  EXPECT_EQ(run.count(Fate::charged_once), 60U);
  EXPECT_EQ(run.lag, 0);
}

}  // namespace
}  // namespace idemsim::test::java_client_test
