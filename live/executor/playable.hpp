#pragma once

#include "harness/spec/fault_kind.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::live {

bool is_playable(const harness::Step& step);
/// The kinds of fault that can be played on real servers.
harness::FaultSet playable_faults();

/// Refuses a step or a setting that real servers cannot be made to follow.
void require_playable(const harness::Scenario& scenario, const std::string& source);
/// For a run in real time: refuses a script that lasts beyond `time_limit`.
void require_short_enough(const harness::Scenario& scenario, const std::string& source,
                          Duration time_limit);

}  // namespace idemsim::live
