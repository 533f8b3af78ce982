// A search skips the retries of a handler that reads the clock only while they stay the same.
#include <gtest/gtest.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "tests/support/lua.hpp"

namespace idemsim::test::lua_clock_probe_test {
namespace {

struct Use {
  std::string name;
  /// It holds for a few seconds of a three-hour outage, and the handler then drops the order.
  std::string condition;
  bool can_be_followed = true;
};

void PrintTo(const Use& use, std::ostream* out) { *out << use.name; }

harness::RunResult with_skips(const std::string& source, const std::string& mode = "refuse") {
  const harness::Scenario world = scenario_from(
      R"("script": [{"at": "0s", "do": "outage", "service": "gateway", "for": "3h", "mode": ")" +
          mode + "\"}]",
      {lua_strategy(source), "client.max_attempts=unlimited", "client.backoff=1s",
       "gateway.timeout=10s"});
  return harness::SimulatedExecutor().play(world, {.skip_repeats_with_exact_steps = 1}).result;
}

class UseOfTheClock : public testing::TestWithParam<Use> {};

TEST_P(UseOfTheClock, IsMetAtItsMoment) {
  const harness::RunResult run = with_skips(R"(function handle(record)
      db.insert_if_absent("seen", record.order_id, {since = now(), token = new_id()})
      local age = now() - db.select("seen", record.order_id).since
      if )" + GetParam().condition + " then return end charge(record) end");
  EXPECT_EQ(run.violations(), std::vector{Violation::lost_order});
  EXPECT_EQ(run.skipped > 1h, GetParam().can_be_followed);
}

INSTANTIATE_TEST_SUITE_P(
    Each, UseOfTheClock,
    testing::Values(
        Use{"AnAge", "age > 7200000 and age < 7203000"},
        Use{"FromTheOtherSide", "7200000 <= age and not (7203000 <= age)"},
        Use{"TimeLeft", "7203000 - age < 3000 and -age > -7203000"},
        Use{"InSeconds", "age / 1000 > 7200 and age / 1000 < 7203"},
        Use{"Multiplied", "2 * age > 14400000 and age * 2 < 14406000"},
        Use{"ARemainder", "now() % 7200000 < 3000 and now() > 10000"},
        Use{"WholeHours", "now() // 3600000 == 2 and age < 7203000"},
        Use{"Rounded", "math.floor(age / 3000) == 2400", false},
        Use{"AsText", "tostring(now()):match('^720[0-2]...$')", false},
        Use{"Squared", "age * age > 7200000 ^ 2 and age * age < 7203000 ^ 2", false},
        Use{"ByItsType", "type(age) == 'number' and age > 7200000 and age < 7203000", false},
        Use{"Converted", "(tonumber(age) or 0) > 7200000 and (tonumber(age) or 0) < 7203000",
            false}),
    [](const auto& test) { return test.param.name; });

TEST(ClockProbe, ADeadlineInAVariableIsNotSkipped) {
  const harness::RunResult run = with_skips(R"(local since
      function handle(record)
        since = since or now()
        if now() - since > 7200000 and now() - since < 7203000 then return end
        charge(record)
      end)");
  EXPECT_EQ(run.violations(), std::vector{Violation::lost_order});
}

TEST(ClockProbe, ACallThatIsUnderWayDuringAJumpDoesNotSeemToTakeThatLong) {
  const harness::RunResult run = with_skips(R"(function handle(record)
        local began = now()
        local ok, err = pcall(charge, record, "key")
        if now() - began > 60000 then redis.get("alarm") end
        if not ok then error(err) end
      end)",
                                            "hang");
  EXPECT_GT(run.skipped, 1h);
  EXPECT_FALSE(run.usage.operations[index(Operation::redis_get)]);
}

TEST(ClockProbe, AJobThatWaitsForAnAgeIsSkippedUpToIt) {
  const harness::RunResult run = with_skips(R"(local WAIT = millis("10d")
      function handle(record) db.insert("due", record.order_id, {since = now()}) end
      every("1s", function()
        for _, id in ipairs(db.scan("due")) do
          if now() - db.select("due", id).since > WAIT then charge(order(id)) db.delete("due", id) end
        end
      end))");
  EXPECT_EQ(run.verdict, Verdict::safe);
  EXPECT_EQ(run.charges, 1U);
  EXPECT_LT(run.events, 5000U);
}

TEST(SkippedJob, OneThatWritesItsCursorBackUnchangedIsSkippedButNotOneThatCounts) {
  const auto skipped_if_it_adds = [](const std::string& amount) {
    return with_skips(
               "function handle(record) charge(record) end every('10s', function() "
               "db.add('cursor', 'c', 'n', " +
               amount + ") end)")
        .skipped;
  };
  EXPECT_GT(skipped_if_it_adds("0"), 2h);
  EXPECT_LT(skipped_if_it_adds("1"), 1min);
}

}  // namespace
}  // namespace idemsim::test::lua_clock_probe_test
