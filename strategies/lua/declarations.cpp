#include "strategies/lua/declarations.hpp"

#include <array>

#include "strategies/catalogue/program.hpp"
#include "strategies/lua/arguments.hpp"

namespace idemsim::strategies::lua {
namespace {

// The registry holds a table under this name, with the functions under `slot_of`.
constexpr const char* declarations_key = "declarations";

lua_Integer slot_of(Declared kind, std::size_t position) {
  return static_cast<lua_Integer>(kind) * limits::declarations + static_cast<lua_Integer>(position);
}

// Keeps the function that is the second argument. Returns `Delivery::declared`.
HandlerSet* declare(lua_State* thread, Declared kind, const char* usage) {
  require_the_top_level(thread, usage);
  if (lua_type(thread, 2) != LUA_TFUNCTION)
    luaL_error(thread, "a function must come second; write %s", usage);
  push_declarations(thread);
  std::size_t position = 0;
  for (; lua_rawgeti(thread, -1, slot_of(kind, position)) != LUA_TNIL; lua_pop(thread, 1)) {
    if (++position == limits::declarations)
      luaL_error(thread, "there are more than the limit of %d of these", limits::declarations);
  }
  lua_pushvalue(thread, 2);
  lua_rawseti(thread, -3, slot_of(kind, position));
  lua_pop(thread, 2);
  return delivery_of(thread).declared;
}

int every(lua_State* thread) {
  static constexpr std::array<std::string_view, 2> names{"one_at_a_time", "lock_at_most_for"};
  constexpr const char* usage = R"(every("1m", function() ... end))";
  check_argument_count(thread, 3, usage);
  const Duration period = duration_at(thread, 1);
  if (period < shortest_period) return luaL_error(thread, "a job's period must be at least 100ms");
  HandlerSet* declared = declare(thread, Declared::job, usage);
  if (declared == nullptr) return 0;
  HandlerSet::Job& job = declared->jobs.emplace_back();
  job.every = period;
  job.line = current_line(thread);
  if (lua_isnoneornil(thread, 3)) return 0;
  bool limits_the_lock = false;
  read_options(thread, 3, names, [&](std::string_view name) {
    if (name == "lock_at_most_for") {
      job.lock_at_most_for = timeout_at(thread, -1);
      limits_the_lock = true;
      return;
    }
    if (!lua_isboolean(thread, -1)) luaL_error(thread, "one_at_a_time must be true or false");
    job.one_at_a_time = lua_toboolean(thread, -1) != 0;
  });
  if (limits_the_lock && !job.one_at_a_time)
    return luaL_error(thread, "lock_at_most_for needs one_at_a_time = true");
  return 0;
}

int invariant(lua_State* thread) {
  constexpr const char* usage = R"(invariant("name", function(orders) ... end))";
  check_argument_count(thread, 2, usage);
  const std::string_view name = text_argument(thread, 1, "name");
  if (name.empty()) return luaL_error(thread, "an invariant needs a name");
  if (HandlerSet* declared = declare(thread, Declared::invariant, usage))
    declared->invariants.push_back({.name = std::string(name), .line = current_line(thread)});
  return 0;
}

int listen_to(lua_State* thread) {
  static constexpr std::array<std::string_view, 1> names{"type"};
  constexpr const char* usage = R"(listen("topic", function(record) ... end))";
  check_argument_count(thread, 3, usage);
  const std::string_view topic = text_argument(thread, 1, "topic");
  if (topic.empty()) return luaL_error(thread, "a listener needs a topic");
  HandlerSet* declared = declare(thread, Declared::listener, usage);
  if (declared == nullptr) return 0;
  HandlerSet::Listener& listener = declared->listeners.emplace_back();
  listener.topic = topic;
  if (lua_isnoneornil(thread, 3)) return 0;
  read_options(thread, 3, names, [&](std::string_view /*name*/) {
    listener.type = text_argument(thread, -1, "type");
  });
  return 0;
}

}  // namespace

void open_declarations(lua_State* state) {
  lua_newtable(state);
  lua_setfield(state, LUA_REGISTRYINDEX, declarations_key);
  lua_pushglobaltable(state);
  put(state,
      std::to_array<luaL_Reg>({{"every", every}, {"invariant", invariant}, {"listen", listen_to}}));
  lua_pop(state, 1);
}

void push_declarations(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, declarations_key);
}

void push_declared_function(lua_State* thread, Declared kind, std::size_t position) {
  push_declarations(thread);
  lua_rawgeti(thread, -1, slot_of(kind, position));
  lua_remove(thread, -2);
}

}  // namespace idemsim::strategies::lua
