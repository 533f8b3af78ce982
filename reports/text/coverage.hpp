// What a search did not cover, and what it took for granted, in words.
#pragma once

#include <string>
#include <vector>

#include "harness/explore.hpp"

namespace idemsim::reports {

/// How it commits, and its error policy.
std::string client_of(const kafka::ClientSettings& client);

/// Calls that no run made, faults that never fired, and the scenario's own unfired steps.
std::vector<std::string> never_reached(const harness::Exploration& exploration);
std::vector<std::string> assumptions_of(const harness::Exploration& exploration);
/// Why the search proves less than it set out to. Empty if it ran to its end.
std::vector<std::string> shortfalls_of(const harness::Exploration& exploration);

}  // namespace idemsim::reports
