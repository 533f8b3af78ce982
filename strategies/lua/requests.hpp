// Makes the call that a suspended handler has asked for, and pushes its result.
#pragma once

#include "idemsim/handler_set.hpp"
#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {

/// Throws a HandlerBug if the scenario does not allow the call, as for an unknown topic.
Task<> perform(lua_State* thread, Services& io, const Request& request);
/// For an invariant, whose requests only read.
void answer(lua_State* thread, FinalState& state, const Request& request);

}  // namespace idemsim::strategies::lua
