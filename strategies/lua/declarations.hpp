// The functions that the top level of a handler's file declares: jobs, invariants and listeners.
#pragma once

#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {

/// Sets the globals `every`, `invariant` and `listen`. Each keeps its function in the interpreter.
/// It also adds the rest of its arguments to `Delivery::declared`, unless that is null.
void open_declarations(lua_State* state);

enum class Declared : std::uint8_t { job, invariant, listener };

/// Pushes the function at this position among those of its kind, counted from 0.
void push_declared_function(lua_State* thread, Declared kind, std::size_t position);
/// Pushes a table that holds all of those functions.
void push_declarations(lua_State* state);

}  // namespace idemsim::strategies::lua
