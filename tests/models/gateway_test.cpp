#include <gtest/gtest.h>

#include "tests/support/servers_only.hpp"

namespace idemsim::test::gateway_test {
namespace {

class Gateway : public testing::Test, public ServersOnly {
 protected:
  void charge(const std::string& key) {
    answer.reset();
    world.gateway.serve({PaymentId{0}, key, host('A').id()}, 100ms,
                        [this](gateway::Answer given) { answer = given; });
  }
  void charge_and_wait(const std::string& key) {
    charge(key);
    wait(100ms);
  }

  std::optional<gateway::Answer> answer;
};

TEST_F(Gateway, ChargesEveryRequestThatHasNoKey) {
  charge_and_wait("");
  charge_and_wait("");
  EXPECT_EQ(charges(), 2U);
}

TEST_F(Gateway, RepeatsItsAnswerForAKeyThatItKnows) {
  charge_and_wait("k");
  charge_and_wait("k");
  EXPECT_EQ(answer.value().error, std::nullopt);
  EXPECT_EQ(charges(), 1U);
}

TEST_F(Gateway, AKeyInFlightConflictsAndTheConflictIsNotStored) {
  charge("k");
  charge("k");
  EXPECT_EQ(answer.value().error, ErrorKind::conflict);
  wait(100ms);
  charge("k");
  EXPECT_EQ(answer.value().error, std::nullopt);
  EXPECT_EQ(charges(), 1U);
}

TEST_F(Gateway, AKeyExpiresCountingFromWhenItWasFirstSeen) {
  charge_and_wait("k");
  wait(24h - 100ms);
  charge_and_wait("k");
  EXPECT_EQ(charges(), 1U);
  charge_and_wait("k");
  EXPECT_EQ(charges(), 2U);
}

TEST_F(Gateway, LosesKeysButNeverCharges) {
  charge_and_wait("old");
  charge_and_wait("new");
  world.gateway.lose_keys_since(Time(50ms));
  charge_and_wait("old");
  EXPECT_EQ(charges(), 2U);
  charge_and_wait("new");
  EXPECT_EQ(charges(), 3U);
}

TEST(GatewayClient, ARequestTakesEffectAfterItsCallerHasTimedOut) {
  const Played run =
      play(R"("script": [{"when": {"before": "charge"}, "do": "delay", "for": "2m"}])");
  EXPECT_NEAR(run.events<event::CallFailed>()
                  .with(Operation::charge)
                  .key("")
                  .with(ErrorKind::timeout)
                  .time(),
              81, 0.01);
  EXPECT_NEAR(run.repeated_charges().time(), 121.2, 0.1);
}

TEST(GatewayClient, ARequestTakesEffectAfterItsCallerHasDied) {
  const Played run =
      play(R"("script": [{"when": {"before": "charge"}, "wait": "1ms", "do": "crash"}])");
  EXPECT_GT(run.events<event::Charged>().time(),
            run.events<event::ProcessChanged>().consumer("A").with(ProcessChange::killed).time());
}

TEST(GatewayClient, AnOutageFailsAtOnceAndUsesUpTheDefaultAttempts) {
  const Played run =
      play(R"("script": [{"at": "0s", "do": "outage", "service": "gateway", "for": "1m"}])");
  EXPECT_EQ(run.events<event::CallFailed>()
                .with(Operation::charge)
                .key("")
                .with(ErrorKind::unavailable)
                .count(),
            10U);
  EXPECT_EQ(run.outcome(), "lost-order");
}

}  // namespace
}  // namespace idemsim::test::gateway_test
