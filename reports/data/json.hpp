// Results for other programs. Fields are only ever added; docs/results.md lists them.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/campaign/shard.hpp"
#include "reports/story/narrator.hpp"
#include "studies/check.hpp"
#include "studies/compare/comparison.hpp"
#include "studies/sweep.hpp"

namespace idemsim::reports {

using TimedLines = std::vector<std::pair<Time, Line>>;

/// `trace` may be null.
std::string run_json(const harness::Scenario& scenario, const harness::RunResult& result,
                     const TimedLines* trace);
std::string check_json(std::span<const studies::Checked> checks);
std::string catalogue_json(std::span<const harness::Scenario> scenarios);
std::string comparison_json(const studies::Comparison& comparison);
std::string sweep_json(const studies::Sweep& sweep);

/// What one shard of a comparison or a sweep prints in place of a result.
std::string finished_shard_json(const harness::Shard& shard);
/// What `merge` prints in place of a result. Each of `missing` is such as "2/4".
std::string missing_shards_json(const std::vector<std::string>& missing);

}  // namespace idemsim::reports
