// Describes in words what a search did not cover, and what it assumed.
#pragma once

#include <string>
#include <vector>

#include "harness/explore.hpp"

namespace idemsim::reports {

/// How the consumer commits offsets, and what it does with a record that keeps failing.
std::string client_of(const kafka::ClientSettings& client);

/// Calls that no run made, faults that never fired, and the scenario's own unfired steps.
std::vector<std::string> never_reached(const harness::Exploration& exploration);
/// The conditions under which the search's verdict holds.
std::vector<std::string> assumptions_of(const harness::Exploration& exploration);
/// The reasons why the search covered less than was asked for. Empty if it covered everything.
std::vector<std::string> shortfalls_of(const harness::Exploration& exploration);

}  // namespace idemsim::reports
