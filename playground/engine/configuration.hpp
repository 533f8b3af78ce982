// Turns a pasted configuration file into settings, which the page lists and puts into links.
#pragma once

#include <string_view>

#include "reports/data/json_parts.hpp"

namespace idemsim::playground {

/// Comes before a setting that is only the framework's default, and that a handler may override.
inline constexpr std::string_view by_default = "by default, ";

/// The reply to the request "settings".
reports::Json settings_of_config(const reports::Json& request);

}  // namespace idemsim::playground
