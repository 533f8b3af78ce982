// The calls that a handler has besides its charge and its deduplication keys.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::lua_vocabulary_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view two_at_once =
    R"("group": {"members": ["A", "B"]}, "workload": {"orders": [
    {"id": "1", "partition": 0, "at": "1s"}, {"id": "2", "partition": 1, "at": "1s"}]})";

std::string cancelled_at(std::string_view time) {
  return R"("workload": {"orders": [{"id": "1", "at": "2s"},
            {"id": "2", "order_id": "1", "type": "cancellation", "at": ")" +
         std::string(time) + R"("}]})";
}

TEST(LuaRecord, HasItsKeyIdTopicTypeAndAttempt) {
  const Played run =
      play_lua(R"(print(record.key, record.payment_id, record.topic, record.type, record.attempt)
                                 if record.attempt < 2 then error("again") end charge(record))",
               R"("workload": {"orders": [{"id": "p1", "order_id": "7", "key": "customer"}]})");
  EXPECT_THAT(logs_of(run), ElementsAre("customer p1 payment-events payment 1", "again",
                                        "customer p1 payment-events payment 2"));
}

TEST(RowStatements, UpdateOnlyARowThatMatchesAndScanInKeyOrder) {
  const Played run = play_lua(R"(
      for _, key in ipairs({"b", "c", "a"}) do db.insert("t", key, {status = "NEW", n = 1}) end
      print(db.update("t", "c", {status = "PAID"}, {where = {status = "NEW", n = 1}}),
            db.update("t", "c", {status = "PAID"}, {where = {status = "NEW"}}),
            db.update("t", "a", {n = 2}, {where = {n = "1"}}))
      print(table.concat(db.scan("t", {where = {status = "NEW"}})), #db.scan("t"), #db.scan("other"))
      print(db.delete("t", "a"), db.delete("t", "a"), db.select("t", "a"))
      print(db.add("sums", "k", "cents", 5), db.add("sums", "k", "cents", -7), pcall(db.add, "t", "b", "status", 1)))");
  EXPECT_THAT(logs_of(run), ElementsAre("true false false", "ab 3 0", "true false nil",
                                        "5 -2 false database: invalid-request"));
}

TEST(RowStatements, AConditionIsTestedAgainAfterTheWaitForItsLock) {
  const Played run = play_file(R"(function handle(record)
      db.insert_if_absent("t", "k", {status = "NEW"})
      local tx = db.begin()
      print(tx:update("t", "k", {status = "TAKEN"}, {where = {status = "NEW"}}))
      sleep("1s") tx:commit() charge(record) end)",
                               two_at_once, {"topic.partitions=2"});
  EXPECT_GT(run.events<event::LockAwaited>().count(), 0U);
  EXPECT_THAT(logs_of(run), ElementsAre("true", "false"));
}

TEST(RowStatements, ARowLockPreventsTheLostUpdateThatAPlainSelectAllows) {
  const auto outcome_with = [](const std::string& read) {
    return play_file(R"(function handle(record)
        db.insert_if_absent("t", "k", {n = 0})
        local tx = db.begin()
        local row = tx:)" +
                         read + R"(("t", "k")
        sleep("1s") tx:update("t", "k", {n = row.n + 1}) tx:commit() end
        invariant("each counts", function(orders) return db.select("t", "k").n == #orders end))",
                     two_at_once, {"topic.partitions=2", "charge=none"})
        .outcome();
  };
  EXPECT_EQ(outcome_with("select"), "broken-invariant");
  EXPECT_EQ(outcome_with("select_for_update"), "safe");
}

TEST(RedisCounters, IncrKeepsTheTtlThatExpireSets) {
  const Played run = play_lua(
      R"(print(redis.expire("n", "1s"), redis.incr("n"), redis.expire("n", "1s"), redis.incr("n"))
                                 sleep("2s") print(redis.get("n")))");
  EXPECT_THAT(logs_of(run), ElementsAre("false 1 true 2", "nil"));
}

TEST(RedisCounters, LettuceSendsAnIncrAgainAfterAReset) {
  const Played run = play_lua(R"(print(redis.incr("n")))",
                              R"("script": [{"when": {"after": "redis-incr"}, "do": "reset"}])");
  EXPECT_THAT(logs_of(run), ElementsAre("2"));
}

TEST(Refunds, ALookupDoesNotSeeAChargeThatIsStillRunning) {
  const Played run =
      play_file(R"(function handle(record)
      pcall(charge, record) print(gateway.find(record)) sleep("1m") print(gateway.find(record)) end)",
                R"("script": [{"when": {"before": "charge"}, "do": "delay", "for": "10s"}])",
                {"gateway.timeout=1s"});
  EXPECT_THAT(logs_of(run), ElementsAre("0", "1"));
}

TEST(Refunds, AreJudgedLikeCharges) {
  const auto outcome = [](const std::string& on_cancellation, std::string_view time,
                          std::string_view script = "[]") {
    return play_lua("if record.type == 'payment' then charge(record, 'c') else " + on_cancellation +
                        " end",
                    cancelled_at(time) + R"(, "script": )" + std::string(script))
        .outcome();
  };
  constexpr std::string_view crash = R"([{"when": {"after": "refund"}, "do": "crash"}])";
  EXPECT_EQ(outcome("refund(record)", "3s"), "safe");
  EXPECT_EQ(outcome("refund(record)", "3s", crash), "double-charge");
  EXPECT_EQ(outcome("refund(record, 'r')", "3s", crash), "safe");
  EXPECT_EQ(outcome("", "3s"), "lost-order");
  // The gateway refuses the key of the charge, so the error handler skips the cancellation.
  EXPECT_EQ(outcome("refund(record, 'c')", "3s"), "lost-order");
  // The cancellation overtakes its order.
  EXPECT_EQ(outcome("", "1s"), "double-charge");
  EXPECT_EQ(outcome("refund(record)", "1s"), "double-charge");
}

TEST(Effects, MustHappenAsOftenAsTheScenarioSays) {
  constexpr std::string_view again = R"("script": [{"when": {"after": "effect"}, "do": "crash"}])";
  constexpr std::string_view never =
      R"("script": [{"when": {"after": "db-insert"}, "do": "crash"}])";
  constexpr std::string_view plain = R"(function handle(record) effect("email", record) end)";
  constexpr std::string_view guarded =
      R"(function handle(record) if db.insert_if_absent("t", 1) then effect("email", record) end end)";
  EXPECT_EQ(play_file(plain, again, {"charge=none"}).outcome(), "repeated-effect");
  EXPECT_EQ(
      play_file(plain, again, {"charge=none", R"(effects={"email": "at-least-once"})"}).outcome(),
      "safe");
  EXPECT_EQ(play_file(R"(function handle(record) effect("email", record, "k") end)", again,
                      {"charge=none"})
                .outcome(),
            "safe");
  // In this run the call is never made, and the effect is still known to be missing.
  EXPECT_EQ(play_file(guarded, never, {"charge=none"}).outcome(), "missing-effect");
  EXPECT_EQ(
      play_file(guarded, never, {"charge=none", R"(effects={"email": "at-most-once"})"}).outcome(),
      "safe");
}

TEST(Jobs, RunAfterTheConsumersHaveFinishedForAsLongAsTheyMayWait) {
  const Played run = play_file(R"(local WAIT = millis("5h")
      function handle(record) db.insert_if_absent("t", record.order_id, {since = now()}) end
      every("1m", function()
        for _, id in ipairs(db.scan("t")) do
          if now() - db.select("t", id).since > WAIT then charge(order(id), id) db.delete("t", id) end
        end
      end))");
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_NEAR(run.events<event::Charged>().order("1").time(), 5 * 3600 + 30, 31);
}

TEST(Jobs, OutliveTheirErrorsAndDieWithTheirProcess) {
  const Played run = play_file(R"(local runs = 0
      function handle(record) charge(record) end
      every("10m", function() runs = runs + 1 if runs < 3 then error(runs) end end))",
                               R"("script": [{"at": "15m", "do": "crash", "consumer": "A"}])");
  EXPECT_THAT(logs_of(run), ElementsAre("1", "1", "2"));
}

TEST(Jobs, DoNotHideAStall) {
  EXPECT_EQ(
      play_file(
          R"(function handle(record) return retry_later("1m") end every("1s", function() end))")
          .outcome(),
      "stall");
}

TEST(Invariants, HoldOnlyIfTheyReturnTrueAndSeeOnlyValidOrders) {
  const auto outcome = [](const std::string& body) {
    return play_file(
               "function handle(record) end invariant('i', function(orders) " + body + " end)",
               R"("workload": {"orders": [{"id": "1"}, {"id": "2", "malformed": true}]})",
               {"charge=none"})
        .outcome();
  };
  EXPECT_EQ(outcome("return #orders == 1 and orders[1].order_id == '1'"), "safe");
  for (const char* body : {"", "return 1", "return false", "error('no')"})
    EXPECT_EQ(outcome(body), "broken-invariant") << body;
}

TEST(NoAck, MattersOnlyWhereTheListenerAcknowledges) {
  constexpr std::string_view source = "function handle(record) charge(record) return no_ack() end";
  EXPECT_EQ(play_file(source).lag, 0);
  EXPECT_EQ(play_file(source, "", {"client.ack_mode=manual"}).lag, 1);
  EXPECT_EQ(play_file(source, "", {"client.async_acks=true"}).outcome(), "stall");
}

TEST(LuaVocabulary, AHandlerMayUseTheNewNamesForItsOwnGlobals) {
  const Played run = play_file(R"(function effect(name, record) print(name) end
      function handle(record)
        order = record.order_id effect("email", record) order = nil
        if not order then charge(record) end
      end)");
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(LuaVocabulary, AWrongArgumentIsRefusedWithItsLine) {
  for (const auto& [call, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"db.update('t', 1, {}, {status = 'NEW'})", R"(unknown option "status")"},
           {"db.scan('t', {where = 'NEW'})", "write a condition as"},
           {"db.add('t', 1, 'n', 1.5)", "the amount must be a whole number"},
           {"db.delete('t')", "the key must be a string or a number, but is missing"},
           {"db.select_for_update('t', 1)", "unknown database call"},
           {"redis.expire('k', 30)", "expected a duration with a unit"},
           {"gateway.find(record.order_id)", "the record must come first"},
           {"effect(record, 'email')", "the record must come second"},
           {"effect('e' .. 'mail', record)", "is not known before the run"},
           {"produce('payments-dome', record)", R"(there is no topic "payments-dome")"},
           {"produce('payment-events', record)", "the pipeline feeds itself for ever"},
           {"every('1m', print)", "at the top level of the file"},
           {"return fail_at(1, 'no')", "only handle_batch"}}) {
    EXPECT_THAT(refusal_of("function handle(record)\n" + call + "\nend"),
                testing::AllOf(HasSubstr("handler:2: "), HasSubstr(cause)));
  }
  const std::string handle = "function handle(record) end\n";
  EXPECT_THAT(refusal_of(handle + "every('1ms', print)"),
              HasSubstr(":2: a job's period must be at least 100ms"));
  EXPECT_THAT(refusal_of(handle + "invariant('i', function() db.delete('t', 1) end)"),
              HasSubstr(":2: an invariant can only read"));
  EXPECT_THAT(refusal_of("function handle_batch(records)\nreturn fail_at(2, 'no') end"),
              HasSubstr(":2: the index must be from 1 to 1"));
  EXPECT_THAT(refusal_of(handle, "", {"charge=none"}), HasSubstr("there is nothing to judge"));
}

}  // namespace
}  // namespace idemsim::test::lua_vocabulary_test
