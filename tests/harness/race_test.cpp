// The order of the calls of different threads: as a step of a script, and in a search.
#include <gmock/gmock.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "tests/support/lua.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::race_test {
namespace {

using testing::HasSubstr;

// Two consumers add to one balance, 200 ms apart.
harness::Scenario two_deposits(const std::string& deposit, const std::string& script = "") {
  return scenario_from(
      R"("group": {"members": ["A", "B"]}, "workload": {"orders": [
          {"id": "1", "partition": 0, "at": "1s"}, {"id": "2", "partition": 1, "at": "1200ms"}]},
        "script": [)" +
          script + "]",
      {"charge=database", "topic.partitions=2", lua_strategy(R"(seed("wallets", "w", {n = 0})
        invariant("both count", function() return db.select("wallets", "w").n == 2 end)
        function handle(record) )" + deposit + " charge(record) end")});
}

const char* const read_and_write =
    R"(db.update("wallets", "w", {n = db.select("wallets", "w").n + 1}))";

TEST(Race, ASearchFindsALostUpdateThatTheSeedsOwnOrderHides) {
  const harness::Scenario world = two_deposits(read_and_write);
  ASSERT_EQ(play(world).outcome(), "safe");
  const harness::SearchResult result = harness::search(world, {faults_named("race")}, {});
  const auto& failing = result.coverage.simplest_failure.at(index(Violation::broken_invariant));
  ASSERT_TRUE(failing);

  const Played replayed =
      play(two_deposits(read_and_write, harness::write_step(*failing, failing->script.at(0))));
  EXPECT_EQ(replayed.outcome(), "broken-invariant");
  EXPECT_EQ(replayed.trace_hash, harness::SimulatedExecutor().run(*failing).trace_hash);
  EXPECT_EQ(replayed.times("so that another thread can overtake it"), 1U);
}

TEST(Race, AnAtomicUpdateSurvivesEveryOrder) {
  EXPECT_EQ(outcome_of(two_deposits(R"(db.add("wallets", "w", "n", 1))"), {faults_named("race")}),
            "safe");
}

TEST(Race, TheTimeoutStartsOnlyWhenTheRequestIsSent) {
  const Played run =
      play(R"("script": [{"when": {"before": "charge"}, "do": "race", "for": "1s"}])",
           {"gateway.timeout=500ms"});
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(run.events<event::CallFailed>().times().size(), 0U);
  EXPECT_GT(run.events<event::Charged>().times().at(0), 2s);
}

TEST(Race, DoesNotExcuseAParkedOrder) {
  const auto outcome_after = [](const std::string& action) {
    return play_lua(R"(db.select("t", "k") return park())",
                    R"("script": [{"when": {"before": "db-select"}, "for": "5ms", "do": ")" +
                        action + "\"}]")
        .outcome();
  };
  EXPECT_EQ(outcome_after("race"), "rejected-order");
  EXPECT_EQ(outcome_after("delay"), "safe");
}

TEST(Race, IsShortAndHoldsOnlyARequestOfTheHandler) {
  const auto refusal = [](const std::string& when, const std::string& length) {
    return refusal_of(
        "function handle(record) charge(record) end",
        fmt::format(R"("script": [{{"when": {{{}}}, "do": "race", "for": "{}"}}])", when, length));
  };
  EXPECT_THAT(refusal(R"("before": "charge")", "2s"), HasSubstr("at most 1s"));
  EXPECT_THAT(refusal(R"("after": "charge")", "1s"), HasSubstr("a request of the handler"));
  EXPECT_THAT(refusal(R"("before": "fetch")", "1s"), HasSubstr("a request of the handler"));
}

}  // namespace
}  // namespace idemsim::test::race_test
