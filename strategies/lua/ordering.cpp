// Implements pairs, next and table.sort so that their order is the same on every run.
#include "strategies/lua/ordering.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {
namespace {

struct Key {
  int type = LUA_TNIL;
  lua_Number number = 0;
  /// Distinguishes integers that round to the same `number`. It also holds a boolean's value.
  lua_Integer whole = 0;
  bool is_integer = false;
  /// This view is valid for as long as the table holds the key.
  std::string_view text;

  auto rank() const { return std::tie(type, number, whole, is_integer, text); }
};

Key key_at(lua_State* thread, int index) {
  Key key{lua_type(thread, index)};
  if (key.type == LUA_TSTRING) {
    key.text = text_at(thread, index);
  } else if (key.type == LUA_TNUMBER) {
    key.number = lua_tonumber(thread, index);
    key.is_integer = lua_isinteger(thread, index) != 0;
    key.whole = lua_tointeger(thread, index);
  } else if (key.type == LUA_TBOOLEAN) {
    key.whole = lua_toboolean(thread, index);
  } else if (key.type != LUA_TNIL) {
    luaL_error(thread,
               "only a table whose keys are strings, numbers or booleans can be iterated, because "
               "other keys have no repeatable order");
  }
  return key;
}

void push_key(lua_State* thread, const Key& key) {
  if (key.type == LUA_TSTRING) return push_text(thread, key.text);
  if (key.type == LUA_TBOOLEAN) return lua_pushboolean(thread, static_cast<int>(key.whole));
  key.is_integer ? lua_pushinteger(thread, key.whole) : lua_pushnumber(thread, key.number);
}

template <class Visit>
void for_each_key(lua_State* thread, int table, Visit visit) {
  for (lua_pushnil(thread); lua_next(thread, table) != 0;) {
    lua_pop(thread, 1);
    const Key key = key_at(thread, -1);
    count_instructions(thread, 1 + static_cast<double>(key.text.size()) / 64);
    visit(key);
  }
}

// The upvalues are the table, its keys, and how many of those are done.
int step(lua_State* thread) {
  lua_Integer done = lua_tointeger(thread, lua_upvalueindex(3));
  while (lua_rawgeti(thread, lua_upvalueindex(2), ++done) != LUA_TNIL) {
    lua_pushinteger(thread, done);
    lua_replace(thread, lua_upvalueindex(3));
    lua_pushvalue(thread, -1);
    if (lua_rawget(thread, lua_upvalueindex(1)) != LUA_TNIL) return 2;
    lua_pop(thread, 2);
  }
  return 1;
}

}  // namespace

void push_sorted_keys(lua_State* thread, int table) {
  std::size_t count = 0;
  for_each_key(thread, table, [&count](const Key& /*key*/) { ++count; });
  count_instructions(thread,
                     static_cast<double>(count) * static_cast<double>(std::bit_width(count)));
  const std::span keys(static_cast<Key*>(lua_newuserdatauv(thread, count * sizeof(Key), 0)), count);
  for_each_key(thread, table, [next = keys.begin()](const Key& key) mutable { *next++ = key; });
  std::ranges::sort(keys, {}, &Key::rank);

  lua_createtable(thread, static_cast<int>(count), 0);
  lua_Integer place = 0;
  for (const Key& key : keys) {
    push_key(thread, key);
    lua_rawseti(thread, -2, ++place);
  }
  lua_remove(thread, -2);
}

int ordered_pairs(lua_State* thread) {
  luaL_checktype(thread, 1, LUA_TTABLE);
  lua_settop(thread, 1);
  push_sorted_keys(thread, 1);
  lua_pushinteger(thread, 0);
  lua_pushcclosure(thread, step, 3);
  return 1;
}

int ordered_next(lua_State* thread) {
  luaL_checktype(thread, 1, LUA_TTABLE);
  lua_settop(thread, 2);
  const Key after = key_at(thread, 2);
  std::optional<Key> least;
  for_each_key(thread, 1, [&](const Key& key) {
    if (key.rank() > after.rank() && (!least || key.rank() < least->rank())) least = key;
  });
  if (!least) {
    lua_pushnil(thread);
    return 1;
  }
  push_key(thread, *least);
  lua_pushvalue(thread, -1);
  lua_rawget(thread, 1);
  return 2;
}

// An insertion sort, which is stable and is safe with any comparison.
int stable_sort_table(lua_State* thread) {
  luaL_checktype(thread, 1, LUA_TTABLE);
  lua_settop(thread, 2);
  const auto goes_before = [thread] {
    count_instructions(thread, 1);
    if (lua_isnil(thread, 2)) return lua_compare(thread, 3, 4, LUA_OPLT) != 0;
    for (const int index : {2, 3, 4}) lua_pushvalue(thread, index);
    lua_call(thread, 2, 1);
    const bool before = lua_toboolean(thread, -1) != 0;
    lua_pop(thread, 1);
    return before;
  };
  const lua_Integer size = luaL_len(thread, 1);
  for (lua_Integer next = 2; next <= size; ++next) {
    lua_rawgeti(thread, 1, next);
    lua_Integer hole = next;
    for (; hole > 1; --hole) {
      lua_rawgeti(thread, 1, hole - 1);
      if (!goes_before()) break;
      lua_rawseti(thread, 1, hole);
    }
    lua_settop(thread, 3);
    lua_rawseti(thread, 1, hole);
  }
  return 0;
}

}  // namespace idemsim::strategies::lua
