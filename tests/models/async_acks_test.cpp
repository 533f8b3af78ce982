// Tests Spring's asyncAcks, with which worker threads acknowledge records in any order.
#include <string>

#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::async_acks_test {
namespace {

constexpr const char* async_client =
    R"("client": {"ack_mode": "manual", "async_acks": true, "workers": 2}, )";

// Order 1 always fails. Order 2 is in the same poll, and order 3 comes later.
Played first_record_fails(Settings settings, const std::string& script = "") {
  return play(std::string(async_client) + R"("workload": {"orders": [
      {"id": "1", "at": "1s", "malformed": true}, {"id": "2", "at": "1s"}, {"id": "3", "at": "10s"}]},
      "script": [)" +
                  script + "]",
              settings);
}

TEST(AsyncAcks, AMissingAckBlocksCommitsAndPolls) {
  const Played run = first_record_fails({"client.on_exhausted=move-on"});
  EXPECT_EQ(run.events<event::Charged>().order("2").count(), 1U);
  EXPECT_EQ(run.events<event::OffsetCommitted>().count(), 0U);
  EXPECT_EQ(run.events<event::Delivered>().order("3").count(), 0U);
  EXPECT_EQ(run.events<event::MemberRemoved>().count(), 0U) << "a paused consumer still polls";
  EXPECT_EQ(run.outcome(), "stall");
}

TEST(AsyncAcks, WithoutThemALaterAckCommitsPastAMissingOne) {
  const Played run = first_record_fails({"client.on_exhausted=move-on", "client.async_acks=false"});
  EXPECT_EQ(run.commits_of(3).count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(AsyncAcks, ARecoveredRecordIsAcknowledgedInBothManualModes) {
  for (const char* mode : {"client.ack_mode=manual", "client.ack_mode=manual-immediate"}) {
    const Played run = first_record_fails({mode});
    EXPECT_LT(run.commits_of(1).time(), 2) << mode;
    EXPECT_EQ(run.outcome(), "safe") << mode;
  }
}

TEST(AsyncAcks, AnyOtherAckModeBecomesManual) {
  const Played run = play("", {"client.async_acks=true", "client.ack_mode=record"});
  EXPECT_EQ(run.scenario.kafka.client.ack_mode, kafka::AckMode::manual);
  EXPECT_GT(run.commits_of(1).time(), run.events<event::Charged>().time());
}

TEST(AsyncAcks, ARevocationDiscardsTheAcksBehindAGap) {
  const Played run = first_record_fails({"client.on_exhausted=move-on"},
                                        R"({"at": "20s", "do": "start", "consumer": "B"})");
  EXPECT_GT(run.repeated_charges().order("2").time(), 20);
}

// The only record takes 20 s. B joins at 2 s, and A gets its partition back in that rebalance.
Played rebalance_during_a_slow_record(Settings settings = {}) {
  return play(std::string(async_client) + R"("gateway": {"latency": "20s"},
      "script": [{"at": "2s", "do": "start", "consumer": "B"}])",
              settings);
}

TEST(AsyncAcks, ARevocationEndsThePauseWhileTheWorkersAreStillBusy) {
  const Played run = rebalance_during_a_slow_record();
  EXPECT_LT(run.events<event::Delivered>().consumer("A").time(1),
            run.events<event::Charged>().time());
  EXPECT_EQ(run.outcome(), "double-charge");
  EXPECT_EQ(rebalance_during_a_slow_record({"client.drain_on_revoke=true"}).outcome(), "safe");
}

TEST(AsyncAcks, ALateAckCountsForTheRecordThatWasPolledAgain) {
  const Played run = rebalance_during_a_slow_record();
  EXPECT_NEAR(run.commits_of(1).time(), run.events<event::Handled>().time(), 0.1);
  EXPECT_LT(run.commits_of(1).time(), run.events<event::Handled>().time(1));
}

// The handler asks for a later retry when the charge of order 1 fails once.
Played nack_of_first_record(Settings settings = {}) {
  return play(async_client + batch_of(3) + R"lua(, "strategy": {"name": "nack", "lua":
      "function handle(record) if not pcall(charge, record) then return retry_later('1s') end end"},
      "script": [{"when": {"before": "charge", "order": "1"}, "do": "fail"}])lua",
              settings);
}

TEST(Nack, ThrowsUnderAsyncAcksAndLeavesTheConsumerPaused) {
  const Played run = nack_of_first_record();
  EXPECT_EQ(run.events<event::NackRefused>().order("1").count(), 1U);
  EXPECT_EQ(run.events<event::Delivered>().order("1").count(), 1U);
  EXPECT_EQ(run.events<event::OffsetCommitted>().count(), 0U);
  EXPECT_EQ(run.outcome(), "stall");
}

TEST(Nack, ThrowsOnAnyWorkerThreadAndALaterAckThenSkipsTheRecord) {
  const Played run = nack_of_first_record({"client.async_acks=false"});
  EXPECT_EQ(run.events<event::NackRefused>().count(), 1U);
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(Nack, WorksOnTheConsumersOwnThread) {
  const Played run = nack_of_first_record({"client.async_acks=false", "client.workers=1"});
  EXPECT_EQ(run.events<event::Handled>().with(HandledAs::retry_later).count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::async_acks_test
