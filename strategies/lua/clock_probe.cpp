#include "strategies/lua/clock_probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "strategies/lua/arguments.hpp"
#include "strategies/lua/interpreter.hpp"

namespace idemsim::strategies::lua {
namespace {

constexpr const char* probed_time = "probed time";

// How a number depends on the clock. Lua holds the number itself as the object's user value.
struct Dependence {
  /// How much greater it is for each millisecond by which the delivery comes later.
  double slope = 0;
  /// What now() returned for it.
  lua_Integer read_at = 0;
};

struct Quantity : Dependence {
  double value = 0;
};

// Pushes the plain number too.
Quantity push_quantity(lua_State* thread, int index) {
  const auto* probed = static_cast<const Dependence*>(luaL_testudata(thread, index, probed_time));
  if (probed != nullptr) {
    lua_getiuservalue(thread, index, 1);
  } else {
    luaL_checktype(thread, index, LUA_TNUMBER);
    lua_pushvalue(thread, index);
  }
  return {probed != nullptr ? *probed : Dependence(), lua_tonumber(thread, -1)};
}

// Notes when a number that lacks `distance` will have made that up.
void note_deadline(lua_State* thread, Dependence dependence, double distance) {
  // Some 300 years.
  constexpr double furthest = 1e13;
  if (dependence.slope == 0) return;
  const double wait = std::round(distance / dependence.slope);
  if (std::isnan(wait) || wait < 0 || wait >= furthest) return;
  const std::chrono::milliseconds due(dependence.read_at + static_cast<lua_Integer>(wait) - 1);
  delivery_of(thread).probe->deadlines.emplace_back(due);
}

void make_probed(lua_State* thread, Dependence dependence);

template <int Operator>
int calculate(lua_State* thread) {
  const Quantity left = push_quantity(thread, 1);
  const Quantity right = Operator == LUA_OPUNM ? Quantity() : push_quantity(thread, 2);
  Dependence result{.read_at = std::max(left.read_at, right.read_at)};
  if (Operator == LUA_OPADD || Operator == LUA_OPSUB) {
    result.slope = Operator == LUA_OPADD ? left.slope + right.slope : left.slope - right.slope;
  } else if (Operator == LUA_OPUNM) {
    result.slope = -left.slope;
  } else if (Operator == LUA_OPMUL && (left.slope == 0 || right.slope == 0)) {
    result.slope = left.slope * right.value + right.slope * left.value;
  } else if (right.slope != 0 || right.value <= 0 || left.slope < 0) {
    return luaL_error(thread, "the result does not grow evenly with the time");
  } else if (Operator == LUA_OPDIV) {
    result.slope = left.slope / right.value;
  } else {
    const double next_multiple = (std::floor(left.value / right.value) + 1) * right.value;
    note_deadline(thread, {left.slope, left.read_at}, next_multiple - left.value);
    result.slope = Operator == LUA_OPMOD ? left.slope : 0;
  }
  lua_arith(thread, Operator);
  if (result.slope != 0) make_probed(thread, result);
  return 1;
}

template <int Operator>
int compare(lua_State* thread) {
  const Quantity left = push_quantity(thread, 1);
  const Quantity right = push_quantity(thread, 2);
  note_deadline(thread, {left.slope - right.slope, std::max(left.read_at, right.read_at)},
                right.value - left.value);
  lua_pushboolean(thread, lua_compare(thread, -2, -1, Operator));
  return 1;
}

// Replaces the number on top of the stack.
void make_probed(lua_State* thread, Dependence dependence) {
  *static_cast<Dependence*>(lua_newuserdatauv(thread, sizeof dependence, 1)) = dependence;
  lua_insert(thread, -2);
  lua_setiuservalue(thread, -2, 1);
  if (luaL_newmetatable(thread, probed_time) != 0) {
    put(thread, std::to_array<luaL_Reg>({{"__add", calculate<LUA_OPADD>},
                                         {"__sub", calculate<LUA_OPSUB>},
                                         {"__unm", calculate<LUA_OPUNM>},
                                         {"__mul", calculate<LUA_OPMUL>},
                                         {"__div", calculate<LUA_OPDIV>},
                                         {"__idiv", calculate<LUA_OPIDIV>},
                                         {"__mod", calculate<LUA_OPMOD>},
                                         {"__eq", compare<LUA_OPEQ>},
                                         {"__lt", compare<LUA_OPLT>},
                                         {"__le", compare<LUA_OPLE>}}));
  }
  lua_setmetatable(thread, -2);
}

int kind_of_request(lua_State* thread) {
  return static_cast<int>(delivery_of(thread).request.kind);
}

}  // namespace

void ClockProbe::record(lua_State* thread, Push push) {
  calls.push_back({current_line(thread), kind_of_request(thread), std::move(push)});
}

void ClockProbe::record_the_time(lua_State* thread, lua_Integer milliseconds) {
  has_read_the_clock = true;
  record(thread, [milliseconds](lua_State* replaying) {
    lua_pushinteger(replaying, milliseconds);
    make_probed(replaying, {1, milliseconds});
  });
}

bool ClockProbe::replay(lua_State* thread) {
  if (calls_replayed == calls.size()) return false;
  const Call& call = calls[calls_replayed++];
  if (call.line != current_line(thread) || call.kind != kind_of_request(thread)) return false;
  if (call.push) call.push(thread);
  return true;
}

bool is_a_replay(lua_State* thread) {
  const ClockProbe* probe = delivery_of(thread).probe;
  return probe != nullptr && probe->is_replaying;
}

int replay_call(lua_State* thread) {
  lua_settop(thread, 0);
  if (!delivery_of(thread).probe->replay(thread))
    return luaL_error(thread, "the replay has taken another path");
  return lua_gettop(thread);
}

bool is_a_probed_time(lua_State* thread, int index) {
  return lua_type(thread, index) == LUA_TUSERDATA &&
         luaL_testudata(thread, index, probed_time) != nullptr;
}

void turn_into_a_number(lua_State* thread) {
  if (!is_a_probed_time(thread, -1)) return;
  lua_getiuservalue(thread, -1, 1);
  lua_remove(thread, -2);
}

}  // namespace idemsim::strategies::lua
