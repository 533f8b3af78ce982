// What a Lua file can declare about its application, besides its listener.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::lua_application_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(SeedRows, ExistBeforeTheRunAndAreNotWrittenAgainAtARestart) {
  const Played run = play_file(R"(seed("stock", "pen", {left = 9})
      seed("stock", "pen", {left = 5})
      function handle(record) print(db.add("stock", "pen", "left", -1)) charge(record) end)",
                               R"("script": [{"when": {"before": "charge"}, "do": "crash"}])");
  EXPECT_THAT(logs_of(run), ElementsAre("4", "3"));
  EXPECT_THAT(mistake_in("seed('t', 'k')"), HasSubstr("at the top level"));
  EXPECT_THAT(refusal_of("for n = 1, 201 do seed('t', n) end"), HasSubstr("limit of 200"));
}

// Two processes run a job that takes 30 s, and `fault` strikes its first call.
std::vector<Duration> starts_of_the_job(const std::string& options, const std::string& fault = "") {
  const std::string script =
      fault.empty() ? "" : R"({"when": {"before": "db-select"}, )" + fault + "}";
  const Played run = play_file(
      "function handle(record) charge(record) end "
      "every('1m', function() print('go') db.select('t', 'k') sleep('30s') end, " +
          options + ")",
      R"("group": {"members": ["A", "B"]}, "script": [)" + script + "]");
  std::vector<Duration> starts = run.events<event::Logged>().times();
  starts.resize(2);
  return starts;
}

TEST(OneJobForTheCluster, AProcessSkipsItsTurnWhileAnotherRuns) {
  EXPECT_THAT(starts_of_the_job("{one_at_a_time = false}"), ElementsAre(1min, 1min));
  EXPECT_THAT(starts_of_the_job("{one_at_a_time = true}"), ElementsAre(1min, 2min));
}

TEST(OneJobForTheCluster, AHolderThatDiesOrFreezesKeepsTheLockUntilItExpires) {
  EXPECT_THAT(starts_of_the_job("{one_at_a_time = true}", R"("do": "crash")"),
              ElementsAre(1min, 11min));
  EXPECT_THAT(starts_of_the_job("{one_at_a_time = true, lock_at_most_for = '3m'}",
                                R"("do": "pause", "for": "1h")"),
              ElementsAre(1min, 4min));
  EXPECT_THAT(refusal_of("every('1m', print, {lock_at_most_for = '3m'})"),
              HasSubstr("needs one_at_a_time"));
}

constexpr std::string_view two_listeners = R"(local checked = {}
    function handle(record) checked[record.order_id] = true produce("checked", record) end
    listen("checked", function(record) if checked[record.order_id] then charge(record) end end))";

TEST(FurtherListener, SharesTheMemoryAndTheCrashesOfItsProcess) {
  EXPECT_EQ(play_file(two_listeners).outcome(), "safe");
  EXPECT_EQ(play_file(two_listeners, R"("gateway": {"latency": "2s"}, "script": [
      {"when": {"before": "charge"}, "do": "fail"}, {"at": "1500ms", "do": "crash", "consumer": "A"}])",
                      {"client.backoff=5s"})
                .outcome(),
            "lost-order");
}

TEST(FurtherListener, GetsTheWorkloadsRecordsOfItsType) {
  const Played run = play_file(
      R"(function handle(record) print(record.type) charge(record) end
      listen("cancellations", function(record) print(record.topic) refund(record) end, {type = "cancellation"}))",
      R"("workload": {"orders": [{"id": "1"}, {"id": "c", "order_id": "1", "type": "cancellation", "at": "5s"}]})");
  EXPECT_THAT(logs_of(run), ElementsAre("payment", "cancellations"));
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(run.orders, 2U);
}

TEST(FurtherListener, IsRefusedForATopicThatHasOne) {
  EXPECT_THAT(refusal_of("function handle() end listen('payment-events', print)"),
              HasSubstr("two listeners"));
}

}  // namespace
}  // namespace idemsim::test::lua_application_test
