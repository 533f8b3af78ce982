// Tests what a consumer process waits for after SIGTERM, and for how long.
#include <string>

#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::shutdown_test {
namespace {

// One poll returns 40 records of 1.2 s each, and A is told to stop at the first charge.
Played stop_in_a_long_batch(Settings settings = {}) {
  return play(
      batch_of(40) + R"(, "group": {"members": ["A", "B"]}, "client": {"processing_time": "1s"},
      "script": [{"when": {"after": "charge", "order": "1"}, "do": "stop"}])",
      settings);
}

TEST(ShutdownTimeout, SpringExitsAfter30SecondsWithoutCommittingOrLeaving) {
  const Played run = stop_in_a_long_batch();
  const double exited =
      run.events<event::ProcessChanged>().consumer("A").with(ProcessChange::stopped).time();
  EXPECT_NEAR(exited - run.events<event::StepFired>().time(), 30, 0.001);
  EXPECT_EQ(run.events<event::ShutdownTimedOut>().count(), 1U);
  EXPECT_EQ(run.events<event::OffsetCommitted>().consumer("A").count(), 0U);
  EXPECT_EQ(run.events<event::MemberRemoved>().with(RemovalReason::session_expired).count(), 1U);
  EXPECT_EQ(run.outcome(), "double-charge");
}

TEST(ShutdownTimeout, TheBatchIsFinishedIfTheApplicationWaitsLongEnough) {
  for (const char* setting :
       {"client.shutdown_timeout=1m", "client.shutdown_timeout=none", "client.kind=java"}) {
    const Played run = stop_in_a_long_batch({setting});
    EXPECT_EQ(run.events<event::ShutdownTimedOut>().count(), 0U) << setting;
    EXPECT_EQ(run.outcome(), "safe") << setting;
  }
}

TEST(ShutdownTimeout, StartsWhenAPausedProcessResumes) {
  const Played run = play(R"("client": {"processing_time": "100s"},
      "script": [{"at": "2s", "do": "pause", "consumer": "A", "for": "40s"},
                 {"at": "3s", "do": "stop", "consumer": "A"},
                 {"at": "2m", "do": "start", "consumer": "A"}])");
  EXPECT_NEAR(run.events<event::ShutdownTimedOut>().time(), 42 + 30, 0.001);
}

// Six records are acknowledged as they are handed to two workers, and then the process is replaced.
Played deploy_with_busy_workers(Settings settings = {}) {
  return play(
      batch_of(6) + R"(, "charge": "database", "client": {"workers": 2, "processing_time": "2s"},
      "script": [{"at": "2s", "do": "deploy"}])",
      settings);
}

TEST(DrainWorkers, AnApplicationThatDoesNotWaitLosesWhatItHasAcknowledged) {
  const Played run = deploy_with_busy_workers({"client.drain_workers=false"});
  EXPECT_NEAR(run.events<event::ProcessChanged>().with(ProcessChange::stopped).time(), 2, 0.1);
  EXPECT_EQ(run.count(Fate::lost), 6U);
}

TEST(DrainWorkers, ByDefaultTheApplicationWaits) {
  const Played run = deploy_with_busy_workers();
  EXPECT_NEAR(run.events<event::ProcessChanged>().with(ProcessChange::stopped).time(), 7, 0.1);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(DrainWorkers, TheWaitEndsAtTheShutdownTimeout) {
  EXPECT_EQ(deploy_with_busy_workers({"client.shutdown_timeout=4s"}).count(Fate::lost), 2U);
}

TEST(DrainWorkers, RecordsThatWereNotAcknowledgedAreDeliveredAgain) {
  const Played run = deploy_with_busy_workers(
      {"client.drain_workers=false", "client.ack_mode=manual", "client.async_acks=true"});
  EXPECT_EQ(run.count(Fate::charged_once), 6U);
}

}  // namespace
}  // namespace idemsim::test::shutdown_test
