// Tests the functions that a Lua handler can call, and the errors for bugs in a handler.
#include "tests/support/lua.hpp"

#include <gmock/gmock.h>

#include "harness/search/search.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::test::lua_test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class LuaRecipe : public testing::TestWithParam<std::string_view> {};

// The trace hash covers every call, its time and its result, and every entry in the ledger.
TEST_P(LuaRecipe, PlaysEveryShippedScenarioExactlyAsTheBuiltInDoes) {
  const std::string name(GetParam());
  const auto built_in = harness::parse_override("strategy=" + name);
  const auto in_lua =
      harness::parse_override(lua_strategy(text_of(strategies::lua::recipes(), name)));
  harness::SimulatedExecutor executor;
  for (const auto& file :
       harness::ScenarioFile::load_all(std::vector<std::string>{IDEMSIM_SOURCE_DIR "/scenarios"})) {
    for (const std::string charge : {"gateway", "database"}) {
      // Its Lua form is the one for a gateway.
      if (name == "cached-inbox" && charge == "database") continue;
      const auto kind = harness::parse_override("charge=" + charge);
      const auto wanted = executor.run(file.read(std::vector{built_in, kind}));
      const auto got = executor.run(file.read(std::vector{in_lua, kind}));
      EXPECT_EQ(std::tie(got.verdict, got.fates, got.charges, got.trace_hash),
                std::tie(wanted.verdict, wanted.fates, wanted.charges, wanted.trace_hash))
          << file.source() << ' ' << charge;
    }
  }
}

std::vector<std::string_view> recipes_without_a_relay() {
  std::vector<std::string_view> all;
  for (const auto& strategy : strategies::catalogue()) {
    if (!strategy.has_relay) all.push_back(strategy.name);
  }
  return all;
}
INSTANTIATE_TEST_SUITE_P(Each, LuaRecipe, testing::ValuesIn(recipes_without_a_relay()));

constexpr std::string_view crash_after_charge =
    R"("script": [{"when": {"after": "charge"}, "do": "crash"}])";

TEST(Lua, TheStoryPointsAtTheHandlersOwnLines) {
  const Played run = play_lua(R"(
      if db.select("paid", record.order_id) then return end
      charge(record)
      db.insert("paid", record.order_id))",
                              crash_after_charge);
  EXPECT_EQ(run.outcome(), "double-charge");
  EXPECT_EQ(run.times("SELECT paid 1: 0 rows [mine.lua:2]"), 2U);
  EXPECT_EQ(run.times("crashes A after charge [mine.lua:3]"), 1U);
  EXPECT_EQ(run.times("AGAIN: 10.00, asked by A [mine.lua:3]"), 1U);
  EXPECT_EQ(run.times("INSERT paid 1: 1 row [mine.lua:4]"), 1U);
}

TEST(Lua, TheStoryShowsWhatEachCallReadAndWrote) {
  const Played run = play_lua(R"(
      db.insert("payments", "p", {status = "NEW", note = "7"})
      db.update("payments", "p", {status = "PAID", note = "7"})
      db.add("payments", "p", "tries", 2)
      db.select("payments", "p")
      redis.set("key", "value") redis.get("key")
      charge(record))");
  EXPECT_EQ(run.times("INSERT payments p: 1 row (note 7, status NEW) [mine.lua:2]"), 1U);
  // Once as the reply to the call, and once as the database's commit.
  EXPECT_EQ(run.times("UPDATE payments p: status NEW becomes PAID [mine.lua:3]"), 2U);
  EXPECT_EQ(run.times("UPDATE payments p: tries becomes 2 [mine.lua:4]"), 2U);
  EXPECT_EQ(run.times("SELECT payments p: 1 row (note 7, status PAID, tries 2) [mine.lua:5]"), 1U);
  EXPECT_EQ(run.times("Redis GET key: found (value) [mine.lua:6]"), 1U);
}

TEST(Lua, AnEarlyReturnIsShownWhereItStands) {
  const Played run = play_lua("\nif record.amount > 0 then\nreturn\nend\ncharge(record)");
  EXPECT_EQ(run.outcome(), "lost-order");
  EXPECT_EQ(run.times("acknowledges order 1 [mine.lua:3]"), 1U);
}

TEST(Lua, MemoryIsSharedByAProcessAndDiesWithIt) {
  const std::string remembers = lua_strategy(R"(local seen = {}
      function handle(record)
        if seen[record.order_id] then return end
        seen[record.order_id] = true
        charge(record)
      end)");
  EXPECT_EQ(
      play(R"("script": [{"at": "5s", "do": "resend", "order": "1"}])", {remembers}).outcome(),
      "safe");
  EXPECT_EQ(play(crash_after_charge, {remembers}).outcome(), "double-charge");
  EXPECT_EQ(play(R"("workload": {"orders": [{"id": "1", "duplicated": true}]},
                    "gateway": {"latency": "5s"}, "client": {"kind": "java", "workers": 4})",
                 {remembers})
                .charges,
            1U);
}

TEST(Lua, ACrashIsNothingThatPcallCanCatch) {
  const Played run = play_lua(R"(print(pcall(charge, record)))", crash_after_charge);
  EXPECT_THAT(logs_of(run), ElementsAre("true"));
  EXPECT_EQ(run.charges, 2U);
}

TEST(Lua, AnErrorHasAServiceAndAKindAndGoesToTheErrorPolicy) {
  const Played run = play_lua(R"(
      local ok, err = pcall(charge, record)
      if not ok then print(err.service, err.kind, "so " .. err) error(err) end)",
                              R"("script": [{"when": {"before": "charge"}, "do": "fail"}])");
  EXPECT_THAT(logs_of(run), ElementsAre("gateway unavailable so gateway: unavailable"));
  EXPECT_EQ(run.times("fails on order 1 (gateway: unavailable) [mine.lua:3]"), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Lua, ItsOwnErrorCanBeCaughtOrUsesUpTheAttempts) {
  EXPECT_THAT(logs_of(play_lua(R"(print(pcall(error, "no")) charge(record))")),
              ElementsAre("false no"));
  const Played run = play_lua(R"(error("no stock"))");
  EXPECT_EQ(logs_of(run), std::vector<std::string>(10, "no stock"));
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(Lua, ParksAndRetriesLater) {
  EXPECT_EQ(play_lua("return park()").count(Fate::parked), 1U);
  const Played run =
      play_lua(R"(if now() < 2000 then return retry_later("30s") end charge(record))");
  EXPECT_NEAR(run.when("CHARGES"), 31.2, 0.5);
}

TEST(Lua, ARowGivesBackTheTypesThatWereWritten) {
  EXPECT_THAT(logs_of(play_lua(R"(
      db.insert("t", 1, {n = 3, x = 1.5, yes = true, digits = "007", word = "true", q = "'a"})
      for name, value in pairs(db.select("t", "1")) do print(name, type(value), value) end)")),
              ElementsAre("digits string 007", "n number 3", "q string 'a", "word string true",
                          "x number 1.5", "yes boolean true"));
}

TEST(Lua, TakesATransactionWithADotOrAColonAndByName) {
  const Played run = play_lua(R"(
      local tx = db.begin()
      tx.insert("t", "a") tx:insert("t", "b")
      charge(record, {tx = tx, key = "k"})
      tx.rollback()
      print(db.select("t", "a"), db.select("t", "b")))",
                              R"("charge": "database")");
  EXPECT_THAT(logs_of(run), ElementsAre("nil nil"));
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(Lua, ASearchOutlastsATimeLimitWhetherOrNotTheHandlerDeclaresIt) {
  const auto found = [](const std::string& limit) {
    const harness::Scenario world = scenario_from("", {lua_strategy(R"(function handle(record)
        if now() > )" + limit + " then return end charge(record) end")});
    const harness::SearchPlan plan{harness::read_faults(harness::flag_value("crash", "test"))};
    return harness::search(world, plan, {}).coverage.found().test(index(Violation::lost_order));
  };
  EXPECT_TRUE(found(R"(millis("3d"))"));
  EXPECT_TRUE(found("3 * 86400000"));
  // No fault lasts as long as Kafka keeps its records.
  EXPECT_FALSE(found("7 * 86400000"));
}

TEST(Lua, AMistakeIsRefusedWithItsLineEvenUnderPcall) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"redis.setnx('k', 1)", R"(unknown Redis call "setnx"; did you mean "set_nx"?)"},
      {"chrage(record)", R"(unknown name "chrage"; did you mean "charge"?)"},
      {"charge(record, record.orderid)", R"(unknown field of a record "orderid"; did you mean)"},
      {"db.begin():comit()", R"(unknown call of a transaction "comit"; did you mean "commit"?)"},
      {"db.begin{timeout = '5s'}", R"(unknown option "timeout")"},
      {"redis.set('k', 'v', 60)", "expected a duration with a unit"},
      {"redis.set('k', 'v', 'NX', '1h')", "too many arguments"},
      {"redis.get(nil)", "the key must be a string or a number, but is nil"},
      {"charge('123')", "the record must come first"},
      {"db.insert('t', 'k', {'DONE'})", "a row's fields need names"},
      {"print(db.select('t', 'k').status)", "attempt to index a nil value"},
      {"assert(false, 'cannot be')", "cannot be"},
      {"local function f(x) local k = x.kind return 'Violation' == k end",
       R"(unknown kind of error "Violation")"},
      {"local function f(x) return x.kind ~= 'time-out' end",
       R"(unknown kind of error "time-out"; did you mean "timeout"?)"},
      {"local ok, err = pcall(now) if err == 'timeout' then end", "an error never equals a string"},
      {"local ok, e = pcall(now) if e and e.kind == 'duplicate_key' then end",
       R"(unknown kind of error "duplicate_key"; did you mean "duplicate-key"?)"},
      {"table.sort({1, 2}, function() sleep('1s') end)", "a callback of table.sort"},
      {"x = = 1", "unexpected symbol near '='"},
  };
  for (const auto& [code, cause] : mistakes) {
    EXPECT_THAT(mistake_in("\n" + code), StartsWith("2: " + cause));
    EXPECT_THAT(mistake_in("pcall(function()\n" + code + "\nend)"), StartsWith("2: " + cause));
  }
}

TEST(Lua, AnEndlessLoopOfSlowComparisonsIsRefusedEvenUnderPcall) {
  const std::string code = "local a = string.rep('\\0', 16000) while a <= a do end";
  EXPECT_THAT(mistake_in("\n" + code), StartsWith("2: the handler has used up"));
  EXPECT_THAT(mistake_in("pcall(function()\n" + code + "\nend)"),
              StartsWith("2: the handler has used up"));
}

TEST(Lua, AnOutcomeThatWouldQuietlyAcknowledgeIsRefused) {
  EXPECT_THAT(mistake_in("\nreturn false"), StartsWith("2: handle returned a boolean"));
  EXPECT_THAT(mistake_in("\npark()\ncharge(record)"),
              StartsWith("2: this call has no effect unless"));
}

TEST(Lua, ATransactionEndsWithItsDelivery) {
  EXPECT_THAT(mistake_in("end\nlocal tx\nfunction handle() tx = tx or db.begin() tx:insert('t', 1)",
                         batch_of(2)),
              StartsWith("3: this transaction belongs to another call"));
}

TEST(Lua, TheTopLevelMustDefineHandleAndCallNoService) {
  EXPECT_THAT(mistake_in("end\nredis.get('k') do"), StartsWith("2: this can be called only while"));
  EXPECT_THAT(mistake_in("end handle = nil do"), StartsWith(" the file defines no handler"));
}

TEST(Lua, ThrownTextHasNoKindAndASetInAPatternIsNoRepeat) {
  EXPECT_EQ(logs_of(play_lua(R"(local ok, err = pcall(error, "no") print(err.kind)
      print(string.rep("a", 200):find("^[a-z0-9-]+[A-Z-]*$")) charge(record))")),
            (std::vector<std::string>{"nil", "1 200"}));
}

TEST(Lua, TheNameOfAVariableDoesNotMakeItAnError) {
  EXPECT_EQ(mistake_in(R"(charge(record)
      local e = db.select("events", "k") or {}
      local failure = redis.get("k")
      if e.kind == "refund" or failure == "timeout" then return end)"),
            "none, but safe");
}

TEST(Lua, ACommentOrAnotherTablesKindIsNoMistake) {
  EXPECT_EQ(mistake_in(R"(local ok, err = pcall(charge, record) -- err.kind == "x"
      --[[ err.kind == "y" ]] local row = {kind = "err.kind == 'z'"}
      if row.kind == "refund" then return end)"),
            "none, but safe");
}

}  // namespace
}  // namespace idemsim::test::lua_test
