#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/format/settings/overrides.hpp"

namespace idemsim::reports {

/// The path quoted for a shell, with "./" before it if it would otherwise look like a flag.
std::string path_word(const std::string& path);

/// --set wins over what a handler states, but a framework's default does not. So a command must
/// leave out the defaults that the handler in `strategy` replaces.
void erase_replaced_defaults(std::vector<harness::Override>& overrides,
                             const harness::Value& strategy);

/// The command that runs a scenario with these overrides.
std::string run_command(const std::string& source, std::span<const harness::Override> overrides,
                        std::string_view verb = "run");

/// The overrides as KEY=VALUE, without the choice of strategy, which a page's title has.
std::vector<std::string> settings_in(std::span<const harness::Override> overrides);

}  // namespace idemsim::reports
