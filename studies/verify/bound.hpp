// Puts into words what a verification covered, what it took for granted, and what it came to.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/verify/world_search.hpp"

namespace idemsim::studies {

/// `world` is any of the request's worlds.
std::vector<std::string> assumptions_of(const VerifyRequest& request,
                                        const harness::Scenario& world);

/// What is within the bound, and was not played to its end.
std::vector<std::string> not_covered_in(std::span<const WorldSearch> searches,
                                        const WorldsResult& result);

/// `Verification::summary`, for a verification that is otherwise filled in.
std::string summary_of(const Verification& done, const VerifyRequest& request,
                       const harness::Scenario& world);

}  // namespace idemsim::studies
