// Reads from a replica that lags behind the primary.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::replica_test {
namespace {

using testing::ElementsAre;

// Prints what the replica shows after each change, at once and a second later.
constexpr std::string_view watches_the_replica = R"(local function look()
      local row = db.replica.select("t", "k")
      print(row and row.v, #db.replica.scan("t", {where = {v = 2}}))
    end
    local function look_twice() look() sleep("1s") look() end
    function handle(record)
      db.insert("t", "k", {v = 1}) look_twice()
      db.update("t", "k", {v = 2}) look_twice()
      db.delete("t", "k") look_twice()
      charge(record)
    end)";

TEST(Replica, ShowsEachCommitOnlyAfterItsLag) {
  EXPECT_THAT(logs_of(play_file(watches_the_replica)),
              ElementsAre("nil 0", "1 0", "1 0", "2 1", "2 1", "nil 0"));
  EXPECT_THAT(logs_of(play_file(watches_the_replica, "", {"database.replica_lag=1500ms"})),
              ElementsAre("nil 0", "nil 0", "nil 0", "1 0", "1 0", "2 1"));
  EXPECT_THAT(logs_of(play_file(watches_the_replica, "", {"database.replica_lag=0s"})),
              ElementsAre("1 0", "1 0", "2 1", "2 1", "nil 0", "nil 0"));
}

TEST(Replica, KeepsWhatItHadWhileItsReplayIsStoppedAndThenCatchesUp) {
  const Played run = play_file(
      watches_the_replica,
      R"("script": [{"when": {"before": "db-update"}, "do": "lag-replica", "for": "1500ms"}])");
  EXPECT_THAT(logs_of(run), ElementsAre("nil 0", "1 0", "1 0", "1 0", "1 0", "nil 0"));
}

}  // namespace
}  // namespace idemsim::test::replica_test
