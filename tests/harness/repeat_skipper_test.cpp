// Each test plays one long retry loop with skipping, and compares it with the run in full.
#include <gtest/gtest.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "tests/support/lua.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::repeat_skipper_test {
namespace {

using harness::Fate;
using harness::RunResult;

// The gateway refuses connections for three hours, from before the order arrives.
constexpr const char* outage =
    R"(script=[{"at": "0s", "do": "outage", "service": "gateway", "for": "3h"}])";

RunResult play_with_skips(const std::vector<std::string>& settings) {
  const harness::Scenario scenario = baseline_with(settings);
  harness::SimulatedExecutor executor;
  const RunResult full = executor.run(scenario);
  RunResult quick =
      executor.play(scenario, {.skip_repeats_with_exact_steps = scenario.script.size()}).result;
  EXPECT_EQ(quick.violations(), full.violations());
  EXPECT_EQ(quick.fates, full.fates);
  EXPECT_EQ(quick.rebalances, full.rebalances);
  EXPECT_EQ(quick.unfired, full.unfired);
  EXPECT_LT(std::chrono::abs(quick.simulated - full.simulated), 5s);
  EXPECT_LE(quick.redeliveries, full.redeliveries * 11 / 10 + 2);
  EXPECT_GE(quick.redeliveries + 2, full.redeliveries * 9 / 10);
  return quick;
}

TEST(RepeatSkipper, JumpsToTheEndOfAnOutageForEveryKindOfClient) {
  for (const char* client : {"client.kind=spring", "client.kind=java", "client.kind=librdkafka",
                             "consumer.group.protocol=consumer", "client.listener=batch"}) {
    const RunResult run = play_with_skips({outage, client});
    EXPECT_GT(run.skipped, 170min) << client;
    EXPECT_EQ(run.count(Fate::charged_once), 1U) << client;
  }
}

TEST(RepeatSkipper, SkipsALoopThatTakesAndReleasesALock) {
  EXPECT_GT(play_with_skips({outage, "strategy=redis-setnx"}).skipped, 170min);
}

TEST(RepeatSkipper, PlaysTheMomentAtWhichARecipeGivesUp) {
  const RunResult run =
      play_with_skips({outage, "strategy=inbox-gateway-key", "strategy.park_after=1h"});
  EXPECT_GT(run.skipped, 50min);
  EXPECT_EQ(run.count(Fate::parked), 1U);
}

struct Habit {
  const char* name;
  /// Lua that acknowledges the order, without a charge, at some time in the outage.
  const char* gives_up;
  const char* setting = "seed=1";
};

class HiddenInALoop : public testing::TestWithParam<Habit> {};

TEST_P(HiddenInALoop, IsStillFound) {
  const std::string handler = fmt::format(R"(global = 0
      local upvalue, nested = 0, {{inner = {{}}}}
      function handle(record) {} charge(record) end)",
                                          GetParam().gives_up);
  const RunResult run = play_with_skips({outage, lua_strategy(handler), GetParam().setting});
  EXPECT_EQ(run.count(Fate::lost), 1U);
}

INSTANTIATE_TEST_SUITE_P(
    RepeatSkipper, HiddenInALoop,
    testing::Values(
        Habit{"Global", "global = global + 1 if global == 900 then return end"},
        Habit{"Upvalue", "upvalue = upvalue + 1 if upvalue == 900 then return end"},
        Habit{"Table", "table.insert(nested.inner, 1) if #nested.inner == 900 then return end"},
        Habit{"Clock", "if now() > 900000 and now() < 903000 then return end"},
        Habit{"Chance", "if math.random(1500) == 1 then return end"},
        Habit{"LocalOfCalls",
              "for n = 1, 900 do if pcall(charge, record) then return end end do return end"},
        Habit{"RedisCounter", R"(local n = tonumber(redis.get("n") or "0") + 1
                                 redis.set("n", tostring(n))
                                 if n == 900 then return end)"},
        Habit{"RowCounter", R"(db.insert_if_absent("tries", "n", {n = 0})
                               local n = db.select("tries", "n").n + 1
                               db.update("tries", "n", {n = n})
                               if n == 900 then return end)"},
        Habit{"RedisTtl", R"(if redis.set_nx("seen", "yes", "15m") and global == 1 then return end
                             global = 1)"},
        Habit{"RowRetention",
              R"(if db.insert_if_absent("seen", "it") and global == 1 then return end global = 1)",
              "database.retention=15m"},
        Habit{"ErrorHandler", "", "client.max_attempts=900"}),
    [](const auto& test) { return test.param.name; });

// No call is sent while the pool has no connection, so only the failures show the loop's progress.
TEST(RepeatSkipper, PlaysALoopOfPoolTimeoutsInsideOneDelivery) {
  const std::string handler = R"(function handle(record)
      for n = 1, 300 do
        if pcall(db.select, "paid", "it") then charge(record) return end
      end
    end)";
  const RunResult run = play_with_skips(
      {R"(script=[{"at": "0s", "do": "outage", "service": "database", "for": "3h"}])",
       "consumer.max.poll.interval.ms=86400000", lua_strategy(handler)});
  EXPECT_EQ(run.count(Fate::lost), 1U);
}

TEST(RepeatSkipper, PlaysEveryCallThatTheScriptCounts) {
  const RunResult run = play_with_skips({R"(script=[
      {"when": {"before": "charge"}, "times": "always", "do": "fail"},
      {"when": {"before": "charge"}, "nth": 900, "do": "start", "consumer": "C"}])"});
  EXPECT_TRUE(run.unfired.empty());
  EXPECT_GT(run.skipped, 30min);
}

}  // namespace
}  // namespace idemsim::test::repeat_skipper_test
