#include <gtest/gtest.h>

#include "models/redis/keyspace.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::redis_test {
namespace {

using Kind = redis::Command::Kind;

class RedisKeyspace : public testing::Test {
 protected:
  bool run(Kind kind, Duration now, const char* value = "v", Timeout ttl = std::nullopt) {
    return keyspace.execute({kind, "k", value, ttl}, Time(now)).changed;
  }
  std::string get(Duration now) {
    return keyspace.execute({Kind::get, "k"}, Time(now)).value.value_or("nil");
  }

  redis::Settings settings;
  redis::Keyspace keyspace{settings, sim::Random(1), true};
};

TEST_F(RedisKeyspace, SetNxLeavesALiveKeyAndItsTtlAlone) {
  EXPECT_TRUE(run(Kind::set_nx, 0s, "first", 10s));
  EXPECT_FALSE(run(Kind::set_nx, 5s, "second", 1h));
  EXPECT_EQ(get(6s), "first");
  EXPECT_EQ(get(11s), "nil");
}

TEST_F(RedisKeyspace, ATtlOfZeroIsAnError) {
  EXPECT_EQ(keyspace.execute({Kind::set_nx, "k", "v", 0s}, {}).error, ErrorKind::invalid_request);
}

TEST_F(RedisKeyspace, SetRestartsOrRemovesTheTtlAndRecreatesAKey) {
  run(Kind::set_nx, 0s, "a", 10s);
  run(Kind::set, 9s, "b", 10s);
  EXPECT_EQ(get(18s), "b");
  run(Kind::set, 30s, "c");
  EXPECT_EQ(get(1000h), "c");
}

TEST_F(RedisKeyspace, AKeyLivesThroughItsDeadlinesOwnMillisecond) {
  run(Kind::set_nx, 0s, "a", 10ms);
  EXPECT_FALSE(run(Kind::set_nx, 10999us));
  EXPECT_TRUE(run(Kind::set_nx, 11ms));
}

TEST_F(RedisKeyspace, DelChecksNoOwnerAndCompareAndDeleteDoes) {
  run(Kind::set, 0s, "mine");
  EXPECT_FALSE(run(Kind::del_if, 0s, "yours"));
  EXPECT_TRUE(run(Kind::del_if, 0s, "mine"));
  run(Kind::set, 0s, "mine");
  EXPECT_TRUE(run(Kind::del, 0s, "yours"));
  EXPECT_FALSE(run(Kind::del, 0s));
}

TEST_F(RedisKeyspace, LosingTheLatestWritesBringsDeletedKeysBack) {
  run(Kind::set, 1s, "PROCESSING");
  run(Kind::set, 2s, "COMPLETED");
  run(Kind::del, 3s);
  keyspace.lose_writes_since(Time(2s));
  EXPECT_EQ(get(4s), "PROCESSING");
  keyspace.lose_everything();
  EXPECT_EQ(get(4s), "nil");
}

Played claiming(const std::string& step) {
  return play(R"("script": [)" + step + "]", {"strategy=redis-setnx"});
}

TEST(RedisClient, AnOutageLooksLikeASixtySecondWait) {
  const Played run = claiming(R"({"at": "0s", "do": "outage", "service": "redis", "for": "90s"})");
  EXPECT_NEAR(run.events<event::CallFailed>().with(ErrorKind::timeout).time(), 61, 0.01);
  // Reconnects come at 1, 3, 7, ... 32,767 ms, and then every 30 s.
  EXPECT_NEAR(run.events<event::CallEnded>()
                  .with(Operation::redis_set_nx)
                  .key("idemp:payment:1")
                  .with(CallResult::done)
                  .time(),
              92.767, 0.01);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(RedisClient, ATimeoutCancelsNothingSoTheRetryFindsItsOwnKey) {
  const Played run = claiming(
      R"({"at": "500ms", "do": "outage", "service": "redis", "mode": "hang", "for": "90s"})");
  EXPECT_LT(run.events<event::CallFailed>().with(ErrorKind::timeout).time(),
            run.events<event::CallEnded>().with(CallResult::existing).time());
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(RedisClient, ALostRequestWasNotAppliedAndALostReplyWas) {
  EXPECT_EQ(claiming(R"({"when": {"before": "redis-set-nx"}, "do": "drop"})").outcome(), "safe");
  EXPECT_EQ(claiming(R"({"when": {"after": "redis-set-nx"}, "do": "drop"})").outcome(),
            "lost-order");
}

TEST(RedisClient, AReadOnlyServerRefusesEvenAClaimOnAnExistingKey) {
  const Played run = claiming(
      R"({"at": "5s", "do": "outage", "service": "redis", "mode": "read-only", "for": "1m"},
                                 {"at": "6s", "do": "resend", "order": "1"})");
  EXPECT_EQ(run.events<event::CallFailed>()
                .with(Operation::redis_set_nx)
                .key("idemp:payment:1")
                .with(ErrorKind::read_only)
                .count(),
            10U);
}

}  // namespace
}  // namespace idemsim::test::redis_test
