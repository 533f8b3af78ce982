// The account of a real service's calls.
#pragma once

#include <string>
#include <vector>

#include "studies/service/accounted_call.hpp"

namespace idemsim::reports {

/// The calls that were struck, those that were left out by each rule, and the rest. It is empty if
/// there are no calls, and otherwise begins with an empty line.
std::string calls_text(const std::vector<studies::AccountedCall>& calls);

}  // namespace idemsim::reports
