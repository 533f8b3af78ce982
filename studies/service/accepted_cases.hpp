// --accept for a real service.
//
// One finding stands for every case in which a similar fault did the same harm, and only one of
// them is confirmed. So a saved finding lists those cases, and accepts only them. If it accepted
// its whole kind, it would hide a new bug at another call.
#pragma once

#include <span>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/format/scenario/service_finding.hpp"
#include "live/executor/case_summary.hpp"

namespace idemsim::studies {

/// The result is the same in every search of the service.
harness::FailedCase failed_case_of(const harness::Scenario& world, const live::PlannedCase& planned,
                                   const live::Harm& harm);

/// Whether `failed` has the harm, the world and the faults of an accepted case. It may have further
/// faults, longer ones, and more than that case's one order, since each is a harder way to the same
/// failure.
bool is_among(std::span<const harness::FailedCase> accepted, const harness::FailedCase& failed);

/// Adds a warning for each file that lists no case.
std::vector<harness::FailedCase> cases_accepted_by(std::span<const harness::ScenarioFile> saved,
                                                   std::vector<std::string>& warnings);

}  // namespace idemsim::studies
