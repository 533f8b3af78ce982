#include "studies/explore.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/require.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness {

Counterexample counterexample_of(const ScenarioFile& file, std::span<const Override> overrides,
                                 const Scenario& failing, Violation violation) {
  Counterexample found{shrink(failing, violation), violation};
  Scenario& scenario = found.scenario;
  // In a smaller world the scenario's own steps may be enough, but in the one searched they were
  // not.
  const auto added = [](const Scenario& each) {
    return static_cast<std::uint32_t>(std::ranges::count(each.script, 0, &Step::line));
  };
  found.faults = std::min(std::max(added(scenario), 1U), added(failing));

  const std::string what = fmt::format("{}-{}", scenario.strategy.name, name_of(violation));
  const std::string full = fmt::format("{}-{}", failing.name, what);
  scenario.name = full.size() < limits::name_bytes / 2 ? full : what;
  scenario.description = fmt::format("The smallest {} that was found in {} under {}",
                                     name_of(violation), failing.name, scenario.strategy.name);
  found.text = write_scenario(file, overrides, scenario, &found.result);

  Scenario read_back = ScenarioFile(found.text, scenario.name).read();
  if (!scenario.strategy.can_be_written()) read_back.strategy = scenario.strategy;
  require(SimulatedExecutor().run(read_back).trace_hash == found.result.trace_hash,
          "a counterexample plays from its file as it did in the search");
  return found;
}

Exploration explore(const ScenarioFile& file, std::span<const Override> overrides, Scenario world,
                    const SearchPlan& plan, const SearchControl& control) {
  Exploration done{std::move(world), plan};
  done.search = search(done.world, plan, control);
  done.verdict = verdict_of(done.search, plan);
  for (std::size_t place = 0; place < violation_count; ++place) {
    if (const auto& failing = done.search.coverage.plainest.at(place)) {
      done.counterexamples.push_back(
          counterexample_of(file, overrides, *failing, static_cast<Violation>(place)));
    }
  }
  return done;
}

}  // namespace idemsim::harness
