// A configuration file's effective settings.
#pragma once

#include <string>

#include "harness/config/summary.hpp"

namespace idemsim::reports {

/// Without the warnings, which go to stderr.
std::string config_text(const harness::config::Summary& summary);
std::string config_json(const harness::config::Summary& summary);

}  // namespace idemsim::reports
