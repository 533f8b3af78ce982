// Reads a Lua handler, either from a file of its own or from the "lua" key of a scenario.
#pragma once

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"
#include "strategies/lua/handler.hpp"

namespace idemsim::harness {

/// Whether the strategy is the path of a Lua file, or the name of a recipe that is written in Lua.
bool names_a_handler(const Value& strategy);

/// If the strategy is the path of a Lua file, loads the file and returns a `{"name", "lua"}` object
/// whose `text` is the path. Any other strategy is returned unchanged. A path in a scenario file is
/// relative to that file's folder.
Value with_handler_read(Value strategy);
/// The same for the strategy of each of a scenario's applications.
Value with_handlers_read(Value applications);

/// Compiles a strategy that is given as an object with the key "lua".
Strategy read_lua_strategy(const Value& strategy);

/// The same Lua handler with another source.
Strategy with_source(Strategy handler, std::string_view source);

/// Its message names the handler's file and the line of the bug.
struct HandlerRefused : InputError {
  explicit HandlerRefused(const strategies::lua::HandlerBug& bug);

  std::optional<strategies::lua::HandlerBug::Output> output;
};
[[noreturn]] void refuse(const strategies::lua::HandlerBug& bug);

}  // namespace idemsim::harness
