// Finds the lines of a Lua handler that can run, so that a search can name those that never did.
#pragma once

#include <string_view>
#include <vector>

namespace idemsim::strategies::lua {

/// In order. `bytecode` is what lua_dump made of `source`, with its debug information.
std::vector<int> executable_lines(std::string_view source, std::string_view bytecode);

}  // namespace idemsim::strategies::lua
