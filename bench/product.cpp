// Whole runs of the simulator. Reading the scenario is not timed.
#include <benchmark/benchmark.h>

#include "harness/format/lua_reader.hpp"
#include "harness/format/scenario_file.hpp"
#include "harness/runner.hpp"
#include "harness/search/search.hpp"
#include "sim/require.hpp"

namespace {

using namespace idemsim;

void scale_out_run(benchmark::State& state) {
  const harness::Scenario scenario = harness::ScenarioFile::load("scale-out-before-commit").read();
  harness::Runner runner;
  for ([[maybe_unused]] auto iteration : state) {
    require(runner.run(scenario).charges == 2, "the benchmark plays the double charge");
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(scale_out_run);

void run_of_exhaustive_search(benchmark::State& state) {
  const harness::Scenario world =
      harness::ScenarioFile::load("baseline")
          .read(std::vector{harness::parse_override("strategy=inbox"),
                            harness::parse_override("charge=database")});
  const harness::SearchPlan plan{
      harness::read_faults(harness::flag_value("crash,drop,fail", "bench")), 2};
  std::uint64_t runs = 0;
  for ([[maybe_unused]] auto iteration : state)
    runs += harness::search(world, plan, {}).coverage.runs;
  state.SetItemsProcessed(static_cast<std::int64_t>(runs));
}
BENCHMARK(run_of_exhaustive_search);

void run_of_search(benchmark::State& state, const char* recipe, bool in_lua) {
  harness::Scenario world =
      harness::ScenarioFile::load("baseline")
          .read(std::vector{harness::parse_override(std::string("strategy=") + recipe)});
  if (in_lua) {
    harness::Value strategy = harness::parse_json(R"({"name": "mine", "lua": ""})", "bench");
    strategy.items.back().text = text_of(strategies::lua::recipes(), recipe);
    world.strategy = harness::read_lua_strategy(strategy);
  }
  // Short faults make short runs, in which starting Lua costs the most.
  const harness::SearchPlan plan{.longest = std::chrono::minutes(1)};
  std::uint64_t runs = 0;
  for ([[maybe_unused]] auto iteration : state)
    runs += harness::search(world, plan, {}).coverage.runs;
  state.SetItemsProcessed(static_cast<std::int64_t>(runs));
}
BENCHMARK_CAPTURE(run_of_search, none, "none", false);
BENCHMARK_CAPTURE(run_of_search, none_in_lua, "none", true);
BENCHMARK_CAPTURE(run_of_search, layered_bypass, "layered-bypass", false);
BENCHMARK_CAPTURE(run_of_search, layered_bypass_in_lua, "layered-bypass", true);
BENCHMARK_CAPTURE(run_of_search, inbox_gateway_key, "inbox-gateway-key", false);
BENCHMARK_CAPTURE(run_of_search, inbox_gateway_key_in_lua, "inbox-gateway-key", true);

// Four members keep up with 15 orders a second, so each order is produced, fetched and committed
// nearly on its own. Batching would make an order cheaper.
void order_among_100000(benchmark::State& state, const char* strategy) {
  const harness::ScenarioFile file(R"({"topic": {"partitions": 12},
      "group": {"members": ["A", "B", "C", "D"]}, "workload": {"count": 100000, "rate": 15}})",
                                   "bench");
  const harness::Scenario scenario = file.read(std::vector{harness::parse_override(strategy)});
  harness::Runner runner;
  for ([[maybe_unused]] auto iteration : state) {
    require(runner.run(scenario).charges == 100'000, "the benchmark charges every order");
  }
  state.SetItemsProcessed(state.iterations() * 100'000);
}
BENCHMARK_CAPTURE(order_among_100000, none, "strategy=none");
BENCHMARK_CAPTURE(order_among_100000, layered_bypass, "strategy=layered-bypass");

}  // namespace
