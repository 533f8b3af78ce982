// The output of `idemsim config`: the settings that a configuration file results in.
#pragma once

#include <string>

#include "harness/config/import/summary.hpp"

namespace idemsim::reports {

/// The text leaves out the warnings, because the command prints them to stderr. `flags` go into the
/// command that it recommends.
std::string config_text(const harness::config::Summary& summary, const std::string& flags);
std::string config_json(const harness::config::Summary& summary);

}  // namespace idemsim::reports
