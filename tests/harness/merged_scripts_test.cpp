// A search of several faults leaves out scripts that would repeat others. It must still see every
// outcome that the plain search sees.
#include <set>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/support/generated_handlers.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/lua.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/slow_property.hpp"

namespace idemsim::test::merged_scripts_test {
namespace {

using harness::SearchPlan;
using harness::StatePart;

struct Seen {
  // For each number of faults and each kind of last fault, the violations that some run showed.
  std::set<std::string> outcomes;
  harness::Coverage coverage;
};

Seen search_and_see(
    const harness::Scenario& world, const SearchPlan& plan,
    const harness::ExecutorFactory& make_executor = harness::make_simulated_executor) {
  Seen seen;
  const auto on_run = [&](const harness::Scenario& played, const harness::RunResult& run) {
    if (played.script.size() == world.script.size()) return;
    for (const Violation violation : run.violations()) {
      seen.outcomes.insert(fmt::format("{} after {} steps that end in {}",
                                       harness::name_of(violation), played.script.size(),
                                       harness::name_of(played.script.back().action)));
    }
  };
  seen.coverage =
      harness::search(world, plan, {.on_run = on_run, .make_executor = make_executor}).coverage;
  return seen;
}

SearchPlan made_plain(SearchPlan plan) {
  plan.plain = true;
  return plan;
}

void require_the_same_outcomes(const std::vector<std::string>& strategy) {
  std::vector<std::string> settings = arbitrary_settings(Scale::seconds);
  settings.insert(settings.end(), strategy.begin(), strategy.end());
  const std::string faults =
      one_of({"crash", "fail:redis", "fail:database", "fail:gateway", "drop:gateway", "reset",
              "resend", "rewind", "stop"}) +
      "," +
      one_of({"crash", "pause", "outage:redis", "outage:database", "outage:gateway", "outage:kafka",
              "delay:database", "delay:gateway", "delay:kafka", "drop", "start", "lose-data",
              "fail:kafka"});
  RC_LOG() << fmt::format("--faults {}\n{}\n", faults, fmt::join(settings, "\n"));

  const harness::Scenario world = baseline_with(settings);
  const SearchPlan plan{.faults = faults_named(faults),
                        .max_faults = 2,
                        .longest = 50s,
                        .ladder = harness::Ladder::none};
  const Seen merged = search_and_see(world, plan);
  const Seen plain = search_and_see(world, made_plain(plan));
  RC_ASSERT(merged.outcomes == plain.outcomes);
  RC_ASSERT(plain.coverage.merged == 0U);
  RC_CLASSIFY(merged.coverage.merged > 0, "merged");
  RC_CLASSIFY(merged.coverage.found().any(), "violated");
}

TEST(MergedScripts, AgreeWithThePlainSearchOnGeneratedHandlers) {
  expect_to_hold_in_fewer_cases(
      100, [] { require_the_same_outcomes({lua_strategy(arbitrary_handler(Scale::seconds))}); });
}

TEST(MergedScripts, AgreeWithThePlainSearchOnTheRecipes) {
  expect_to_hold_in_fewer_cases(
      100, [] { require_the_same_outcomes(arbitrary_recipe(Scale::seconds)); });
}

// The simulator, with one part left out of every state that it reports.
class ExecutorThatOmits final : public harness::Executor {
 public:
  explicit ExecutorThatOmits(StatePart part) : part_(part) {}

  harness::Playback play(const harness::Scenario& scenario,
                         const harness::PlayOptions& options) override {
    harness::Playback run = simulator_->play(scenario, options);
    for (harness::FaultPoint& point : run.points) {
      if (point.state) point.state->at(index(part_)) = 0;
    }
    return run;
  }

 private:
  StatePart part_;
  std::unique_ptr<harness::Executor> simulator_ = harness::make_simulated_executor();
};

// A place in which a handler can leave a mark, with the Lua that leaves it and that looks for it.
struct Mark {
  StatePart part;
  const char* leave;
  const char* is_there;
};

// The order is lost only if Redis is read-only and a charge then fails. Any other error from Redis
// leads to the same state, but for the mark.
TEST(MergedScripts, MissAFailureIfAnyPlaceForAMarkIsLeftOutOfTheState) {
  for (const Mark& mark :
       {Mark{StatePart::handler_memory, "marked = true", "marked"},
        Mark{StatePart::redis, R"(redis.set("mark", "yes"))", R"(redis.get("mark"))"},
        Mark{StatePart::database, R"(db.insert_if_absent("marks", "1"))",
             R"(db.select("marks", "1"))"}}) {
    const harness::Scenario world = baseline_with(
        {"gateway.stores_errors=false", lua_strategy(fmt::format(R"(
        marked = false
        function handle(record)
          local ok, err = pcall(redis.del, "draft")
          if not ok and err.kind == "read-only" then {} end
          if not ok then error(err) end
          ok, err = pcall(charge, record, record.order_id)
          if not ok and not {} then error(err) end
        end)",
                                                                 mark.leave, mark.is_there))});
    const SearchPlan plan{.faults = faults_named("fail:redis,fail:gateway"), .max_faults = 2};
    const auto omitting = [&mark] { return std::make_unique<ExecutorThatOmits>(mark.part); };

    const Seen plain = search_and_see(world, made_plain(plan));
    const Seen merged = search_and_see(world, plan);
    EXPECT_THAT(plain.outcomes, testing::Contains("lost-order after 2 steps that end in fail"))
        << mark.leave;
    EXPECT_EQ(merged.outcomes, plain.outcomes) << mark.leave;
    EXPECT_GT(merged.coverage.merged, 0U) << mark.leave;
    EXPECT_NE(search_and_see(world, plan, omitting).outcomes, plain.outcomes) << mark.leave;
  }
}

// After a failed call, the handler loses the order if it is paused for between 20 and 40 seconds.
// Nothing happens during such a pause, except that keys expire.
TEST(MergedScripts, KeepEachLengthOfAFaultAtWhichOtherKeysHaveExpired) {
  const harness::Scenario world = baseline_with({"group.members=A", lua_strategy(R"(
      function handle(record)
        if not pcall(redis.del, "draft") then
          redis.set("short", "yes", "20s")
          redis.set("long", "yes", "40s")
          if not redis.get("short") and redis.get("long") then return end
        end
        charge(record, record.order_id)
      end)")});
  EXPECT_EQ(
      outcome_of(world,
                 {.faults = faults_named("fail:redis,pause"), .max_faults = 2, .longest = 10min}),
      "lost-order");
}

// The consumer gives up on a delayed fetch after 30 seconds, however long the delay. But only the
// longest delay keeps the run from stalling before the first commit, by when the key is forgotten.
TEST(MergedScripts, TellApartRunsThatDifferOnlyInTheirDeadline) {
  const harness::Scenario world = baseline_with(
      {"strategy=inbox", "group.members=A", "deadline=150s", "database.retention=30s",
       "client.kind=java", "client.commit=auto", "consumer.auto.commit.interval.ms=200000"});
  const SearchPlan plan{.faults = faults_named("resend,delay:kafka"),
                        .max_faults = 2,
                        .longest = 50s,
                        .ladder = harness::Ladder::none};
  const Seen plain = search_and_see(world, made_plain(plan));
  EXPECT_THAT(plain.outcomes, testing::Contains("double-charge after 2 steps that end in resend"));
  EXPECT_EQ(search_and_see(world, plan).outcomes, plain.outcomes);
}

// The handler has not read the attempt's number yet, but will if its charge fails.
TEST(MergedScripts, TellApartRunsThatDifferOnlyInTheAttemptThatTheHandlerMayRead) {
  const auto consumers_after = [](int failures, const char* condition) {
    const harness::Scenario world = scenario_from(
        fmt::format(R"("group": {{"members": ["A"]}}, "workload": {{"orders": [{{"id": "1"}}]}},
            "client": {{"max_attempts": "unlimited", "backoff": "6s"}},
            "script": [{{"when": {{"before": "redis-del"}}, "times": {}, "do": "fail"}}])",
                    failures),
        {lua_strategy(fmt::format(R"(function handle(record)
            redis.del("draft")
            if not pcall(charge, record, record.order_id) and {} then error("again") end
          end)",
                                  condition))});
    const harness::Playback run =
        harness::SimulatedExecutor().play(world, {.record_points_from = 0, .state_horizon = 1h});
    std::optional<std::uint64_t> last_before_the_charge;
    for (const harness::FaultPoint& point : run.points) {
      if (point.trigger.operation == Operation::charge) break;
      if (point.state) last_before_the_charge = point.state->at(index(StatePart::consumers));
    }
    return last_before_the_charge.value();
  };
  EXPECT_EQ(consumers_after(2, "true"), consumers_after(4, "true"));
  EXPECT_NE(consumers_after(2, "record.attempt < 4"), consumers_after(4, "record.attempt < 4"));
}

TEST(MergedScripts, HaveNoStateWhileARecordOfAJobIsUnsent) {
  const auto has_a_state_at_the_second_order = [](int failed_sends) {
    const harness::Scenario world =
        scenario_from(fmt::format(R"("topics": ["out"], "effects": {{"out": "any"}},
            "workload": {{"orders": [{{"id": "1"}}, {{"id": "2", "at": "5500ms"}}]}},
            "script": [{{"when": {{"before": "publish"}}, "times": {}, "do": "fail"}}])",
                                  failed_sends),
                      {lua_strategy(R"(function handle(record) charge(record) end
            every("1s", function()
              if not sent then produce("out", order("1"), {wait = false}) end
              sent = true
            end)
            sent = false)")});
    const harness::Playback run =
        harness::SimulatedExecutor().play(world, {.record_points_from = 0, .state_horizon = 1h});
    return std::ranges::any_of(run.points, [](const harness::FaultPoint& point) {
      return point.trigger.order == PaymentId{1} && point.state.has_value();
    });
  };
  EXPECT_TRUE(has_a_state_at_the_second_order(1));
  EXPECT_FALSE(has_a_state_at_the_second_order(20));
}

TEST(MergedScripts, AreTheSameForAnyNumberOfJobs) {
  const harness::Scenario world = baseline_with({"strategy=inbox", "charge=database"});
  const SearchPlan plan{.faults = faults_named("crash,delay:database"), .max_faults = 2};
  const harness::SearchResult one = harness::search(world, plan, {.jobs = 1});
  const harness::SearchResult three = harness::search(world, plan, {.jobs = 3});
  EXPECT_GT(one.coverage.merged, 0U);
  EXPECT_EQ(one.coverage.merged, three.coverage.merged);
  EXPECT_EQ(one.runs_by_faults, three.runs_by_faults);
  EXPECT_EQ(one.coverage.redeliveries, three.coverage.redeliveries);
}

}  // namespace
}  // namespace idemsim::test::merged_scripts_test
