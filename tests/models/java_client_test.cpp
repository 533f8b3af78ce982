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
    EXPECT_EQ(run.events<event::PartitionMoved>()
                  .with(Partition{0})
                  .consumer(&event::PartitionMoved::from, "A")
                  .consumer(&event::PartitionMoved::to, "0")
                  .count(),
              1U)
        << mode;
    EXPECT_GT(run.events<event::Delivered>().consumer("0").count(), 0U) << mode;
    EXPECT_EQ(run.redeliveries, 0U) << mode;
  }
}

TEST(JavaClient, AMemberLearnsOfARebalanceFromItsNextHeartbeat) {
  EXPECT_NEAR(java("sync-batch", 1, scale_out).revocations().consumer("A").time(), 3, 0.01);
}

TEST(JavaClient, ADeferredCommitRepeatsEvenThePartitionsThatComeBack) {
  const Played run = java("interval", 2, R"({"at": "2s", "do": "start", "consumer": "B"})");
  EXPECT_EQ(run.events<event::PartitionMoved>().count(), 0U);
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
  EXPECT_NEAR(java("auto", 1, "").commits_of(1).time(), 5, 0.01);
  EXPECT_NEAR(java("auto", 1, "", {"client.processing_time=20s"}).commits_of(1).time(), 21.2, 0.1);
}

TEST(JavaClient, AutoCommitTriesAgainSoonAfterARetriableFailure) {
  const Played run = java("auto", 1, R"({"when": {"before": "offset-commit"}, "do": "fail"})");
  EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::retriable).count(), 1U);
  EXPECT_NEAR(run.commits_of(1).time(), 5.1, 0.01);
}

TEST(JavaClient, AutoCommitStartsItsTimerAgainAfterARebalance) {
  const Played run =
      play(R"("client": {"kind": "java"}, "workload": {"orders": [{"id": "1", "at": "4s"}]},
                             "script": [{"at": "1s", "do": "start", "consumer": "B"}])");
  EXPECT_NEAR(run.commits_of(1).time(), 8, 0.02);
}

TEST(JavaClient, TheAutoCommitBeforeAJoinIsRetriedUntilItSucceeds) {
  const Played run = java("auto", 1, std::string(scale_out) + R"(,
      {"when": {"before": "offset-commit"}, "times": 4, "do": "fail"})");
  EXPECT_LT(run.commits_of(1).time(), run.revocations().consumer("A").time());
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
  EXPECT_NEAR(run.events<event::MemberRemoved>().consumer("A").with(RemovalReason::left).time(), 11,
              0.01);
  EXPECT_GT(
      run.events<event::Delivered>().consumer("A").order("3").time(),
      run.events<event::Handled>().consumer("B").order("3").with(HandledAs::acknowledged).time());
  EXPECT_GT(run.events<event::CommitFailed>()
                .consumer("A")
                .with(kafka::CommitError::commit_failed)
                .time(),
            25);
  EXPECT_EQ(run.partition_losses().consumer("A").count(), 1U);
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
  EXPECT_NEAR(
      run.events<event::MemberRemoved>().consumer("A").with(RemovalReason::missed_rebalance).time(),
      12, 0.02);
  EXPECT_EQ(run.events<event::PollTimedOut>().count(), 0U);
}

TEST(JavaClient, ACutOffConsumerKeepsItsPartitionsAndItsBuffer) {
  const Played run =
      java("async-record", 20,
           R"({"at": "2s", "do": "isolate", "consumer": "A", "from": ["kafka"], "for": "10m"})",
           {"client.processing_time=5s", "consumer.max.poll.records=1", "group.members=A,B"});
  EXPECT_GT(
      run.events<event::Delivered>().consumer("A").order("20").time(),
      run.events<event::MemberRemoved>().consumer("A").with(RemovalReason::session_expired).time());
  EXPECT_GT(run.partition_losses().consumer("A").time(), 600);
}

TEST(JavaClient, CommitSyncRetriesUntilTheApiTimeout) {
  const Played run = java(
      "sync-batch", 1, R"({"when": {"before": "offset-commit"}, "times": "always", "do": "fail"})");
  EXPECT_NEAR(run.events<event::CommitFailed>().with(kafka::CommitError::timeout).time() -
                  run.events<event::Handled>().with(HandledAs::acknowledged).time(),
              60, 0.001);
  // 100, 200, 400 and 800 ms, and then a second each.
  EXPECT_NEAR(static_cast<double>(run.events<event::StepFired>().count()), 63, 4);
}

TEST(JavaClient, CommitSyncDoesNotRetryARefusal) {
  const Played run =
      java("sync-batch", 1,
           R"({"when": {"before": "offset-commit"}, "do": "fail", "error": "ILLEGAL_GENERATION"})");
  EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::commit_failed).count(), 1U);
  EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::retriable).count(), 0U);
  EXPECT_EQ(run.events<event::AttemptFailed>().count(), 0U);
  EXPECT_EQ(run.partition_losses().consumer("A").count(), 1U);
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(JavaClient, RebalanceInProgressMakesItRejoinWithItsPartitionsRevokedNotLost) {
  const Played run = java(
      "sync-batch", 1,
      R"({"when": {"before": "offset-commit"}, "do": "fail", "error": "rebalance-in-progress"})",
      {"client.commit_on_revoke=true"});
  EXPECT_EQ(
      run.events<event::CommitFailed>().with(kafka::CommitError::rebalance_in_progress).count(),
      1U);
  EXPECT_EQ(run.revocations().consumer("A").with(std::vector{Partition{0}}).count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(JavaClient, ACommitForLostPartitionsFails) {
  const Played run =
      java("interval", 1, R"({"at": "2s", "do": "pause", "consumer": "A", "for": "1m"})",
           {"client.commit_on_revoke=true", "client.commit_interval=10m"});
  EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::commit_failed).time(),
            run.partition_losses().time());
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(JavaClient, CommitAsyncNeverRetriesAndItsFailureAloneRepeatsNothing) {
  const Played run =
      java("async-batch", 1, R"({"when": {"before": "offset-commit"}, "do": "fail"})");
  EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::retriable).count(), 1U);
  EXPECT_EQ(run.lag, 1);
  EXPECT_EQ(run.redeliveries, 0U);
}

TEST(JavaClient, ACommitThatTimedOutMayHaveBeenApplied) {
  const auto lag_if_lost = [](std::string_view phase) {
    const Played run =
        java("sync-batch", 1,
             fmt::format(R"({{"when": {{"{}": "offset-commit"}}, "do": "drop"}})", phase),
             {"consumer.default.api.timeout.ms=5000"});
    EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::timeout).count(), 1U);
    return run.lag;
  };
  EXPECT_EQ(lag_if_lost("before"), 1);
  EXPECT_EQ(lag_if_lost("after"), 0);
}

TEST(JavaClient, ALateCommitCannotBeOvertakenOnItsConnection) {
  const Played run = java("async-record", 2,
                          R"({"when": {"before": "offset-commit"}, "do": "delay", "for": "10s"})");
  EXPECT_LE(run.commits_of(1).time(), run.commits_of(2).time());
  EXPECT_EQ(run.backward_commits().count(), 0U);
}

TEST(JavaClient, AfterAReconnectALateCommitMovesTheOffsetBack) {
  const Played run = java("sync-record", 2,
                          R"({"when": {"before": "offset-commit"}, "do": "delay", "for": "40s"})");
  EXPECT_NEAR(
      run.backward_commits().with(Partition{0}).with(&event::OffsetCommitted::to, Offset{1}).time(),
      41.2, 0.1);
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
