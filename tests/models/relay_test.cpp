#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::relay_test {
namespace {

Played outbox(const std::string& steps, Settings settings = {}) {
  return play(R"("strategy": "outbox", "script": [)" + steps + "]", settings);
}

TEST(Relay, ChargesAfterTheOffsetIsCommittedAndTheRunWaitsForIt) {
  const Played run = outbox("");
  EXPECT_LT(run.commits_of(1).consumer("A").time(),
            run.events<event::Charged>().consumer("relay").time());
  EXPECT_EQ(run.redeliveries, 0U);
}

TEST(Relay, TakesItsRowUpAgainAfterACrash) {
  const Played run = outbox(R"({"when": {"after": "charge"}, "do": "crash"})");
  EXPECT_EQ(
      run.events<event::ProcessChanged>().consumer("relay").with(ProcessChange::killed).count(),
      1U);
  EXPECT_EQ(run.events<event::ChargeReplayed>().key("1").count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Relay, WithoutItOrdersAreStuckAndNotLost) {
  const Played run = outbox(R"({"at": "0s", "do": "stop", "consumer": "relay"})");
  EXPECT_EQ(run.outcome(), "stall");
  EXPECT_EQ(run.count(Fate::stuck), 1U);
  EXPECT_EQ(run.lag, 0);
}

TEST(Relay, ParksARowThatTheGatewayMayHaveForgotten) {
  const Played run =
      outbox(R"({"when": {"before": "charge"}, "do": "crash", "restart_after": "23h"})");
  EXPECT_EQ(run.count(Fate::parked), 1U);
}

TEST(Relay, ItsProgressPutsTheDeadlineOff) {
  EXPECT_EQ(outbox("", {"workload.count=100", "deadline=5s"}).outcome(), "safe");
}

TEST(Relay, FindsARowThatDataLossMadePendingAgain) {
  const Played run =
      outbox(R"({"when": {"after": "db-update"}, "do": "lose-data", "last": "50ms"})");
  EXPECT_EQ(run.events<event::Relayed>().order("1").count(), 2U);
}

TEST(Relay, KeepsRunningThroughARewind) {
  EXPECT_EQ(outbox(R"({"at": "5s", "do": "rewind"})")
                .events<event::ProcessChanged>()
                .consumer("relay")
                .with(ProcessChange::stopped)
                .count(),
            0U);
}

TEST(Relay, AScriptThatNamesItIsNotApplicableToOtherStrategies) {
  const Played run = outbox(R"({"when": {"after": "charge", "consumer": "relay"}, "do": "crash"})",
                            {"strategy=inbox"});
  EXPECT_EQ(run.outcome(), "inconclusive");
  EXPECT_FALSE(run.applicable);
  EXPECT_THROW(outbox("", {"group.members=relay"}), InputError);
}

}  // namespace
}  // namespace idemsim::test::relay_test
