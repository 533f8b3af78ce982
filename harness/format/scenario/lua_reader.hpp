// Handlers in Lua, from a file of their own or from a scenario's text.
#pragma once

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::harness {

/// Whether the strategy is the path of a Lua file.
bool names_a_handler(const Value& strategy);

/// Reads that file in, to give `{"name", "lua"}` with the path as the object's `text`. Any other
/// strategy comes back as it is. A path in a scenario file starts from that file's folder.
Value with_handler_read(Value strategy);

/// Of an object with `lua`.
Strategy read_lua_strategy(const Value& strategy);

[[noreturn]] void refuse(const Strategy& strategy, const strategies::lua::HandlerBug& bug);

}  // namespace idemsim::harness
