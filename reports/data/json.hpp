// Results for other programs. Fields are only ever added; docs/results.md lists them.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "reports/story/narrator.hpp"
#include "studies/check.hpp"

namespace idemsim::reports {

using TimedLines = std::vector<std::pair<Time, Line>>;

/// `trace` may be null.
std::string run_json(const harness::Scenario& scenario, const harness::RunResult& result,
                     const TimedLines* trace);
std::string check_json(std::span<const harness::Checked> checks);
std::string catalogue_json(std::span<const harness::Scenario> scenarios);

}  // namespace idemsim::reports
