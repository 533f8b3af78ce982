// The result of one run, as text for a terminal.
#pragma once

#include <string>

#include "harness/spec/result.hpp"
#include "reports/story/verdict.hpp"

namespace idemsim::reports {

/// The "Scenario" and "Strategy" lines.
std::string what_was_run(const harness::Scenario& scenario);
/// The top of the report: the verdict, what was run, and the violations.
std::string run_heading(const harness::Scenario& scenario, const harness::RunResult& result);
/// The bottom of the report: the counts, and the script steps that never fired or had no effect.
std::string run_totals(const harness::Scenario& scenario, const harness::RunResult& result);

}  // namespace idemsim::reports
