// The data that the top level of a handler's file declares.
#pragma once

#include <lua.hpp>

namespace idemsim::strategies::lua {

/// Sets the global `payload`. It adds to `Delivery::declared`, and does nothing if that is null.
void open_declared_data(lua_State* state);

}  // namespace idemsim::strategies::lua
