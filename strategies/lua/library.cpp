// Removes or wraps the functions of Lua's standard library that could run without limit, reach
// outside the simulation, or give different results from run to run.
#include "strategies/lua/library.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "strategies/lua/interpreter.hpp"
#include "strategies/lua/ordering.hpp"
#include "strategies/lua/values.hpp"

namespace idemsim::strategies::lua {
namespace {

using namespace std::string_view_literals;

int finish_pcall(lua_State* thread, int status, lua_KContext /*context*/) {
  if (status == LUA_OK || status == LUA_YIELD) return lua_gettop(thread) - 1;
  if (!is_catchable(thread)) return lua_error(thread);
  delivery_of(thread).thrown = false;
  lua_pushboolean(thread, 0);
  lua_insert(thread, -2);
  return 2;
}

// pcall's message handler. A bug is raised again after pcall has unwound the stack, so its line
// must be saved now.
int note_line(lua_State* thread) {
  int& line = delivery_of(thread).bug_line;
  if (line == 0 && !is_catchable(thread)) line = current_line(thread);
  return 1;
}

// A pcall that catches the errors of services and of `error`, but never a bug in the handler.
int selective_pcall(lua_State* thread) {
  luaL_checktype(thread, 1, LUA_TFUNCTION);
  lua_pushcfunction(thread, note_line);
  lua_pushboolean(thread, 1);
  lua_rotate(thread, 1, 2);
  return finish_pcall(
      thread, lua_pcallk(thread, lua_gettop(thread) - 3, LUA_MULTRET, 1, 0, finish_pcall), 0);
}

int raise(lua_State* thread) {
  lua_settop(thread, 1);
  // This usually comes from error(err) after a pcall that succeeded, where err is nil.
  if (lua_isnil(thread, 1))
    return luaL_error(
        thread, "error() was called with nil; raise an error only when pcall has returned false");
  delivery_of(thread).thrown = true;
  return lua_error(thread);
}

int plain_tostring(lua_State* thread) {
  luaL_checkany(thread, 1);
  push_as_text(thread, 1);
  return 1;
}

// Each wrapper below counts the cost of a library function, which is its upvalue, and calls it.

int call_original(lua_State* thread) {
  // A function that asks for the kind of a value would otherwise give a replay another answer.
  if (is_a_probed_time(thread, 1)) return luaL_error(thread, "a replay cannot follow this call");
  return lua_tocfunction(thread, lua_upvalueindex(1))(thread);
}

// Estimates the most steps that a match can take. Lua backtracks over every way of dividing the
// string among the pattern's repeats.
double worst_case_match_cost(std::string_view pattern, std::size_t subject) {
  double ways = 1;
  double repeats = 0;
  const auto repeat = [&] {
    ++repeats;
    ways *= (static_cast<double>(subject) + repeats) / repeats;
  };
  if (!pattern.starts_with('^')) repeat();  // Where the match starts.
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (letter == '%' && ++at < pattern.size()) {
      if (pattern[at] == 'b' || (pattern[at] >= '0' && pattern[at] <= '9')) repeat();
      if (pattern[at] == 'b') at += 2;
    } else if (letter == '[') {
      // The first letter of a set does not end it.
      at += pattern.substr(at).starts_with("[^") ? 2 : 1;
      do {
        at += at < pattern.size() && pattern[at] == '%' ? 2 : 1;
      } while (at < pattern.size() && pattern[at] != ']');
    } else if (letter == '?') {
      ways *= 2;
    } else if (letter == '*' || letter == '+' || letter == '-') {
      repeat();
    }
  }
  return ways * static_cast<double>(pattern.size() + 1);
}

int bounded_match(lua_State* thread) {
  const double cost = worst_case_match_cost(text_at(thread, 2), text_at(thread, 1).size()) / 32;
  if (cost > static_cast<double>(limits::instructions))
    return luaL_error(thread,
                      "this pattern could take too long on a string of this length, because it has "
                      "too many repeats (*, +, - or ?); simplify the pattern");
  count_instructions(thread, cost);
  return call_original(thread);
}

int bounded_find(lua_State* thread) {
  if (lua_toboolean(thread, 4) == 0) return bounded_match(thread);
  count_instructions(
      thread, static_cast<double>(text_at(thread, 1).size() * text_at(thread, 2).size()) / 64);
  return call_original(thread);
}

int bounded_rep(lua_State* thread) {
  count_instructions(thread,
                     static_cast<double>(std::max<lua_Integer>(luaL_checkinteger(thread, 2), 0)));
  return call_original(thread);
}

int bounded_by_length(lua_State* thread) {
  if (lua_type(thread, 1) == LUA_TTABLE || lua_type(thread, 1) == LUA_TSTRING)
    count_instructions(thread, static_cast<double>(lua_rawlen(thread, 1)) / 4);
  return call_original(thread);
}

// Inserting or removing at the end of a list shifts no elements, so it costs nothing extra.
template <int Arguments>
int bounded_shift(lua_State* thread) {
  return lua_gettop(thread) < Arguments ? call_original(thread) : bounded_by_length(thread);
}

int bounded_results(lua_State* thread) {
  const int results = call_original(thread);
  if (results <= limits::arguments) return results;
  return luaL_error(thread, "this call returns more than the limit of %d values",
                    limits::arguments);
}

int plain_format(lua_State* thread) {
  const std::string_view format = text_at(thread, 1);
  count_instructions(thread, static_cast<double>(format.size()));
  for (std::size_t at = format.find('%'); at != std::string_view::npos;
       at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #0123456789.", at + 1);
    if (at == std::string_view::npos) break;
    if (format[at] == 'p')
      return luaL_error(thread,
                        "%%p is not available, because a memory address differs from run to run");
  }
  for (int index = 2; index <= lua_gettop(thread); ++index) {
    if (lua_type(thread, index) < LUA_TTABLE) continue;
    push_as_text(thread, index);
    lua_replace(thread, index);
  }
  return call_original(thread);
}

// Pushes the message for a name that the table at index 1 lacks.
void push_unknown_name_message(lua_State* thread, const char* what, std::string_view name) {
  push_sorted_keys(thread, 1);
  std::vector<std::string_view> known;
  for (lua_Integer place = 1; lua_rawgeti(thread, -1, place) != LUA_TNIL; ++place) {
    if (lua_type(thread, -1) == LUA_TSTRING) known.push_back(text_at(thread, -1));
    lua_pop(thread, 1);
  }
  push_text(thread, Interpreter::of(thread).syntax.unknown(what, name, known));
}

int missing_field(lua_State* thread) {
  // A handler may read err.kind or err.service when err is a string from error("text").
  if (text_at(thread, 2) == "kind" || text_at(thread, 2) == "service") return 0;
  push_unknown_name_message(thread, lua_tostring(thread, lua_upvalueindex(1)), text_at(thread, 2));
  return lua_error(thread);
}

// The next two functions share an upvalue: the set of globals that were ever assigned, even nil.

int missing_global(lua_State* thread) {
  constexpr std::array unavailable{"io"sv,     "os"sv,        "require"sv,      "package"sv,
                                   "load"sv,   "loadfile"sv,  "dofile"sv,       "debug"sv,
                                   "utf8"sv,   "coroutine"sv, "setmetatable"sv, "getmetatable"sv,
                                   "rawget"sv, "rawset"sv,    "xpcall"sv,       "collectgarbage"sv,
                                   "_G"sv};
  const std::string_view name = text_at(thread, 2);
  lua_pushvalue(thread, 2);
  if (lua_rawget(thread, lua_upvalueindex(1)) != LUA_TNIL) return 0;
  if (std::ranges::count(unavailable, name) > 0)
    return luaL_error(thread, "%s is not available to a handler", lua_tostring(thread, 2));
  push_unknown_name_message(thread, "name", name);
  return lua_error(thread);
}

int new_global(lua_State* thread) {
  lua_pushvalue(thread, 2);
  lua_pushboolean(thread, 1);
  lua_rawset(thread, lua_upvalueindex(1));
  lua_rawset(thread, 1);
  return 0;
}

// These three work on the table on top of the stack.

void remove(lua_State* state, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    lua_pushnil(state);
    lua_setfield(state, -2, name);
  }
}

void wrap(lua_State* state, std::initializer_list<luaL_Reg> wrappers) {
  for (const auto& [name, wrapper] : wrappers) {
    lua_getfield(state, -1, name);
    lua_pushcclosure(state, wrapper, 1);
    lua_setfield(state, -2, name);
  }
}

void publish(lua_State* state, const char* name) {
  make_strict(state, "function");
  lua_setglobal(state, name);
}

}  // namespace

void make_strict(lua_State* state, const char* what) {
  lua_createtable(state, 0, 1);
  lua_pushstring(state, what);
  lua_pushcclosure(state, missing_field, 1);
  lua_setfield(state, -2, "__index");
  lua_setmetatable(state, -2);
}

void open_library(lua_State* state, const SourceFeatures& features) {
  // Without metatables a handler has no finalizers, weak tables or to-be-closed variables. Those
  // would run outside the hook, or depend on when garbage is collected.
  luaopen_base(state);
  remove(state, {"_G", "collectgarbage", "dofile", "getmetatable", "load", "loadfile", "rawequal",
                 "rawget", "rawlen", "rawset", "setmetatable", "warn", "xpcall"});
  wrap(state, {{"pcall", selective_pcall},
               {"error", raise},
               {"tostring", plain_tostring},
               {"tonumber", bounded_by_length},
               {"type", call_original},
               {"pairs", ordered_pairs},
               {"next", ordered_next}});

  luaopen_string(state);
  remove(state, {"dump", "pack", "packsize", "unpack"});
  wrap(state, {{"find", bounded_find},
               {"match", bounded_match},
               {"gmatch", bounded_match},
               {"gsub", bounded_match},
               {"rep", bounded_rep},
               {"byte", bounded_results},
               {"format", plain_format}});
  publish(state, "string");

  if (features.table) {
    luaopen_table(state);
    remove(state, {"move"});
    wrap(state, {{"sort", stable_sort_table},
                 {"concat", bounded_by_length},
                 {"insert", bounded_shift<3>},
                 {"remove", bounded_shift<2>},
                 {"unpack", bounded_results}});
    publish(state, "table");
  }

  // The C library's transcendental functions round differently from one system to the next.
  if (features.math) {
    luaopen_math(state);
    remove(state, {"acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "log", "log10", "pow",
                   "random", "randomseed", "sin", "sinh", "tan", "tanh"});
    wrap(state, {{"type", call_original}, {"tointeger", call_original}});
    publish(state, "math");
  }
  lua_settop(state, 0);
}

void make_globals_strict(lua_State* state) {
  lua_pushglobaltable(state);
  lua_createtable(state, 0, 2);
  lua_newtable(state);
  // A handler may use these names for variables of its own, and so set them to nil.
  for (const char* name : {"effect", "every", "fail_at", "gateway", "invariant", "listen", "no_ack",
                           "order", "payload", "produce", "refund", "seed", "settings"}) {
    lua_pushboolean(state, 1);
    lua_setfield(state, -2, name);
  }
  constexpr std::array<luaL_Reg, 3> metamethods{
      {{"__index", missing_global}, {"__newindex", new_global}, {}}};
  luaL_setfuncs(state, metamethods.data(), 1);
  lua_setmetatable(state, -2);
  lua_settop(state, 0);
}

}  // namespace idemsim::strategies::lua
