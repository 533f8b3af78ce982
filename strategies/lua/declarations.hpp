// The jobs and the invariants that the top level of a handler's file declares.
#pragma once

#include <string>
#include <vector>

#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {

struct Declaration {
  /// A job has a period, and an invariant has a name.
  Duration period{};
  std::string name;
  int line = 0;
};

/// Sets the globals `every` and `invariant`.
void open_declarations(lua_State* state);
/// What has been declared, in order.
std::vector<Declaration> declarations_in(lua_State* state);
/// Pushes the function of the declaration at this position, counted from 0.
void push_declared_function(lua_State* thread, std::size_t position);
/// Pushes a table that holds all of those functions.
void push_declarations(lua_State* state);

}  // namespace idemsim::strategies::lua
