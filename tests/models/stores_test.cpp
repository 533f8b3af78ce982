// Tests the limits of Redis, the database and the gateway, and the data that each can lose.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "models/redis/keyspace.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::models_stores_test {
namespace {

using Kind = redis::Command::Kind;

class RedisMemory : public testing::Test {
 protected:
  redis::Answer set(const std::string& key, Timeout ttl = 24h,
                    const std::string& value = "COMPLETED") {
    return keyspace.execute({Kind::set, key, value, ttl}, now += 1ms);
  }
  bool holds(const std::string& key) {
    return keyspace.execute({Kind::get, key}, now).value.has_value();
  }
  std::int64_t cost_of(const std::string& key, Timeout ttl, const std::string& value) {
    keyspace.lose_everything();
    set(key, ttl, value);
    return keyspace.used_bytes() - redis::Keyspace::empty_bytes;
  }

  redis::Settings settings;
  redis::Keyspace keyspace{settings, sim::Random(1), false};
  Time now;
};

// The expected sizes are those that used_memory reports in Redis 7.0.15.
TEST_F(RedisMemory, AKeyCostsWhatItDoesInARealServer) {
  const std::string uuid(36, 'u');
  EXPECT_EQ(cost_of("idemp:payment:1234567", 24h, "COMPLETED"), 149);
  EXPECT_EQ(cost_of("idemp:payment:1234567", std::nullopt, "PROCESSING"), 107);
  EXPECT_EQ(cost_of("processed_events:" + uuid, 24h, "COMPLETED"), 181);
  EXPECT_EQ(cost_of("idemp:payment:" + uuid, 24h, uuid), 213);
  keyspace.expire(now + 25h);
  EXPECT_EQ(keyspace.used_bytes(), redis::Keyspace::empty_bytes);
}

TEST_F(RedisMemory, OverTheLimitEverySetFailsAndTheRestWorks) {
  settings.maxmemory = redis::Keyspace::empty_bytes + 1;
  EXPECT_TRUE(set("a").changed) << "one write can cross the limit";
  EXPECT_EQ(keyspace.execute({Kind::set_nx, "a", "v"}, now).error, ErrorKind::out_of_memory);
  EXPECT_TRUE(holds("a"));
  EXPECT_TRUE(keyspace.execute({Kind::del, "a"}, now).changed);
  EXPECT_TRUE(set("b").changed);
}

TEST_F(RedisMemory, EvictionIsSilentAndTakesMostlyOldKeys) {
  settings.maxmemory = redis::Keyspace::empty_bytes + 133'000;
  settings.eviction = redis::Eviction::volatile_lru;
  for (int key = 0; key < 2000; ++key) EXPECT_TRUE(set(std::to_string(key)).changed);
  std::array<int, 4> survivors{};
  for (int key = 0; key < 2000; ++key)
    survivors.at(key / 500) += holds(std::to_string(key)) ? 1 : 0;
  EXPECT_LT(survivors[0], 50);
  EXPECT_GT(survivors[3], 490);
}

TEST_F(RedisMemory, VolatileTtlTakesALeaseFirstAndNeverAKeyWithoutATtl) {
  settings.maxmemory = redis::Keyspace::empty_bytes + 300;
  settings.eviction = redis::Eviction::volatile_ttl;
  set("lease", 60s);
  for (const char* key : {"a", "b", "c", "d"}) set(key, std::nullopt);
  EXPECT_FALSE(holds("lease"));
  EXPECT_EQ(set("e").error, ErrorKind::out_of_memory);
}

TEST(RedisRestart, KeepsWhatItsPersistenceHasWritten) {
  const auto outcome = [](const char* persistence, const char* halt, const char* at) {
    return play(fmt::format(
                    R"("strategy": "redis-setnx", "redis": {{"persistence": "{}"}}, "script": [
        {{"at": "{}", "do": "restart", "service": "redis", "halt": "{}", "for": "5s"}}, {{"at": "2h", "do": "rewind"}}])",
                    persistence, at, halt))
        .outcome();
  };
  EXPECT_EQ(outcome("none", "clean", "1m"), "double-charge");
  EXPECT_EQ(outcome("snapshots", "clean", "1m"), "safe");
  EXPECT_EQ(outcome("snapshots", "kill", "59m"), "double-charge");
  EXPECT_EQ(outcome("snapshots", "kill", "61m"), "safe");
  EXPECT_EQ(outcome("aof", "kill", "1500ms"), "safe");
  EXPECT_EQ(outcome("aof", "power-loss", "1500ms"), "double-charge");
}

TEST(RedisFailover, BringsAReleasedClaimBack) {
  const Played run = play(R"("strategy": "redis-setnx", "client": {"backoff": "1s"}, "script": [
      {"when": {"before": "charge"}, "do": "fail"}, {"when": {"before": "redis-del"}, "do": "delay", "for": "1s"},
      {"at": "2500ms", "do": "failover", "service": "redis", "last": "1s", "for": "100ms"}])");
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(RedisClient, AfterAResetLettuceSendsAgainAndJedisThrows) {
  const char* script =
      R"("strategy": "redis-setnx", "script": [{"when": {"after": "redis-set-nx"}, "do": "reset"}])";
  const Played lettuce = play(script);
  EXPECT_EQ(lettuce.outcome(), "lost-order");
  EXPECT_EQ(lettuce.redeliveries, 0U);
  EXPECT_EQ(play(script, {"redis.client=jedis"})
                .events<event::CallFailed>()
                .with(Operation::redis_set_nx)
                .key("idemp:payment:1")
                .with(ErrorKind::connection_lost)
                .count(),
            1U);
}

TEST(RedisClient, JedisGivesUpAfterTwoSeconds) {
  const Played run = play(
      R"("strategy": "redis-setnx", "script": [{"when": {"before": "redis-set-nx"}, "do": "drop"}])",
      {"redis.client=jedis"});
  EXPECT_NEAR(run.events<event::CallFailed>().with(ErrorKind::timeout).time(), 3, 0.01);
}

TEST(DatabaseLimits, StatementsQueueForTheDisk) {
  const Played run = play(batch_of(10), {"strategy=inbox", "charge=database", "database.iops=10"});
  EXPECT_EQ(run.metrics.at_end.meter.database_operations, 30U);
  EXPECT_NEAR(run.events<event::Charged>().order("10").time(), 4.06, 0.03);
}

TEST(DatabaseLimits, AVanishedHostKeepsItsLocksUntilTheKeepalive) {
  const auto charged_at = [](const char* action) {
    return play(
               fmt::format(
                   R"("strategy": "db-unique-key", "charge": "database", "client": {{"max_attempts": "unlimited"}},
                               "script": [{{"when": {{"after": "db-insert"}}, "do": "{}"}}])",
                   action))
        .events<event::Charged>()
        .time();
  };
  EXPECT_LT(charged_at("crash"), 46);
  EXPECT_NEAR(charged_at("vanish"), 7876, 0.1);
}

TEST(DatabaseLimits, APurgedRowNoLongerStopsAReplay) {
  const char* script =
      R"("strategy": "inbox", "charge": "database", "script": [{"at": "2h", "do": "rewind"}])";
  EXPECT_EQ(play(script, {"database.retention=3h"}).outcome(), "safe");
  EXPECT_EQ(play(script, {"database.retention=1h"}).outcome(), "double-charge");
}

TEST(DatabaseLimits, FailoverLosesTheLatestCommits) {
  const Played run =
      play(R"("strategy": "inbox", "charge": "database", "workload": {"count": 10, "rate": 1},
      "script": [{"at": "9500ms", "do": "failover", "service": "database", "last": "3s", "for": "30s"}])");
  EXPECT_EQ(run.count(Fate::lost), 3U);
}

TEST(GatewayAnswers, ADeclinedOrderIsNotLostAndItsKeyRepeatsTheDecline) {
  const Played run =
      play(R"("strategy": "gateway-key", "workload": {"orders": [{"id": "1", "declined": true},
                                                               {"id": "2"}]})");
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(run.count(Fate::invalid), 1U);
  EXPECT_EQ(run.events<event::ChargeReplayed>().count(), 9U);
}

TEST(GatewayAnswers, AServerErrorIsStoredUnderItsKey) {
  const char* script =
      R"("strategy": "gateway-key", "script": [{"when": {"before": "charge"}, "do": "fail", "error": "server-error"}])";
  EXPECT_EQ(play(script).outcome(), "lost-order");
  EXPECT_EQ(play(script, {"gateway.stores_errors=false"}).outcome(), "safe");
}

TEST(GatewayAnswers, AServerErrorOnARepeatLeavesTheFirstAnswerAlone) {
  for (const char* phase : {"before", "after"}) {
    const Played run = play(fmt::format(
        R"("strategy": "gateway-key", "script": [{{"at": "5s", "do": "resend", "order": "1"}},
        {{"when": {{"{}": "charge", "nth": 2}}, "do": "fail", "error": "server-error"}}])",
        phase));
    EXPECT_EQ(run.events<event::AttemptFailed>().count(), 1U) << phase;
  }
}

TEST(GatewayAnswers, AKeyThatComesBackWithAnotherAmountIsRefused) {
  const char* orders =
      R"("workload": {"orders": [{"id": "1"}, {"id": "2", "order_id": "1", "amount": 7, "at": "1s"}]})";
  EXPECT_GT(play(orders, {"strategy=gateway-key", "strategy.key=order-id"})
                .events<event::CallFailed>()
                .with(ErrorKind::key_mismatch)
                .count(),
            0U);
  EXPECT_EQ(play(orders, {"strategy=gateway-key", "strategy.key=order-id",
                          "gateway.compares_payloads=false"})
                .events<event::CallFailed>()
                .with(ErrorKind::key_mismatch)
                .count(),
            0U);
  EXPECT_EQ(play(orders, {"strategy=gateway-key"}).outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::models_stores_test
