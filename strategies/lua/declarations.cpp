#include "strategies/lua/declarations.hpp"

#include <array>

#include "strategies/catalogue/program.hpp"
#include "strategies/lua/arguments.hpp"

namespace idemsim::strategies::lua {
namespace {

// The registry holds a list under this name. Each item is a list with these positions.
constexpr const char* declarations_key = "declarations";
constexpr int period_or_name = 1;
constexpr int declared_function = 2;
constexpr int declared_line = 3;

// The stack holds the period in microseconds or the name, and then the function.
int declare(lua_State* thread, const char* usage) {
  require_the_top_level(thread, usage);
  if (lua_type(thread, 2) != LUA_TFUNCTION)
    return luaL_error(thread, "a function must come second; write %s", usage);
  push_declarations(thread);
  const auto position = static_cast<lua_Integer>(lua_rawlen(thread, -1)) + 1;
  if (position > limits::declarations)
    return luaL_error(thread, "there are more than the limit of %d jobs and invariants",
                      limits::declarations);
  lua_createtable(thread, 3, 0);
  for (const int argument : {period_or_name, declared_function}) {
    lua_pushvalue(thread, argument);
    lua_rawseti(thread, -2, argument);
  }
  lua_pushinteger(thread, current_line(thread));
  lua_rawseti(thread, -2, declared_line);
  lua_rawseti(thread, -2, position);
  return 0;
}

int every(lua_State* thread) {
  constexpr const char* usage = R"(every("1m", function() ... end))";
  check_argument_count(thread, 2, usage);
  const Duration period = duration_at(thread, 1);
  if (period < shortest_period) return luaL_error(thread, "a job's period must be at least 100ms");
  lua_pushinteger(thread, period.count());
  lua_replace(thread, 1);
  return declare(thread, usage);
}

int invariant(lua_State* thread) {
  constexpr const char* usage = R"(invariant("name", function(orders) ... end))";
  check_argument_count(thread, 2, usage);
  if (text_argument(thread, 1, "name").empty())
    return luaL_error(thread, "an invariant needs a name");
  return declare(thread, usage);
}

}  // namespace

void open_declarations(lua_State* state) {
  lua_newtable(state);
  lua_setfield(state, LUA_REGISTRYINDEX, declarations_key);
  lua_pushglobaltable(state);
  put(state, std::to_array<luaL_Reg>({{"every", every}, {"invariant", invariant}}));
  lua_pop(state, 1);
}

void push_declarations(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, declarations_key);
}

std::vector<Declaration> declarations_in(lua_State* state) {
  std::vector<Declaration> all;
  push_declarations(state);
  while (lua_rawgeti(state, -1, std::ssize(all) + 1) == LUA_TTABLE) {
    Declaration& declaration = all.emplace_back();
    if (lua_rawgeti(state, -1, period_or_name) == LUA_TSTRING) {
      declaration.name = text_at(state, -1);
    } else {
      declaration.period = Duration(lua_tointeger(state, -1));
    }
    lua_rawgeti(state, -2, declared_line);
    declaration.line = static_cast<int>(lua_tointeger(state, -1));
    lua_pop(state, 3);
  }
  lua_pop(state, 2);
  return all;
}

void push_declared_function(lua_State* thread, std::size_t position) {
  push_declarations(thread);
  lua_rawgeti(thread, -1, static_cast<lua_Integer>(position) + 1);
  lua_rawgeti(thread, -1, declared_function);
  lua_replace(thread, -3);
  lua_pop(thread, 1);
}

}  // namespace idemsim::strategies::lua
