// Prints a live run with the same text and JSON fields as a simulated run.
#pragma once

#include "live/executor/real_executor.hpp"

namespace idemsim::live {

std::string text_of(const harness::Scenario& scenario, const Outcome& outcome, bool whole_trace);
std::string json_of(const harness::Scenario& scenario, const Outcome& outcome, bool whole_trace);

}  // namespace idemsim::live
