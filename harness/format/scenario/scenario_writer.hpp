// Writes a scenario back out as a file that stands alone.
#pragma once

#include <span>
#include <string>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

/// `scenario` was read from `file` with `overrides`. Its name, description, seed, partitions,
/// members, workload and script may have changed since. `expected` may be null, and is not written
/// for a handler that the file cannot hold.
std::string write_scenario(const ScenarioFile& file, std::span<const Override> overrides,
                           const Scenario& scenario, const RunResult* expected);

/// One step, as a file has it.
std::string write_step(const Scenario& scenario, const Step& step);

}  // namespace idemsim::harness
