// Turns the failures of a search into findings: each gets a shrunk scenario and a sentence.
#pragma once

#include <vector>

#include "studies/verify/world_search.hpp"

namespace idemsim::studies {

/// Those that do lasting harm come first, and the accepted ones and the limits last. Within each
/// group, those with the fewest and shortest faults come first. They have no fixes yet.
std::vector<VerifyFinding> findings_from(const Subject& subject,
                                         const std::vector<VerifyUnit::Failure>& failures,
                                         const VerifyControl& control);

}  // namespace idemsim::studies
