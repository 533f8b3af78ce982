#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::database_client_test {
namespace {

Played unique_key(const std::string& steps, Settings settings = {}) {
  return play(R"("strategy": "db-unique-key", "charge": "database", "script": [)" + steps + "]",
              settings);
}

TEST(DatabaseClient, AnErrorFromCommitMeansUnknown) {
  const Played applied = unique_key(R"({"when": {"after": "db-commit"}, "do": "fail"})");
  EXPECT_LT(applied.when("CHARGES"), applied.when("COMMIT: unavailable"));
  EXPECT_EQ(applied.times("duplicate key"), 1U);

  const Played rolled_back = unique_key(R"({"when": {"before": "db-commit"}, "do": "fail"})");
  EXPECT_GT(rolled_back.when("CHARGES"), rolled_back.when("COMMIT: unavailable"));
  EXPECT_EQ(rolled_back.times("duplicate key"), 0U);
}

TEST(DatabaseClient, ACommitThatWasSentLandsThoughItsSenderHasDied) {
  const Played run =
      unique_key(R"({"when": {"before": "db-commit"}, "wait": "1us", "do": "crash"})");
  EXPECT_GT(run.when("CHARGES"), run.when("A dies"));
  EXPECT_LT(run.when("CHARGES"), 2);
}

TEST(DatabaseClient, ADelayedAutocommitInsertCommitsAfterItsClientHasGone) {
  const Played run = play(R"("strategy": "inbox-gateway-key", "database": {"timeout": "5s"},
      "script": [{"when": {"before": "db-insert"}, "do": "delay", "for": "1m"},
                 {"at": "3s", "do": "crash", "consumer": "A", "restart_after": "2m"}])");
  EXPECT_EQ(run.times("INSERT key 1: already there"), 1U);
}

TEST(DatabaseClient, ByDefaultItWaitsFifteenMinutesOnASilentSocket) {
  EXPECT_NEAR(
      unique_key(R"({"when": {"after": "db-insert"}, "do": "drop"})").when("connection lost"), 901,
      0.1);
}

TEST(DatabaseClient, AFrozenProcessKeepsItsLocks) {
  const Played run = unique_key(R"({"when": {"after": "db-insert"}, "do": "pause", "for": "4m"})",
                                {"group.members=A,B"});
  EXPECT_NEAR(run.when("makes B wait: A holds key 1"), 45, 0.1);
  EXPECT_NEAR(run.when("B INSERT key 1: duplicate key"), 241, 0.1);
}

TEST(DatabaseClient, TimeInAGatewayCallCountsAsIdleAndTheHolderLearnsAtItsNextStatement) {
  const Played run = play(
      R"("strategy": "inbox", "script": [{"when": {"after": "charge"}, "do": "delay", "for": "70s"}])");
  EXPECT_NEAR(run.when("idle for too long"), 61, 0.1);
  EXPECT_NEAR(run.when("COMMIT: connection lost"), 71.2, 0.1);
}

TEST(DatabaseClient, InAnOutageABorrowerWaitsThirtySeconds) {
  const Played run =
      unique_key(R"({"at": "0s", "do": "outage", "service": "database", "for": "40s"})");
  EXPECT_NEAR(run.when("no connection from the pool"), 31, 0.01);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(DatabaseClient, AnOutageRollsBackOpenTransactions) {
  const Played run = unique_key(R"({"when": {"after": "charge"}, "do": "outage", "for": "5s"})");
  EXPECT_EQ(run.times("rolls back A's transaction"), 1U);
  EXPECT_EQ(run.charges, 1U);
}

TEST(DatabaseClient, AReadOnlyServerRefusesWrites) {
  const Played run = unique_key(
      R"({"at": "0s", "do": "outage", "service": "database", "mode": "read-only", "for": "1m"})");
  EXPECT_EQ(run.times("INSERT key 1: read-only"), 10U);
}

TEST(DatabaseClient, RequiresNewNeedsASecondConnection) {
  const Played run = play("", {"strategy=db-separate-txn", "database.pool_size=1"});
  EXPECT_EQ(run.times("no connection from the pool"), 10U);
  EXPECT_EQ(play("", {"strategy=db-separate-txn", "database.pool_size=2"}).outcome(), "safe");
}

TEST(DatabaseClient, ATransactionWithNoStatementSendsNoCommit) {
  EXPECT_EQ(play("", {"strategy=db-separate-txn"}).times("COMMIT"), 1U);
  EXPECT_EQ(play("", {"strategy=db-separate-txn", "charge=database"}).times("COMMIT"), 2U);
}

TEST(DatabaseClient, LosingTheLatestCommitsTakesTheirRowsAndCharges) {
  const Played run = play(R"("strategy": "inbox", "charge": "database",
      "workload": {"orders": [{"id": "1"}, {"id": "2", "at": "10s"}]},
      "script": [{"at": "12s", "do": "lose-data", "service": "database", "last": "5s"},
                 {"at": "20s", "do": "rewind"}])");
  EXPECT_EQ(run.times("CHARGES order 1"), 1U);
  EXPECT_EQ(run.times("CHARGES order 2"), 2U);
  EXPECT_EQ(run.charges, 2U);
}

}  // namespace
}  // namespace idemsim::test::database_client_test
