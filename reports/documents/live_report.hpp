// Prints a live run with the same text and JSON fields as a simulated run.
#pragma once

#include <string>

#include "live/executor/outcome.hpp"

namespace idemsim::reports {

std::string live_text(const harness::Scenario& scenario, const live::Outcome& outcome,
                      bool whole_trace);
std::string live_json(const harness::Scenario& scenario, const live::Outcome& outcome,
                      bool whole_trace);

}  // namespace idemsim::reports
