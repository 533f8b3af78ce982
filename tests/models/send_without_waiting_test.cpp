// A handler that ignores the future of its send.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::send_without_waiting_test {
namespace {

Played send(std::string_view wait, std::string_view script, Settings settings = {}) {
  return play_file(
      "function handle(record) produce('out', record, {wait = " + std::string(wait) + "}) end",
      R"("charge": "none", "topics": ["out"], "client": {"ack_mode": "record"}, "script": )" +
          std::string(script),
      settings);
}

constexpr std::string_view crash_after_the_commit =
    R"([{"when": {"after": "offset-commit"}, "do": "crash"}])";

TEST(SendWithoutWaiting, TheOffsetCommitCanOvertakeTheRecord) {
  EXPECT_EQ(send("false", "[]").outcome(), "safe");
  EXPECT_EQ(send("false", crash_after_the_commit).outcome(), "missing-effect");
  EXPECT_EQ(send("true", crash_after_the_commit).outcome(), "safe");
}

TEST(SendWithoutWaiting, AnOrderlyShutdownWaitsThirtySecondsForTheRecord) {
  const auto exit_with_a_reply_after = [](const std::string& length) {
    return send("false", R"([{"when": {"after": "offset-commit"}, "do": "stop"},
                             {"when": {"after": "publish"}, "do": "delay", "for": ")" +
                             length + R"("}])")
        .events<event::ProcessChanged>()
        .with(event::ProcessChanged::To::stopped)
        .time();
  };
  EXPECT_NEAR(exit_with_a_reply_after("10s"), 11, 0.5);
  EXPECT_NEAR(exit_with_a_reply_after("50s"), 31, 0.5);
}

TEST(SendWithoutWaiting, ATransactionWaitsForTheRecord) {
  const Played run = send("false", R"([{"when": {"after": "txn-commit"}, "do": "crash"}])",
                          {"producer.transactional.id=tx"});
  EXPECT_EQ(run.events<event::Published>().count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(SendWithoutWaiting, AWrongOptionIsRefused) {
  EXPECT_EQ(mistake_in("produce('out', record, {wait = 'no'})"), "1: wait must be true or false");
  EXPECT_THAT(mistake_in("produce('out', record, {wiat = false})"),
              testing::HasSubstr(R"(did you mean "wait"?)"));
}

}  // namespace
}  // namespace idemsim::test::send_without_waiting_test
