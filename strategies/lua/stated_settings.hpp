// The function `settings`, with which the top level of a handler's file states its own settings.
#pragma once

#include <vector>

#include "strategies/catalogue/stated_setting.hpp"
#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {

/// Sets the global `settings`.
void open_settings(lua_State* state);
/// The members of the tables that it has been given. Throws a HandlerBug for a value that no
/// setting could have.
std::vector<StatedSetting> settings_in(lua_State* state);

}  // namespace idemsim::strategies::lua
