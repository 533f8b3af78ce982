// The generated workloads of `verify`.
#include "harness/search/workload_generator.hpp"

#include <map>

#include <gtest/gtest.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/search/worlds.hpp"
#include "tests/support/lua.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::workload_generator_test {
namespace {

using harness::Scenario;

class GeneratedWorkloads : public testing::Test {
 protected:
  /// Every other one is a mutation of the one before it.
  std::vector<Scenario> generate(const harness::SearchPlan& plan) const {
    const Usage usage = harness::SimulatedExecutor().run(world).usage;
    sim::Draws draws(1);
    harness::WorkloadGenerator generator(world, plan, draws);
    std::vector<Scenario> all;
    while (all.size() < 400) {
      all.push_back(generator.generate(usage));
      all.push_back(generator.mutate(all.back(), usage));
    }
    return all;
  }

  const harness::ScenarioFile& file = harness::world_named("one-order").file;
  const std::vector<harness::Override> settings{harness::parse_override(lua_strategy(R"(
      payload{tier = {"gold", "basic"}}
      function handle(record) if record.amount ~= 37 then pcall(charge, record) end end)"))};
  const Scenario world = file.read(settings);
};

TEST_F(GeneratedWorkloads, EachPlaysTheSameFromItsFile) {
  harness::SimulatedExecutor executor;
  for (const Scenario& made : generate({.has_second_payments = true, .has_cancellations = true})) {
    const std::string text = harness::write_scenario(file, settings, made, nullptr);
    const Scenario read = harness::ScenarioFile(text, "saved").read();
    ASSERT_EQ(executor.run(read).trace_hash, executor.run(made).trace_hash) << text;
  }
}

// How many of the workloads have each trait.
std::map<std::string, int> traits_of(const std::vector<Scenario>& worlds) {
  std::map<std::string, int> counts;
  for (const Scenario& world : worlds) {
    const Workload& workload = world.workload;
    const auto any = [&workload](auto test) { return std::ranges::any_of(workload.listed, test); };
    const auto overtakes = [&workload](const Payment& record) {
      return record.is_a_cancellation() &&
             record.at < workload.time_of(*workload.find_order(record.order_id));
    };
    counts["more orders than the handler's number"] += workload.size() > 37 ? 1 : 0;
    counts["that number as an amount"] +=
        any([](const Payment& each) { return each.amount == Cents{37}; });
    counts["another payload"] +=
        any([](const Payment& each) { return each.value.fields().at(0).second == "basic"; });
    counts["a shared key"] += any([](const Payment& each) { return !each.key.empty(); });
    counts["hours between orders"] +=
        workload.last_arrival() - workload.first_arrival() > 1h ? 1 : 0;
    counts["three members"] += world.members == 3 ? 1 : 0;
    const auto has_step = [&world](harness::Action action) {
      return std::ranges::count(world.script, action, &harness::Step::action) > 0;
    };
    counts["a slow server"] += has_step(harness::Action::slow);
    counts["a duplicate"] += has_step(harness::Action::resend);
    counts["an early cancellation"] += any(overtakes);
    counts["a second payment"] +=
        any([](const Payment& each) { return each.type.empty() && each.order_id != each.id; });
  }
  return counts;
}

TEST_F(GeneratedWorkloads, EachTraitIsInSomeAndMissingFromMany) {
  for (const auto& [trait, count] :
       traits_of(generate({.has_second_payments = true, .has_cancellations = true}))) {
    EXPECT_GT(count, 5) << trait;
    EXPECT_LT(count, 300) << trait;
  }
}

TEST_F(GeneratedWorkloads, HaveNothingThatTheUserHasRuledOut) {
  const std::map<std::string, int> counts = traits_of(generate({.faults = faults_named("crash")}));
  for (const char* trait :
       {"a slow server", "a duplicate", "an early cancellation", "a second payment"})
    EXPECT_EQ(counts.at(trait), 0) << trait;
}

}  // namespace
}  // namespace idemsim::test::workload_generator_test
