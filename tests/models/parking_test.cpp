// Parking an order is a write to the database, and shares its fate.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::parking_test {
namespace {

// Parks the order if its one attempt at a charge fails.
Played parking_with(std::string_view steps, Settings settings = {}) {
  return play(fmt::format(R"json(
      "strategy": {{"name": "parker",
                   "lua": "function handle(r) if not pcall(charge, r) then return park() end end"}},
      "script": [{{"when": {{"before": "charge"}}, "times": "always", "do": "fail"}}{}])json",
                          steps),
              settings);
}

TEST(Parking, SetsTheOrderAside) {
  const Played run = parking_with("");
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(run.count(Fate::parked), 1U);
}

TEST(Parking, FailsWhileTheDatabaseIsDownAndTheErrorHandlerThenSkipsTheRecord) {
  const std::string outage =
      R"(, {"at": "0s", "do": "outage", "service": "database", "for": "10m"})";
  EXPECT_EQ(parking_with(outage).outcome(), "lost-order");
  EXPECT_EQ(parking_with(outage, {"client.max_attempts=unlimited"}).count(Fate::parked), 1U);
}

// The pool's last attempt to connect comes some five seconds before a borrower's timeout.
TEST(Parking, FailsIfTheDatabaseReturnsAfterThePoolsLastAttemptToConnect) {
  const auto with_outage_for = [](std::string_view length) {
    return parking_with(
        fmt::format(R"(, {{"at": "1s", "do": "outage", "service": "database", "for": "{}"}})",
                    length),
        {"client.max_attempts=1"});
  };
  EXPECT_EQ(with_outage_for("24s").count(Fate::parked), 1U);
  EXPECT_EQ(with_outage_for("29s").outcome(), "lost-order");
}

TEST(Parking, CountsOnceTheRowIsCommittedThoughTheReplyIsLost) {
  const auto failing = [](std::string_view phase) {
    return parking_with(fmt::format(R"(, {{"when": {{"{}": "park"}}, "do": "fail"}})", phase),
                        {"client.max_attempts=1"});
  };
  EXPECT_EQ(failing("after").count(Fate::parked), 1U);
  EXPECT_EQ(failing("before").outcome(), "lost-order");
}

TEST(Parking, IsLostWithTheDatabasesLatestCommits) {
  const auto losing = [](std::string_view last) {
    return parking_with(fmt::format(
        R"(, {{"at": "1m", "do": "lose-data", "service": "database", "last": "{}"}})", last));
  };
  EXPECT_EQ(losing("1m").outcome(), "lost-order");
  EXPECT_EQ(losing("10s").outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::parking_test
