// Searches for tests, in the baseline's world.
#pragma once

#include <fmt/format.h>

#include "studies/explore.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test {

inline harness::FaultSet faults_named(std::string_view words) {
  return harness::read_faults(harness::flag_value(std::string(words), "test"));
}

inline harness::Scenario baseline_with(const std::vector<std::string>& settings) {
  std::vector<harness::Override> overrides;
  overrides.reserve(settings.size());
  for (const std::string& setting : settings) overrides.push_back(harness::parse_override(setting));
  return harness::ScenarioFile::load("baseline").read(overrides);
}

/// "safe", "inconclusive", or the violations with spaces between them.
inline std::string outcome_of(const harness::Scenario& world, const harness::SearchPlan& plan) {
  const harness::SearchResult result = harness::search(world, plan, {});
  std::vector<std::string_view> found;
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    if (result.coverage.simplest_failure.at(place))
      found.push_back(harness::names<Violation>.at(place));
  }
  if (found.empty()) found.push_back(harness::name_of(harness::verdict_of(result, plan)));
  return fmt::format("{}", fmt::join(found, " "));
}

}  // namespace idemsim::test
