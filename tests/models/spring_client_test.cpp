#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::spring_client_test {
namespace {

Played spring(std::string_view ack_mode, int orders, std::string_view script,
              Settings settings = {}) {
  return play(fmt::format(R"("client": {{"ack_mode": "{}"}}, {}, "script": [{}])", ack_mode,
                          batch_of(orders), script),
              settings);
}

TEST(SpringClient, EachAckModeCommitsAtItsOwnPoint) {
  EXPECT_EQ(spring("batch", 6, "").events<event::OffsetCommitted>().count(), 1U);
  EXPECT_EQ(spring("manual", 6, "").events<event::OffsetCommitted>().count(), 1U);
  EXPECT_EQ(spring("record", 6, "").events<event::OffsetCommitted>().count(), 6U);
  EXPECT_EQ(spring("manual-immediate", 6, "").events<event::OffsetCommitted>().count(), 6U);
  EXPECT_EQ(spring("count", 6, "", {"client.ack_count=2"}).events<event::OffsetCommitted>().count(),
            3U);
}

TEST(SpringClient, TheTimeModeChecksAfterEachRecordAndWhileIdle) {
  const Played run = spring("time", 3, "", {"client.processing_time=2s"});
  EXPECT_NEAR(run.commits_of(2).time(), 5.4, 0.1);
  EXPECT_NEAR(run.commits_of(3).time(), 10.4, 0.1);
}

TEST(SpringClient, CountTimeTakesWhicheverComesFirst) {
  const Played run = spring("count-time", 3, "", {"client.ack_count=2", "client.ack_time=2s"});
  EXPECT_NEAR(run.commits_of(2).time(), 1.4, 0.1);
  EXPECT_NEAR(run.commits_of(3).time(), 3.4, 0.1);
}

TEST(SpringClient, AnEmptyPollCommitsAnUnfinishedCount) {
  EXPECT_NEAR(spring("count", 1, "", {"client.ack_count=5"}).commits_of(1).time(), 6.2, 0.1);
}

TEST(SpringClient, NoAckModeRepeatsAnythingInAGracefulScaleOut) {
  for (const std::string_view mode : harness::names<kafka::AckMode>) {
    const Played run =
        spring(mode, 3, R"({"when": {"after": "charge"}, "do": "start", "consumer": "0"})",
               {"client.ack_count=100", "client.ack_time=1h"});
    EXPECT_EQ(run.events<event::PartitionMoved>().with(Partition{0}).count(), 1U) << mode;
    EXPECT_EQ(run.redeliveries, 0U) << mode;
  }
}

TEST(SpringClient, StopFinishesThePollAndCommits) {
  const Played run =
      spring("time", 3, R"({"when": {"after": "charge"}, "do": "stop"})", {"client.ack_time=1h"});
  EXPECT_LT(run.commits_of(3).time(),
            run.events<event::MemberRemoved>().consumer("A").with(RemovalReason::left).time());
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(SpringClient, UnsubscribingMakesNoAutoCommit) {
  const Played run = play(R"("script": [{"at": "2s", "do": "stop", "consumer": "A"}])",
                          {"consumer.enable.auto.commit=true", "group.members=A,B"});
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(SpringClient, CommitsItsPositionOnAssignmentSoThatARestartSkipsNothing) {
  EXPECT_EQ(
      spring("batch", 1, R"({"when": {"before": "charge"}, "do": "crash"})", {"group.offsets=none"})
          .outcome(),
      "safe");
}

TEST(SpringClient, ACommitRefusedByARebalanceIsMadeAgainOnRevocation) {
  const Played run = spring(
      "batch", 1,
      R"({"when": {"before": "offset-commit"}, "do": "fail", "error": "rebalance-in-progress"})");
  EXPECT_GT(run.commits_of(1).time(), run.revocations().consumer("A").time());
  EXPECT_EQ(run.redeliveries, 0U);
}

TEST(SpringClient, AFailedCommitIsDroppedInBatchModeAndFailsTheRecordInRecordMode) {
  constexpr std::string_view lost = R"({"when": {"before": "offset-commit"}, "do": "drop"})";
  const Played batch = spring("batch", 1, lost, {"consumer.default.api.timeout.ms=5000"});
  EXPECT_EQ(batch.outcome(), "safe");
  EXPECT_EQ(batch.lag, 1);
  const Played record = spring("record", 1, lost, {"consumer.default.api.timeout.ms=5000"});
  EXPECT_EQ(record.outcome(), "double-charge");
  EXPECT_EQ(record.rebalances, 0U);
}

TEST(SpringClient, AZombieInRecordModeAbandonsItsBatchAtTheFirstRefusedCommit) {
  constexpr std::string_view freeze =
      R"({"when": {"before": "charge"}, "do": "pause", "for": "1m"})";
  EXPECT_EQ(spring("record", 3, freeze, {"group.members=A,B"}).count(Fate::double_charged), 1U);
  EXPECT_EQ(spring("batch", 3, freeze, {"group.members=A,B"}).count(Fate::double_charged), 3U);
}

TEST(SpringClient, AnAckCommitsPastAnEarlierRecordThatWasNeverCommitted) {
  constexpr std::string_view failing =
      R"({"when": {"before": "charge", "order": "1"}, "times": "always", "do": "fail"})";
  EXPECT_EQ(spring("manual-immediate", 1, failing).lag, 1);
  EXPECT_EQ(spring("manual-immediate", 2, failing).lag, 0);
}

TEST(SpringClient, ABatchThatIsGivenUpIsCommittedInEveryAckMode) {
  constexpr std::string_view failing =
      R"({"when": {"before": "charge", "order": "1"}, "times": "always", "do": "fail"})";
  for (const char* mode : {"batch", "manual", "manual-immediate"}) {
    const Played run = spring(mode, 2, failing, {"client.listener=batch"});
    EXPECT_EQ(run.count(Fate::lost), 2U) << mode;
    EXPECT_EQ(run.lag, 0) << mode;
  }
}

// The consumer keeps its partition, so only the error handler can deliver the batch again.
TEST(SpringClient, ABatchWhoseCommitFailsIsRetried) {
  constexpr std::string_view timeout = R"({"when": {"before": "offset-commit"}, "do": "outage",
      "service": "kafka", "mode": "refuse", "for": "20s"})";
  for (const char* mode : {"batch", "manual", "manual-immediate"}) {
    const Played run = spring(mode, 2, timeout,
                              {"client.listener=batch", "consumer.default.api.timeout.ms=15000"});
    EXPECT_EQ(run.count(Fate::double_charged), 2U) << mode;
    EXPECT_EQ(run.rebalances, 0U) << mode;
    EXPECT_EQ(run.lag, 0) << mode;
  }
}

// A loses its partition in the pause, and rejoins in the poll between the two attempts of its
// batch. Meanwhile B has committed a later order too.
TEST(SpringClient, ARetriedBatchIsCommittedThoughItsPartitionWasTakenAway) {
  for (const char* mode : {"client.ack_mode=batch", "client.ack_mode=manual-immediate"}) {
    const Played run = play(
        R"("workload": {"orders": [{"id": "1", "partition": 0}, {"id": "2", "partition": 0, "at": "50s"}]},
           "script": [{"when": {"before": "charge"}, "do": "pause", "for": "1m", "timeout_wins": true}])",
        {mode, "client.listener=batch", "client.backoff=10s", "gateway.timeout=5s",
         "group.members=A,B"});
    EXPECT_GT(run.commits_of(1).consumer("A").time(), run.commits_of(2).time()) << mode;
  }
}

TEST(SpringClient, ALaterCommitSupersedesOneThatARebalanceRefused) {
  const Played run = play(batch_of(2) + R"(, "script": [
      {"when": {"before": "offset-commit"}, "do": "fail", "error": "rebalance-in-progress"}])",
                          {"client.ack_mode=record"});
  EXPECT_EQ(run.backward_commits().count(), 0U);
  EXPECT_EQ(run.outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::spring_client_test
