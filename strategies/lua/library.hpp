#pragma once

#include <lua.hpp>

#include "strategies/lua/source_checks.hpp"

namespace idemsim::strategies::lua {

/// Opens the part of Lua's standard library that is bounded, and the same on every run.
void open_library(lua_State* state, const SourceFeatures& features);
/// Makes reading a name that was never set a mistake, and not nil.
void make_globals_strict(lua_State* state);

/// Makes reading a missing field of the table on top of the stack a mistake. `what` is such as
/// "Redis call".
void make_strict(lua_State* state, const char* what);

}  // namespace idemsim::strategies::lua
