// Describes in words what a search did not cover, and what it assumed.
#pragma once

#include <string>
#include <vector>

#include "studies/explore.hpp"

namespace idemsim::reports {

/// Calls that no run made, faults that never fired, and the scenario's own unfired steps.
std::vector<std::string> never_reached(const studies::Exploration& exploration);
/// The conditions under which the search's verdict holds.
std::vector<std::string> assumptions_of(const studies::Exploration& exploration);
/// The reasons why the search covered less than was asked for. Empty if it covered everything.
std::vector<std::string> shortfalls_of(const studies::Exploration& exploration);

}  // namespace idemsim::reports
