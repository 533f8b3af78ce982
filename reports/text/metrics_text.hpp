#pragma once

#include <string>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

/// The figures that bear on this run, and the samples if there are any.
std::string metrics_text(const harness::RunResult& result);

}  // namespace idemsim::reports
