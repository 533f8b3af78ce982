// Turns the failures of a search into findings: each gets a shrunk scenario and a sentence.
#pragma once

#include <vector>

#include "studies/verify/world_search.hpp"

namespace idemsim::studies {

/// Those with the fewest and shortest faults first. They have no fixes yet.
std::vector<VerifyFinding> findings_from(const Subject& subject,
                                         const std::vector<VerifyUnit::Failure>& failures,
                                         const VerifyControl& control);

}  // namespace idemsim::studies
