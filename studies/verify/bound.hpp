// Puts into words what a verification covered, and what it took for granted.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/verify/stages.hpp"

namespace idemsim::studies {

/// Such as "one fault (crash, pause) of up to 10m".
std::string in_words(const PlayedFaults& played);

/// The faults that were played under the user's own settings, up to the shortest limit.
std::vector<PlayedFaults> bound_of(const Searched& searched,
                                   std::span<const VerifyFinding> findings);

/// `done` has its bound and its worlds.
std::vector<std::string> assumptions_of(const Verification& done, const Subject& subject,
                                        const Usage& usage);

/// What was to be searched, and was not played to its end. `found` is `Verification::violations`.
std::vector<std::string> not_covered_in(const Searched& searched, std::span<const Violation> found);

/// The listeners that no record can reach, in the same form.
std::vector<std::string> listeners_without_records(const harness::Scenario& world,
                                                   const Usage& usage);

/// The sum of the searches with this method. It is empty if those played no run.
std::optional<GuidedRuns> runs_guided_by(harness::Method method, const Searched& searched);

}  // namespace idemsim::studies
