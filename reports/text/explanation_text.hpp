#pragma once

#include <string>

#include "reports/story/deliveries.hpp"
#include "studies/explain.hpp"

namespace idemsim::reports {

/// The output of `idemsim explain`. `deliveries` and `timeline` must come from the run's whole
/// trace.
std::string explanation_text(const studies::Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries, const std::string& timeline);

}  // namespace idemsim::reports
