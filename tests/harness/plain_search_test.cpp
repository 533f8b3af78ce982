// The search's shortcuts must find what the plain search finds.
#include <set>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "tests/support/generated_handlers.hpp"
#include "tests/support/lua.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/slow_property.hpp"

namespace idemsim::test::plain_search_test {
namespace {

using harness::SearchPlan;
using harness::SearchResult;

// The violations that were found, and each cell of the crash-window map.
std::set<std::string> findings_of(const SearchResult& result) {
  std::set<std::string> lines{"found " + result.coverage.found().to_string()};
  for (const harness::CrashWindow& window : result.windows) {
    for (const harness::ActionInfo& action : harness::actions) {
      const harness::CrashWindow::Cell& cell = window.cells.at(index(action.action));
      if (!cell.tried) continue;
      lines.insert(fmt::format("{} {} {} {}: {}{}", action.name, harness::name_of(window.phase),
                               harness::name_of(window.operation), window.ordinal,
                               cell.violations.to_string(), cell.parks ? " and parks" : ""));
    }
  }
  return lines;
}

std::vector<std::string> only_in(const SearchResult& one, const SearchResult& other) {
  std::vector<std::string> lines;
  std::ranges::set_difference(findings_of(one), findings_of(other), std::back_inserter(lines));
  return lines;
}

// Mostly faults that last for hundreds of retries, and else short ones in the world's own loop.
SearchPlan arbitrary_plan() {
  const std::string faults = *rc::gen::resize(
      rc::kNominalSize, rc::gen::element<std::string>(
                            "outage:gateway", "outage:gateway", "outage:database", "outage:redis",
                            "outage:kafka", "isolate:gateway", "pause", "drop:gateway"));
  RC_LOG() << "--faults " << faults << '\n';
  return {.faults = faults_named(faults),
          .longest = 12min,
          .ladder = faults.starts_with("drop") ? harness::Ladder::none
                                               : harness::Ladder::long_faults_only};
}

void require_the_same_findings(const std::vector<std::string>& settings, SearchPlan plan) {
  RC_LOG() << fmt::format("{}\n", fmt::join(settings, "\n"));
  const harness::Scenario world = baseline_with(settings);
  const SearchResult quick = harness::search(world, plan, {});
  plan.plain = true;
  const SearchResult plain = harness::search(world, plan, {});
  // The two lists are equal only if both are empty, and a failure shows just the difference.
  RC_ASSERT(only_in(quick, plain) == only_in(plain, quick));
  RC_ASSERT(plain.coverage.runs_with_skips == 0U);
  for (std::size_t violation = 0; violation < harness::violation_count; ++violation) {
    if (const auto& failing = quick.coverage.simplest_failure.at(violation)) {
      const harness::RunResult run = harness::SimulatedExecutor().run(*failing);
      RC_ASSERT(run.find(static_cast<Violation>(violation)) != nullptr);
    }
  }
  RC_CLASSIFY(quick.coverage.runs_with_skips > 0, "skipped retries");
  RC_CLASSIFY(quick.coverage.found().any(), "violated");
}

void compare_on_a_generated_handler() {
  std::vector<std::string> settings = arbitrary_settings(Scale::minutes);
  settings.push_back(lua_strategy(arbitrary_handler(Scale::minutes)));
  require_the_same_findings(settings, arbitrary_plan());
}

void compare_on_a_recipe() {
  std::vector<std::string> settings = arbitrary_settings(Scale::minutes);
  std::ranges::move(arbitrary_recipe(Scale::minutes), std::back_inserter(settings));
  require_the_same_findings(settings, arbitrary_plan());
}

TEST(PlainSearch, AgreesOnGeneratedHandlers) {
  expect_to_hold_in_fewer_cases(40, compare_on_a_generated_handler);
}

TEST(PlainSearch, AgreesOnTheRecipes) { expect_to_hold_in_fewer_cases(40, compare_on_a_recipe); }

// What became of the orders in each run, apart from how often a customer was charged too much.
auto outcomes_in(const harness::Scenario& world, const SearchPlan& plan) {
  std::set<std::pair<std::vector<Violation>, std::array<std::uint32_t, harness::fate_count>>> seen;
  harness::search(
      world, plan,
      {.on_run = [&seen](const harness::Scenario& /*played*/, const harness::RunResult& run) {
        seen.emplace(run.violations(), run.fates);
      }});
  return seen;
}

TEST(PlainSearch, AgreesWithThePrunedSingleFaultsOfVerify) {
  expect_to_hold_in_fewer_cases(100, [] {
    std::vector<std::string> settings = arbitrary_settings(Scale::seconds);
    settings.push_back(lua_strategy(arbitrary_handler(Scale::seconds)));
    RC_LOG() << fmt::format("{}\n", fmt::join(settings, "\n"));
    const harness::Scenario world = baseline_with(settings);
    const auto pruned = outcomes_in(world, {.longest = 1min, .prune_single_faults = true});
    RC_ASSERT(pruned == outcomes_in(world, {.longest = 1min, .prune = false, .plain = true}));
  });
}

// The order is lost only if the connection is reset more than five minutes after the first attempt.
harness::Scenario world_that_needs_a_late_reset(const std::string& script) {
  return baseline_with({"group.members=A", "script=" + script, lua_strategy(R"(
      function handle(record)
        if redis.set_nx("seen", "yes") then redis.set("fresh", "yes", "5m") end
        local is_fresh = redis.get("fresh")
        local ok, err = pcall(charge, record, record.order_id)
        if ok or (err.kind == "connection-lost" and not is_fresh) then return end
        error(err)
      end)")});
}

void expect_a_late_reset_that_reproduces(const SearchResult& result, std::size_t steps) {
  EXPECT_GT(result.coverage.runs_with_skips, 0U);
  const auto& failing = result.coverage.simplest_failure.at(index(Violation::lost_order));
  ASSERT_TRUE(failing);
  ASSERT_EQ(failing->script.size(), steps);
  EXPECT_GT(failing->script.back().when->nth, 250U);
  EXPECT_NE(harness::SimulatedExecutor().run(*failing).find(Violation::lost_order), nullptr);
}

TEST(SkippedRetries, AFaultThatFollowsThemIsMovedToItsPlaceInTheFullRun) {
  const harness::Scenario world = world_that_needs_a_late_reset(
      R"([{"at": "0s", "do": "outage", "service": "gateway", "for": "1h"}])");
  expect_a_late_reset_that_reproduces(
      harness::search(world, {.faults = faults_named("reset:gateway")}, {}), 2);
}

TEST(SkippedRetries, TheSimplestPairIsPlayedInFullWithAnyNumberOfJobs) {
  const harness::Scenario world = world_that_needs_a_late_reset("[]");
  const SearchPlan plan{
      .faults = faults_named("outage:gateway,reset:gateway"), .max_faults = 2, .longest = 20min};
  const SearchResult one = harness::search(world, plan, {.jobs = 1});
  const SearchResult three = harness::search(world, plan, {.jobs = 3});
  expect_a_late_reset_that_reproduces(one, 2);
  EXPECT_EQ(one.coverage.redeliveries, three.coverage.redeliveries);
  const auto hash_of_failure = [](const SearchResult& result) {
    const auto& failing = result.coverage.simplest_failure.at(index(Violation::lost_order));
    return failing ? harness::SimulatedExecutor().run(*failing).trace_hash : 0;
  };
  EXPECT_EQ(hash_of_failure(one), hash_of_failure(three));
}

}  // namespace
}  // namespace idemsim::test::plain_search_test
