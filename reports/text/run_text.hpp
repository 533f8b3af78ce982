// One run, for a terminal.
#pragma once

#include <string>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

/// The verdict in one sentence.
std::string verdict_sentence(const harness::Scenario& scenario, const harness::RunResult& result);

std::string what_was_run(const harness::Scenario& scenario);
/// The verdict, and what was run.
std::string run_heading(const harness::Scenario& scenario, const harness::RunResult& result);
/// The counts, and the steps that did nothing.
std::string run_totals(const harness::Scenario& scenario, const harness::RunResult& result);

}  // namespace idemsim::reports
