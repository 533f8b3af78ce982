#pragma once

#include <span>
#include <string>

#include "harness/format/settings/overrides.hpp"

namespace idemsim::reports {

/// The path quoted for a shell, with "./" before it if it would otherwise look like a flag.
std::string path_word(const std::string& path);

/// The command that runs a scenario with these overrides.
std::string run_command(const std::string& source, std::span<const harness::Override> overrides,
                        std::string_view verb = "run");

}  // namespace idemsim::reports
