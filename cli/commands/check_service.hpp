// `idemsim check PATH... --service FILE`.
#pragma once

#include "cli/command.hpp"
#include "studies/check.hpp"

namespace idemsim::cli {

/// Plays each file once on the real service, and expects no violation.
std::vector<studies::Checked> check_on_the_service(const Invocation& call);

}  // namespace idemsim::cli
