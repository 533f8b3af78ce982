// The sentences of a search of a real service.
#pragma once

#include "live/executor/service_executor.hpp"
#include "studies/service/fault_lengths.hpp"
#include "studies/service/service_request.hpp"

namespace idemsim::studies {

/// Such as `crash after charge (POST /charges)`.
std::string faults_text(const harness::Scenario& scenario, const live::PlannedCase& planned);
/// Such as `is charged twice`, to follow "an order".
std::string harm_text(const live::Harm& harm);

/// A sentence that says which faults do the harm, and one about the world unless it is one-order.
std::string finding_text(const harness::Scenario& scenario, const live::PlannedCase& planned,
                         const live::Harm& harm);

/// What the search takes for granted.
std::vector<std::string> assumptions_of(const harness::Scenario& world,
                                        const live::Baseline& baseline,
                                        const FaultLengths& lengths);

}  // namespace idemsim::studies
