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
  EXPECT_LT(applied.events<event::Charged>().time(), applied.events<event::CallFailed>()
                                                         .with(Operation::db_commit)
                                                         .with(ErrorKind::unavailable)
                                                         .time());
  EXPECT_EQ(applied.events<event::CallFailed>().with(ErrorKind::duplicate_key).count(), 1U);
  EXPECT_EQ(applied.events<event::AttemptFailed>()
                .with(Error{Service::database, ErrorKind::duplicate_key})
                .count(),
            0U);

  const Played rolled_back = unique_key(R"({"when": {"before": "db-commit"}, "do": "fail"})");
  EXPECT_GT(rolled_back.events<event::Charged>().time(), rolled_back.events<event::CallFailed>()
                                                             .with(Operation::db_commit)
                                                             .with(ErrorKind::unavailable)
                                                             .time());
  EXPECT_EQ(rolled_back.events<event::CallFailed>().with(ErrorKind::duplicate_key).count(), 0U);
}

TEST(DatabaseClient, AnOpenTransactionKeepsNoStatementThatSeemedToFail) {
  const Played run = unique_key(R"({"when": {"after": "db-insert"}, "do": "fail"})");
  EXPECT_EQ(run.events<event::CallFailed>()
                .with(Operation::db_insert)
                .with(ErrorKind::connection_lost)
                .count(),
            1U);
  EXPECT_EQ(run.events<event::CallFailed>().with(ErrorKind::unavailable).count(), 0U);
  EXPECT_EQ(run.events<event::Charged>().count(), 1U);
}

TEST(DatabaseClient, ACommitThatWasSentLandsThoughItsSenderHasDied) {
  const Played run =
      unique_key(R"({"when": {"before": "db-commit"}, "wait": "1us", "do": "crash"})");
  EXPECT_GT(run.events<event::Charged>().time(),
            run.events<event::ProcessChanged>().consumer("A").with(ProcessChange::killed).time());
  EXPECT_LT(run.events<event::Charged>().time(), 2);
}

TEST(DatabaseClient, ADelayedAutocommitInsertCommitsAfterItsClientHasGone) {
  const Played run = play(R"("strategy": "inbox-gateway-key", "database": {"timeout": "5s"},
      "script": [{"when": {"before": "db-insert"}, "do": "delay", "for": "1m"},
                 {"at": "3s", "do": "crash", "consumer": "A", "restart_after": "2m"}])");
  EXPECT_EQ(run.events<event::CallEnded>()
                .with(Operation::db_insert)
                .key("1")
                .with(CallResult::existing)
                .count(),
            1U);
}

TEST(DatabaseClient, ByDefaultItWaitsFifteenMinutesOnASilentSocket) {
  EXPECT_NEAR(unique_key(R"({"when": {"after": "db-insert"}, "do": "drop"})")
                  .events<event::CallFailed>()
                  .with(ErrorKind::connection_lost)
                  .time(),
              901, 0.1);
}

TEST(DatabaseClient, AFrozenProcessKeepsItsLocks) {
  const Played run = unique_key(R"({"when": {"after": "db-insert"}, "do": "pause", "for": "4m"})",
                                {"group.members=A,B"});
  EXPECT_NEAR(run.events<event::LockAwaited>()
                  .consumer("B")
                  .consumer(&event::LockAwaited::holder, "A")
                  .key("1")
                  .time(),
              45, 0.1);
  EXPECT_NEAR(run.events<event::CallFailed>()
                  .consumer("B")
                  .with(Operation::db_insert)
                  .key("1")
                  .with(ErrorKind::duplicate_key)
                  .time(),
              241, 0.1);
}

TEST(DatabaseClient, TimeInAGatewayCallCountsAsIdleAndTheHolderLearnsAtItsNextStatement) {
  const Played run = play(
      R"("strategy": "inbox", "script": [{"when": {"after": "charge"}, "do": "delay", "for": "70s"}])");
  EXPECT_NEAR(run.events<event::TransactionAbandoned>().with(RollbackReason::idle_timeout).time(),
              61, 0.1);
  EXPECT_NEAR(run.events<event::CallFailed>()
                  .with(Operation::db_commit)
                  .with(ErrorKind::connection_lost)
                  .time(),
              71.2, 0.1);
}

TEST(DatabaseClient, InAnOutageABorrowerWaitsThirtySeconds) {
  const Played run =
      unique_key(R"({"at": "0s", "do": "outage", "service": "database", "for": "40s"})");
  EXPECT_NEAR(run.events<event::AttemptFailed>()
                  .with(Error{Service::database, ErrorKind::pool_timeout})
                  .time(),
              31, 0.01);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(DatabaseClient, ASlowServerDelaysThePoolsTestAndNotTheStatementAfterIt) {
  const Played run = unique_key(
      R"({"at": "900ms", "do": "slow", "service": "database", "latency": "4s", "for": "2s"})",
      {"database.timeout=3s", "database.pool_timeout=3s"});
  EXPECT_EQ(run.events<event::AttemptFailed>().count(), 0U);
  EXPECT_NEAR(run.events<event::Charged>().time(), 5, 0.1);
}

TEST(DatabaseClient, ABorrowerTimesOutOnlyBetweenTwoTestsOfASilentServer) {
  const Played run = unique_key(
      R"({"at": "0s", "do": "outage", "service": "database", "mode": "hang", "for": "2m"})",
      {"database.pool_timeout=7s"});
  const auto timeouts =
      run.events<event::AttemptFailed>().with(Error{Service::database, ErrorKind::pool_timeout});
  EXPECT_NEAR(timeouts.time(), 11, 0.01);
}

TEST(DatabaseClient, AnOutageRollsBackOpenTransactions) {
  const Played run = unique_key(R"({"when": {"after": "charge"}, "do": "outage", "for": "5s"})");
  EXPECT_EQ(run.events<event::TransactionAbandoned>().consumer("A").count(), 1U);
  EXPECT_EQ(run.charges, 1U);
}

TEST(DatabaseClient, AReadOnlyServerRefusesWrites) {
  const Played run = unique_key(
      R"({"at": "0s", "do": "outage", "service": "database", "mode": "read-only", "for": "1m"})");
  EXPECT_EQ(run.events<event::CallFailed>()
                .with(Operation::db_insert)
                .key("1")
                .with(ErrorKind::read_only)
                .count(),
            10U);
}

TEST(DatabaseClient, RequiresNewNeedsASecondConnection) {
  const Played run = play("", {"strategy=db-separate-txn", "database.pool_size=1"});
  EXPECT_EQ(run.events<event::AttemptFailed>()
                .with(Error{Service::database, ErrorKind::pool_timeout})
                .count(),
            10U);
  EXPECT_EQ(run.events<event::CallFailed>().with(ErrorKind::pool_timeout).count(), 0U);
  EXPECT_EQ(play("", {"strategy=db-separate-txn", "database.pool_size=2"}).outcome(), "safe");
}

TEST(DatabaseClient, ATransactionWithNoStatementSendsNoCommit) {
  const auto commits_sent = [](const Played& run) {
    return run.events<event::CallEnded>().with(Operation::db_commit).count() +
           run.events<event::CallFailed>().with(Operation::db_commit).count();
  };
  EXPECT_EQ(commits_sent(play("", {"strategy=db-separate-txn"})), 1U);
  EXPECT_EQ(commits_sent(play("", {"strategy=db-separate-txn", "charge=database"})), 2U);
}

TEST(DatabaseClient, LosingTheLatestCommitsTakesTheirRowsAndCharges) {
  const Played run = play(R"("strategy": "inbox", "charge": "database",
      "workload": {"orders": [{"id": "1"}, {"id": "2", "at": "10s"}]},
      "script": [{"at": "12s", "do": "lose-data", "service": "database", "last": "5s"},
                 {"at": "20s", "do": "rewind"}])");
  EXPECT_EQ(run.events<event::Charged>().order("1").count(), 1U);
  EXPECT_EQ(run.events<event::Charged>().order("2").count(), 2U);
  EXPECT_EQ(run.charges, 2U);
}

}  // namespace
}  // namespace idemsim::test::database_client_test
