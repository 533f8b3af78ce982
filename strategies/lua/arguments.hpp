// What the functions that a handler calls have in common: reading their arguments, and suspending
// the handler for a request.
#pragma once

#include <algorithm>
#include <span>

#include "strategies/lua/ordering.hpp"
#include "strategies/lua/values.hpp"

namespace idemsim::strategies::lua {

/// Raises an error unless a listener or a job is running.
Services& services_of(lua_State* thread);
Request& new_request(lua_State* thread, Request::Kind kind);
int yield_for_request(lua_State* thread);

/// Raises an error unless the top level of the file is running.
void require_the_top_level(lua_State* thread, const char* usage);
void check_argument_count(lua_State* thread, int count, const char* usage);
/// `what` names the argument in an error.
std::string_view text_argument(lua_State* thread, int index, const char* what);
Duration timeout_at(lua_State* thread, int index);

/// Adds the functions to the table on top of the stack.
void put(lua_State* state, std::span<const luaL_Reg> functions);

/// Calls `read(name)` for each option in the table at `index`, with its value on top of the stack.
template <class Read>
void read_options(lua_State* thread, int index, ScenarioSyntax::Words names, Read read) {
  luaL_checktype(thread, index, LUA_TTABLE);
  push_sorted_keys(thread, index);
  for (lua_Integer place = 1; lua_rawgeti(thread, -1, place) != LUA_TNIL; ++place) {
    push_as_text(thread, -1);
    const std::string_view name = text_at(thread, -1);
    if (std::ranges::count(names, name) == 0) raise_unknown_name(thread, "option", name, names);
    lua_rawget(thread, index);
    read(name);
    lua_pop(thread, 2);
  }
  lua_pop(thread, 2);
}

}  // namespace idemsim::strategies::lua
