// Writes down what the cases of a service's search have covered, and what they have not.
#pragma once

#include "live/executor/service_executor.hpp"
#include "studies/service/service_request.hpp"
#include "studies/service/service_result.hpp"

namespace idemsim::studies {

/// Counts a case that has come to its end, and notes a gap if it has proved nothing.
void note_case(const harness::Scenario& world, const live::PlannedCase& planned,
               const live::CaseSummary& summary, ServiceCoverage& coverage);

/// For a case whose faults have struck as planned.
void add_to_the_bound(const live::PlannedCase& planned, ServiceCoverage& coverage);

/// What cannot be played because the service does not follow the clock all the way.
void note_gaps_of_the_clock(const live::Baseline& baseline, Duration longest,
                            Duration longest_asked_for, ServiceCoverage& coverage);
/// The gaps that belong to no one case. `cases_left` were planned, and not played to their end.
void note_other_gaps(const ServiceRequest& request, std::size_t cases_left,
                     const live::Unexplained& unexplained, ServiceCoverage& coverage);

}  // namespace idemsim::studies
