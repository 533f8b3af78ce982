#pragma once

#include <string>

#include "harness/explain.hpp"
#include "reports/story/deliveries.hpp"

namespace idemsim::reports {

/// `deliveries` and `timeline` have been fed the run's trace.
std::string explanation_text(const harness::Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries, const std::string& timeline);

}  // namespace idemsim::reports
