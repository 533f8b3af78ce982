// Turns a verification's settings into --set flags, for a command that has no configuration file.
#pragma once

#include <vector>

#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// The settings that, given with --set, make `verify` search the same worlds as `request` does. A
/// framework's default is left out if the handler, or `verify` itself, has replaced it.
std::vector<harness::Override> settings_to_give(const VerifyRequest& request);

}  // namespace idemsim::studies
