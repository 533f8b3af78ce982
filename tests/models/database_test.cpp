#include <map>

#include <gtest/gtest.h>

#include "tests/support/servers_only.hpp"

namespace idemsim::test::database_test {
namespace {

using Kind = database::Statement::Kind;

class Postgres : public testing::Test, public ServersOnly {
 protected:
  // What session `name` last heard: "waiting", an error, a row's value, or the rows changed.
  const std::string& run(char name, Kind kind, const std::string& key = "k",
                         const std::string& value = "v") {
    if (!sessions.contains(name)) {
      sessions[name] = &server.connect(host(name).id(), [this, name] { hang_up(name); });
    }
    heard[name] = "waiting";
    server.execute(*sessions[name], {kind, {"t", key}, Row("value", value), {}, autocommit},
                   [this, name](const database::Answer& answer) {
                     heard[name] = answer.changed ? "1" : "0";
                     if (answer.row) heard[name] = answer.row->get("value");
                     if (answer.error) heard[name] = harness::name_of(*answer.error);
                   });
    return heard[name];
  }
  void hang_up(char name) {
    server.disconnect(*sessions[name]);
    sessions.erase(name);
  }
  void store(const std::string& key, const std::string& value = "v") {
    run('C', Kind::insert, key, value);
    run('C', Kind::commit);
  }

  database::Server& server = world.database;
  std::map<char, database::Server::Session*> sessions;
  std::map<char, std::string> heard;
  bool autocommit = false;
};

TEST_F(Postgres, AWriteIsPrivateUntilItCommitsAndASelectDoesNotWait) {
  run('A', Kind::insert);
  EXPECT_EQ(run('A', Kind::select), "v");
  EXPECT_EQ(run('B', Kind::select), "0");
  run('A', Kind::commit);
  EXPECT_EQ(run('B', Kind::select), "v");
}

TEST_F(Postgres, ASecondInsertBlocksAndFailsIfTheFirstCommits) {
  run('A', Kind::insert);
  EXPECT_EQ(run('B', Kind::insert), "waiting");
  wait(24h);
  EXPECT_EQ(heard['B'], "waiting");
  run('A', Kind::commit);
  EXPECT_EQ(heard['B'], "duplicate-key");
}

TEST_F(Postgres, ASecondInsertSucceedsIfTheFirstsSocketCloses) {
  run('A', Kind::insert);
  run('B', Kind::insert);
  hang_up('A');
  EXPECT_EQ(heard['B'], "1");
}

TEST_F(Postgres, ASecondInsertSucceedsAsSoonAsTheFirstHitsAnyError) {
  store("taken");
  run('A', Kind::insert);
  run('B', Kind::insert);
  run('A', Kind::insert, "taken");
  EXPECT_EQ(heard['B'], "1");
}

TEST_F(Postgres, AfterARollbackOneWaiterWinsAndTheOtherWaitsOnIt) {
  run('A', Kind::insert);
  run('B', Kind::insert);
  run('C', Kind::insert);
  run('A', Kind::rollback);
  wait(5s);
  EXPECT_EQ(heard['B'], "1");
  EXPECT_EQ(heard['C'], "waiting");
}

TEST_F(Postgres, TwoKeysInOppositeOrderDeadlockAfterASecond) {
  run('A', Kind::insert, "x");
  run('B', Kind::insert, "y");
  run('A', Kind::insert, "y");
  run('B', Kind::insert, "x");
  wait(999ms);
  EXPECT_EQ(heard['A'], "waiting");
  wait(1ms);
  EXPECT_EQ(heard['A'], "deadlock");
  EXPECT_EQ(heard['B'], "1");
}

TEST_F(Postgres, AfterAnErrorStatementsFailAndCommitSilentlyRollsBack) {
  store("taken");
  run('A', Kind::insert, "fresh");
  run('A', Kind::charge);
  EXPECT_EQ(run('A', Kind::insert, "taken"), "duplicate-key");
  EXPECT_EQ(run('A', Kind::select), "transaction-aborted");
  EXPECT_EQ(run('A', Kind::commit), "0");
  EXPECT_EQ(run('A', Kind::select, "fresh"), "0");
  EXPECT_EQ(charges(), 0U);
}

TEST_F(Postgres, OnConflictDoNothingBlocksTooAndLeavesTheTransactionUsable) {
  run('A', Kind::insert, "k", "A's");
  EXPECT_EQ(run('B', Kind::insert_if_absent), "waiting");
  run('A', Kind::commit);
  EXPECT_EQ(heard['B'], "0");
  EXPECT_EQ(run('B', Kind::select), "A's");
}

TEST_F(Postgres, AnUpdateWaitsForAnotherAndMissesAnUncommittedRow) {
  run('A', Kind::insert);
  EXPECT_EQ(run('B', Kind::update), "0");
  run('A', Kind::commit);
  run('A', Kind::update, "k", "A's");
  EXPECT_EQ(run('B', Kind::update, "k", "B's"), "waiting");
  run('A', Kind::rollback);
  EXPECT_EQ(run('C', Kind::select), "v");
  run('B', Kind::commit);
  EXPECT_EQ(run('C', Kind::select), "B's");
}

TEST_F(Postgres, ALockTimeoutAbortsTheWaiterAndLeavesTheHolder) {
  scenario.database.lock_timeout = 300ms;
  run('A', Kind::insert);
  run('B', Kind::insert_if_absent);
  wait(300ms);
  EXPECT_EQ(heard['B'], "lock-timeout");
  EXPECT_EQ(run('B', Kind::select), "transaction-aborted");
  EXPECT_EQ(run('A', Kind::commit), "1");
}

TEST_F(Postgres, AStatementTimeoutEndsTheWaitToo) {
  scenario.database.statement_timeout = 300ms;
  run('A', Kind::insert);
  run('B', Kind::insert);
  wait(300ms);
  EXPECT_EQ(heard['B'], "statement-timeout");
}

TEST_F(Postgres, AnIdleTimeoutEndsTheHoldersSessionAndFreesTheWaiter) {
  scenario.database.idle_timeout = 700ms;
  run('A', Kind::insert);
  run('B', Kind::insert);
  wait(700ms);
  EXPECT_EQ(heard['B'], "1");
  EXPECT_FALSE(sessions.contains('A'));
}

TEST_F(Postgres, AChargeCountsOnlyOnceItIsCommitted) {
  run('A', Kind::charge);
  EXPECT_EQ(charges(), 0U);
  run('A', Kind::commit);
  autocommit = true;
  run('A', Kind::charge);
  EXPECT_EQ(charges(), 2U);
}

TEST_F(Postgres, KeysAndValuesAreAnyText) {
  const std::string odd("'); DROP TABLE rows; --\0 3:é", 29);
  store(odd, odd);
  EXPECT_EQ(run('A', Kind::select, odd), odd);
  EXPECT_EQ(run('A', Kind::select, odd.substr(0, 23)), "0");
}

TEST_F(Postgres, LosingEverythingTakesTheChargeRowsToo) {
  run('A', Kind::insert);
  run('A', Kind::charge);
  run('A', Kind::commit);
  server.lose_everything();
  EXPECT_EQ(charges(), 0U);
  EXPECT_EQ(run('A', Kind::insert), "1");
}

}  // namespace
}  // namespace idemsim::test::database_test
