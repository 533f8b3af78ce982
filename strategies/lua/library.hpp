// The part of Lua's standard library that a handler may use.
#pragma once

#include <lua.hpp>

#include "strategies/lua/source_checks.hpp"

namespace idemsim::strategies::lua {

/// Opens the part of Lua's standard library that is bounded, and the same on every run.
void open_library(lua_State* state, const SourceFeatures& features);
/// Makes it an error to read a global that was never set, where stock Lua gives nil.
void make_globals_strict(lua_State* state);

/// Makes it an error to read a missing field of the table on top of the stack. `what` names such a
/// field in the message, for example "Redis call".
void make_strict(lua_State* state, const char* what);

}  // namespace idemsim::strategies::lua
