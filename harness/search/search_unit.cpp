#include "harness/search/search_unit.hpp"

#include <algorithm>

namespace idemsim::harness {

Complexity complexity_of(const Scenario& scenario) {
  Duration length{};
  for (const Step& step : scenario.script)
    length += step.wait + step.duration + step.restart_after.value_or(Duration::zero());
  return {scenario.script.size(), length.count(),
          -std::ranges::count(scenario.script, Action::crash, &Step::action)};
}

void SearchUnit::keep_unconfirmed(Violation violation, const Complexity& complexity) {
  std::optional<Complexity>& kept = unconfirmed_failures.at(index(violation));
  if (!kept || complexity < *kept) kept = complexity;
}

}  // namespace idemsim::harness
