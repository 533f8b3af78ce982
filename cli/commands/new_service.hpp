#pragma once

#include <string>

#include "cli/command.hpp"

namespace idemsim::cli {

/// `idemsim new PATH --record SAMPLE -- COMMAND...`
Exit draft_a_service_file(const Invocation& call);

}  // namespace idemsim::cli
