#include "studies/explore.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/require.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"
#include "studies/story.hpp"

namespace idemsim::studies {

Counterexample written_counterexample(const harness::ScenarioFile& file,
                                      std::span<const harness::Override> overrides,
                                      harness::Failure failure, Violation violation,
                                      harness::SimulatedExecutor& executor) {
  Counterexample found{std::move(failure), violation};
  const harness::Scenario& scenario = found.scenario;
  found.text = harness::write_scenario(file, overrides, scenario, &found.result);

  harness::Scenario read_back = harness::ScenarioFile(found.text, scenario.name).read();
  if (!scenario.strategy.can_be_written()) read_back.strategy = scenario.strategy;
  require(executor.run(read_back).trace_hash == found.result.trace_hash,
          "a counterexample plays from its file as it did in the search");
  return found;
}

Counterexample counterexample_of(const harness::ScenarioFile& file,
                                 std::span<const harness::Override> overrides,
                                 const harness::Scenario& failing, Violation violation,
                                 const std::function<bool()>& interrupted) {
  harness::SimulatedExecutor executor;
  harness::Failure small =
      harness::shrink(failing, violation, executor, {.interrupted = interrupted});
  harness::Scenario& scenario = small.scenario;
  // After shrinking, the scenario's own steps may be enough to show the violation. They were not
  // enough in the scenario that was searched, so at least one added fault is counted.
  const auto added = [](const harness::Scenario& each) {
    return static_cast<std::uint32_t>(std::ranges::count(each.script, 0, &harness::Step::line));
  };
  const std::uint32_t faults = std::min(std::max(added(scenario), 1U), added(failing));

  const std::string what =
      fmt::format("{}-{}", scenario.strategy.name, harness::name_of(violation));
  const std::string full = fmt::format("{}-{}", failing.name, what);
  scenario.name = full.size() < harness::limits::name_bytes / 2 ? full : what;
  scenario.description =
      fmt::format("The smallest {} that was found in {} under {}", harness::name_of(violation),
                  failing.name, scenario.strategy.name);
  Counterexample found =
      written_counterexample(file, overrides, std::move(small), violation, executor);
  found.faults = faults;
  return found;
}

Exploration explore(const harness::ScenarioFile& file, std::span<const harness::Override> overrides,
                    harness::Scenario world, const harness::SearchPlan& plan,
                    const harness::SearchControl& control) {
  Exploration done{std::move(world), plan};
  done.search = harness::search(done.world, plan, control);
  done.verdict = harness::verdict_of(done.search, plan);
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    if (const auto& failing = done.search.coverage.simplest_failure.at(place)) {
      done.counterexamples.push_back(counterexample_of(
          file, overrides, *failing, static_cast<Violation>(place), control.interrupted));
    }
  }
  return done;
}

harness::RunResult focused_result(const Counterexample& found) {
  harness::RunResult result = found.result;
  if (const auto order = found.order ? found.order : result.find(found.violation)->first)
    result.focus = order;
  return result;
}

std::string timeline_of(const Counterexample& found) {
  harness::SimulatedExecutor executor;
  return timeline_of(executor, found.scenario, focused_result(found));
}

}  // namespace idemsim::studies
