// Results for other programs. Fields are only ever added; docs/reference/results.md lists them.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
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
using TimedLineSink = std::function<void(Time, const Line&)>;
/// Writes what `run_json` returns for a trace, without holding the trace. `trace` makes its lines.
void write_run_json(const harness::Scenario& scenario, const harness::RunResult& result,
                    const std::function<void(const TimedLineSink&)>& trace, const TextSink& out);
std::string check_json(std::span<const studies::Checked> checks);
std::string catalogue_json(std::span<const harness::Scenario> scenarios);
std::string comparison_json(const studies::Comparison& comparison);
std::string sweep_json(const studies::Sweep& sweep);

/// What one shard of a comparison or a sweep prints in place of a result.
std::string finished_shard_json(const harness::Shard& shard);
/// What `merge` prints in place of a result. Each of `missing` is such as "2/4".
std::string missing_shards_json(const std::vector<std::string>& missing);

}  // namespace idemsim::reports
