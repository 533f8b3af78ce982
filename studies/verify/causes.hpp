// Finds the line that causes each finding, and which findings have one cause.
//
// The run's history suggests some calls. One of those counts as the cause if an edit of just that
// call removes the failure. If none does, any other edit that removes it gives the line.
#pragma once

#include <vector>

#include "studies/verify/subject.hpp"

namespace idemsim::studies {

/// Sets `reason`, `line` and `same_cause_as`. A finding is left as it is if the time runs out.
void add_causes(const Subject& subject, const VerifyControl& control,
                std::vector<VerifyFinding>& findings);

}  // namespace idemsim::studies
