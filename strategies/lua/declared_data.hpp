// The data that the top level of a handler's file declares.
#pragma once

#include <lua.hpp>

namespace idemsim::strategies::lua {

/// Sets the globals `payload` and `seed`. They add to `Delivery::declared`, and do nothing if that
/// is null.
void open_declared_data(lua_State* state);

}  // namespace idemsim::strategies::lua
