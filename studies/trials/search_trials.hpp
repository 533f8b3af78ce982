// The trials that search for faults, and do not just run a scenario.
#pragma once

#include "studies/trials/trial.hpp"

namespace idemsim::studies {

CrashWindowMap search_crash_windows(const Trial& trial);
VerifiedStrategy verify_strategy(const Trial& trial);

}  // namespace idemsim::studies
