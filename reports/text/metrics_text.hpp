#pragma once

#include <string>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

/// The metrics that are relevant to this run, and the table of samples if any were taken.
std::string metrics_text(const harness::RunResult& result);

}  // namespace idemsim::reports
