// Gives the search of a real service its verdict and its bound, in the form that a handler's has.
#pragma once

#include <span>
#include <string>

#include "studies/service/service_result.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// The result has no `findings`, since a real one keeps its trace and not a scenario to replay.
Verification verification_of(const std::string& service, const ServiceCoverage& found,
                             std::span<const Violation> findings, bool are_all_accepted);

/// Adds what another shard of the same search has covered.
void add_shard(ServiceCoverage& all, const ServiceCoverage& shard);

}  // namespace idemsim::studies
