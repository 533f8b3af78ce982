#include "strategies/lua/declared_data.hpp"

#include <array>

#include "strategies/lua/arguments.hpp"

namespace idemsim::strategies::lua {
namespace {

constexpr const char* payload_usage =
    R"(payload{account = {"a", "b"}, quantity = {min = 1, max = 5}})";

// These two read the table on top of the stack.

void read_range(lua_State* thread, HandlerSet::PayloadField& field) {
  static constexpr std::array<std::string_view, 2> names{"min", "max"};
  int ends = 0;
  read_options(thread, lua_gettop(thread), names, [&](std::string_view name) {
    int is_whole = 0;
    (name == "min" ? field.min : field.max) = lua_tointegerx(thread, -1, &is_whole);
    ends += is_whole;
  });
  if (ends < 2 || field.min > field.max)
    luaL_error(thread,
               "the field %s needs a list of values, or two whole numbers in order; write %s",
               field.name.c_str(), payload_usage);
}

void read_values(lua_State* thread, HandlerSet::PayloadField& field) {
  const auto count = static_cast<lua_Integer>(lua_rawlen(thread, -1));
  if (count > limits::payload_values)
    luaL_error(thread, "the field %s has more than the limit of %d values", field.name.c_str(),
               limits::payload_values);
  Row& scratch = delivery_of(thread).request.row;
  for (lua_Integer place = 1; place <= count; ++place) {
    lua_createtable(thread, 0, 1);
    if (lua_rawgeti(thread, -2, place) == LUA_TNIL)
      luaL_error(thread, "a list of values has no nil");
    lua_setfield(thread, -2, field.name.c_str());
    scratch = Row();
    read_payload(thread, lua_gettop(thread), scratch);
    field.values.push_back(scratch.fields().front().second);
    lua_pop(thread, 1);
  }
}

int declare_payload(lua_State* thread) {
  require_the_top_level(thread, payload_usage);
  HandlerSet* declared = delivery_of(thread).declared;
  if (declared == nullptr) return 0;
  check_argument_count(thread, 1, payload_usage);
  if (!lua_istable(thread, 1)) return luaL_error(thread, "write %s", payload_usage);
  push_sorted_keys(thread, 1);
  for (lua_Integer place = 1; lua_rawgeti(thread, 2, place) != LUA_TNIL; ++place) {
    if (std::ssize(declared->payload) == limits::declarations)
      return luaL_error(thread, "a payload has more than the limit of %d fields",
                        limits::declarations);
    if (lua_type(thread, -1) != LUA_TSTRING)
      return luaL_error(thread, "each field needs a name; write %s", payload_usage);
    HandlerSet::PayloadField& field = declared->payload.emplace_back();
    field.name = text_argument(thread, -1, "name");
    if (lua_rawget(thread, 1) != LUA_TTABLE)
      return luaL_error(thread, "the field %s needs a list of values; write %s", field.name.c_str(),
                        payload_usage);
    lua_rawlen(thread, -1) > 0 ? read_values(thread, field) : read_range(thread, field);
    lua_pop(thread, 1);
  }
  return 0;
}

int declare_seed_row(lua_State* thread) {
  constexpr const char* usage = "seed(table, key, fields)";
  require_the_top_level(thread, usage);
  HandlerSet* declared = delivery_of(thread).declared;
  if (declared == nullptr) return 0;
  check_argument_count(thread, 3, usage);
  if (std::ssize(declared->seed_rows) == limits::seed_rows)
    return luaL_error(thread, "there are more than the limit of %d seed rows", limits::seed_rows);
  HandlerSet::SeedRow& row = declared->seed_rows.emplace_back();
  row.table = text_argument(thread, 1, "table");
  row.key = text_argument(thread, 2, "key");
  if (!lua_isnoneornil(thread, 3)) read_row(thread, 3, row.fields);
  return 0;
}

}  // namespace

void open_declared_data(lua_State* state) {
  lua_pushglobaltable(state);
  put(state, std::to_array<luaL_Reg>({{"payload", declare_payload}, {"seed", declare_seed_row}}));
  lua_pop(state, 1);
}

}  // namespace idemsim::strategies::lua
