#include "harness/search/search_unit.hpp"

#include <algorithm>

namespace idemsim::harness {

Complexity complexity_of(const Scenario& scenario) {
  Complexity complexity{.steps = scenario.script.size()};
  for (const Step& step : scenario.script) {
    complexity.total_duration +=
        step.wait + step.duration + step.restart_after.value_or(Duration::zero());
    if (step.action != Action::crash) ++complexity.steps_other_than_crashes;
  }
  return complexity;
}

void SearchUnit::keep_unconfirmed(Violation violation, const Complexity& complexity) {
  std::optional<Complexity>& kept = unconfirmed_failures.at(index(violation));
  if (!kept || complexity < *kept) kept = complexity;
}

}  // namespace idemsim::harness
