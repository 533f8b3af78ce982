#include "strategies/lua/arguments.hpp"

#include "idemsim/handler.hpp"

namespace idemsim::strategies::lua {
namespace {

constexpr double instructions_per_call = 20;

int finish(lua_State* thread, int /*status*/, lua_KContext /*context*/) {
  const int results = lua_gettop(thread);
  return results > 0 && error_at(thread, -1) != nullptr ? lua_error(thread) : results;
}

}  // namespace

Services& services_of(lua_State* thread) {
  const Delivery& delivery = delivery_of(thread);
  if (delivery.final_state != nullptr)
    luaL_error(thread,
               "an invariant can only read, with db.select, db.scan, redis.get and gateway.find");
  if (delivery.number == 0)
    luaL_error(thread,
               "this can be called only while handle is running; move the call into handle");
  count_instructions(thread, instructions_per_call);
  delivery.io->at_line(current_line(thread));
  return *delivery.io;
}

void require_the_top_level(lua_State* thread, const char* usage) {
  const Delivery& delivery = delivery_of(thread);
  if (delivery.number != 0 || delivery.final_state != nullptr)
    luaL_error(thread, "write %s at the top level of the file, outside any function", usage);
}

// Lua ignores extra arguments, but the author probably expected them to do something.
void check_argument_count(lua_State* thread, int count, const char* usage) {
  if (lua_gettop(thread) > count) luaL_error(thread, "too many arguments; write %s", usage);
}

Request& new_request(lua_State* thread, Request::Kind kind) {
  using enum Request::Kind;
  const bool only_reads = kind == get || kind == select || kind == scan || kind == find_charges;
  if (delivery_of(thread).final_state != nullptr && only_reads) {
    count_instructions(thread, instructions_per_call);
  } else {
    services_of(thread);
  }
  return delivery_of(thread).request = {.kind = kind};
}

int yield_for_request(lua_State* thread) {
  if (lua_isyieldable(thread) == 0)
    return luaL_error(thread, "a callback of table.sort or string.gsub cannot wait for a service");
  lua_settop(thread, 0);
  return lua_yieldk(thread, 0, 0, finish);
}

std::string_view text_argument(lua_State* thread, int index, const char* what) {
  if (lua_isstring(thread, index) == 0) {
    luaL_error(thread, "the %s must be a string or a number, but is %s", what,
               lua_isnone(thread, index) ? "missing" : luaL_typename(thread, index));
  }
  const std::string_view text = text_at(thread, index);
  if (text.size() > limits::sent_bytes) {
    luaL_error(thread, "the %s is longer than the limit of %d bytes", what,
               static_cast<int>(limits::sent_bytes));
  }
  return text;
}

Duration timeout_at(lua_State* thread, int index) {
  const Duration timeout = duration_at(thread, index);
  if (timeout < std::chrono::milliseconds(1)) luaL_error(thread, "a timeout must be at least 1ms");
  return timeout;
}

void put(lua_State* state, std::span<const luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(state, function);
    lua_setfield(state, -2, name);
  }
}

}  // namespace idemsim::strategies::lua
