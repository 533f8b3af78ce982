// Gives the search of a real service its verdict and its bound, in the form that a handler's has.
#pragma once

#include <cstdint>
#include <string>

#include "live/search/service_result.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// The result has no `findings`, since a real one keeps its trace and not a scenario to replay.
Verification verification_of(const std::string& service, const live::ServiceResult& found);

/// The name of the world of a case with that many orders.
std::string service_world_with(std::uint32_t orders);

}  // namespace idemsim::studies
