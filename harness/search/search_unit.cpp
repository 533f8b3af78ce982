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

}  // namespace idemsim::harness
