#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/format/settings/overrides.hpp"

namespace idemsim::reports {

/// The path quoted for a shell, with "./" before it if it would otherwise look like a flag.
std::string path_word(const std::string& path);

/// The command that runs a scenario with these overrides.
std::string run_command(const std::string& source, std::span<const harness::Override> overrides,
                        std::string_view verb = "run");

/// The overrides as KEY=VALUE, without the choice of strategy, which a page's title has.
std::vector<std::string> settings_in(std::span<const harness::Override> overrides);

}  // namespace idemsim::reports
