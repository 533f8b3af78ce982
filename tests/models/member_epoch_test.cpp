// Tests what a consumer does when a heartbeat raises its epoch while a commit is on its way.
#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::member_epoch_test {
namespace {

// B joins and gets no partition, which raises A's epoch. A's heartbeats are slow, so its commit is
// sent behind the heartbeat that raises the epoch.
constexpr const char* commit_behind_a_heartbeat = R"(
    "client": {"ack_mode": "record"}, "consumer": {"group.protocol": "consumer"},
    "broker": {"group.consumer.heartbeat.interval.ms": 100}, "workload": {"count": 6, "rate": 1000},
    "script": [{"when": {"after": "charge", "order": "1"}, "do": "start", "consumer": "B"},
               {"when": {"after": "heartbeat", "consumer": "A"}, "do": "delay", "for": "1s", "times": 10}])";

TEST(MemberEpoch, ACommitWithAStaleEpochFailsAndTheRecordIsChargedAgain) {
  const Played run = play(commit_behind_a_heartbeat);
  EXPECT_EQ(run.events<event::CommitFailed>().with(kafka::CommitError::commit_failed).count(), 1U);
  EXPECT_EQ(run.events<event::PartitionMoved>().count(), 0U);
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(MemberEpoch, Kip1251AcceptsTheSameCommit) {
  const Played run = play(commit_behind_a_heartbeat, {"broker.accepts_older_epochs=true"});
  EXPECT_EQ(run.events<event::CommitFailed>().count(), 0U);
  EXPECT_EQ(run.outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::member_epoch_test
