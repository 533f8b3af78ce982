#pragma once

#include <string>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

/// The verdict in one sentence.
std::string verdict_sentence(const harness::Scenario& scenario, const harness::RunResult& result);

}  // namespace idemsim::reports
