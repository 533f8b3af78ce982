// Whole runs of the simulator. Reading the scenario is not timed.
#include <utility>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "base/require.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/search/search.hpp"

namespace {

using namespace idemsim;

void scale_out_run(benchmark::State& state) {
  const harness::Scenario scenario = harness::ScenarioFile::load("scale-out-before-commit").read();
  harness::SimulatedExecutor executor;
  for ([[maybe_unused]] auto iteration : state) {
    require(executor.run(scenario).charges == 2, "the benchmark plays the double charge");
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(scale_out_run);

void run_with_idle(benchmark::State& state, const char* time) {
  const auto resend =
      fmt::format(R"(script=[{{"at": "{}", "do": "resend", "order": "123"}}])", time);
  const harness::Scenario scenario =
      harness::ScenarioFile::load("baseline").read(std::vector{harness::parse_override(resend)});
  harness::SimulatedExecutor executor;
  for ([[maybe_unused]] auto iteration : state) {
    require(executor.run(scenario).charges == 2, "the benchmark outlasts the idle time");
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK_CAPTURE(run_with_idle, 10_minutes, "10m");
BENCHMARK_CAPTURE(run_with_idle, 7_days, "7d");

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
void order_among(benchmark::State& state, int orders, int scale, const char* strategy) {
  std::vector<std::string> members(std::size_t{4} * scale);
  for (std::size_t place = 0; place < members.size(); ++place)
    members[place] = fmt::format(R"("m{:02}")", place);
  const harness::ScenarioFile file(
      fmt::format(R"({{"strategy": "{}", "topic": {{"partitions": {}}},
      "group": {{"members": [{}]}}, "workload": {{"count": {}, "rate": {}}}}})",
                  strategy, 12 * scale, fmt::join(members, ","), orders, 15 * scale),
      "bench");
  const harness::Scenario scenario = file.read();
  harness::SimulatedExecutor executor;
  for ([[maybe_unused]] auto iteration : state) {
    require(std::cmp_equal(executor.run(scenario).charges, orders),
            "the benchmark charges every order");
  }
  state.SetItemsProcessed(state.iterations() * orders);
}
BENCHMARK_CAPTURE(order_among, 100k_with_no_guard, 100'000, 1, "none");
BENCHMARK_CAPTURE(order_among, 100k, 100'000, 1, "layered-bypass");
BENCHMARK_CAPTURE(order_among, 100k_on_40_members, 100'000, 10, "layered-bypass");
BENCHMARK_CAPTURE(order_among, 1m, 1'000'000, 1, "layered-bypass")->Repetitions(3);

}  // namespace
