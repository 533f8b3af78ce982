// Implements redis.*, db.*, charge and the other functions that a Lua handler can call.
#include "strategies/lua/calls.hpp"

#include <array>
#include <charconv>

#include "idemsim/handler.hpp"
#include "strategies/lua/library.hpp"
#include "strategies/lua/ordering.hpp"
#include "strategies/lua/values.hpp"

namespace idemsim::strategies::lua {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using Kind = Request::Kind;

constexpr double instructions_per_call = 20;

Services& services_of(lua_State* thread) {
  const Delivery& delivery = delivery_of(thread);
  if (delivery.number == 0)
    luaL_error(thread,
               "this can be called only while handle is running; move the call into handle");
  count_instructions(thread, instructions_per_call);
  delivery.io->at_line(current_line(thread));
  return *delivery.io;
}

// Lua ignores extra arguments, but the author probably expected them to do something.
void check_argument_count(lua_State* thread, int count, const char* usage) {
  if (lua_gettop(thread) > count) luaL_error(thread, "too many arguments; write %s", usage);
}

Request& new_request(lua_State* thread, Kind kind) {
  services_of(thread);
  return delivery_of(thread).request = {.kind = kind};
}

int finish(lua_State* thread, int /*status*/, lua_KContext /*context*/) {
  const int results = lua_gettop(thread);
  return results > 0 && error_at(thread, -1) != nullptr ? lua_error(thread) : results;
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
  if (timeout < 1ms) luaL_error(thread, "a timeout must be at least 1ms");
  return timeout;
}

// Calls `read(name)` for each option in the table at `index`, with its value on top of the stack.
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

template <Kind Command>
int redis_command(lua_State* thread) {
  constexpr bool writes = Command == Kind::set || Command == Kind::set_nx;
  constexpr bool has_value = writes || Command == Kind::del_if;
  check_argument_count(thread, 1 + int{has_value} + int{writes},
                       writes ? "(key, value, ttl)" : (has_value ? "(key, value)" : "(key)"));
  Request& request = new_request(thread, Command);
  request.key = text_argument(thread, 1, "key");
  if (has_value) request.value = text_argument(thread, 2, "value");
  if (!lua_isnoneornil(thread, 3)) request.duration = duration_at(thread, 3);
  return yield_for_request(thread);
}

int redis_timeout(lua_State* thread) {
  services_of(thread).redis.set_timeout(timeout_at(thread, 1));
  return 0;
}

// Each method of a transaction holds the transaction as its upvalue, so tx.commit() and tx:commit()
// both work.
template <Kind Statement>
int statement(lua_State* thread) {
  Request& request = new_request(thread, Statement);
  request.transaction = transaction_at(thread, lua_upvalueindex(1));
  if (lua_rawequal(thread, 1, lua_upvalueindex(1)) != 0) lua_remove(thread, 1);
  if (Statement == Kind::commit || Statement == Kind::rollback) return yield_for_request(thread);

  Statement == Kind::select ? check_argument_count(thread, 2, "(table, key)")
                            : check_argument_count(thread, 3, "(table, key, fields)");
  request.table = text_argument(thread, 1, "table");
  request.key = text_argument(thread, 2, "key");
  if (Statement == Kind::update || !lua_isnoneornil(thread, 3)) read_row(thread, 3, request.row);
  return yield_for_request(thread);
}

int begin(lua_State* thread) {
  static constexpr std::array names{"lock_timeout"sv, "idle_timeout"sv};
  check_argument_count(thread, 1, R"(db.begin() or db.begin{lock_timeout = "5s"})");
  Request& request = new_request(thread, Kind::begin);
  if (lua_isnoneornil(thread, 1)) return yield_for_request(thread);
  read_options(thread, 1, names, [&](std::string_view name) {
    (name == names[0] ? request.lock_timeout : request.idle_timeout) = timeout_at(thread, -1);
  });
  return yield_for_request(thread);
}

int charge(lua_State* thread) {
  static constexpr std::array names{"key"sv, "tx"sv};
  constexpr const char* usage = "charge(record), charge(record, key, tx) or charge(record, tx)";
  check_argument_count(thread, 3, usage);
  Request& request = new_request(thread, Kind::charge);
  if (!record_at(thread, 1, request.record))
    return luaL_error(thread, "the record must come first; write %s", usage);
  const auto read_key_or_transaction = [&](int index) {
    if (Transaction* transaction = transaction_at(thread, index)) {
      request.transaction = transaction;
    } else if (!request.key.empty()) {
      luaL_error(thread, "expected a transaction from db.begin() after the key; write %s", usage);
    } else {
      request.key = text_argument(thread, index, "key");
    }
  };
  for (int index = 2; index <= lua_gettop(thread); ++index) {
    if (lua_istable(thread, index)) {
      read_options(thread, index, names, [&](std::string_view) { read_key_or_transaction(-1); });
    } else if (!lua_isnil(thread, index)) {
      read_key_or_transaction(index);
    }
  }
  return yield_for_request(thread);
}

int sleep(lua_State* thread) {
  new_request(thread, Kind::sleep).duration = duration_at(thread, 1);
  return yield_for_request(thread);
}

int now(lua_State* thread) {
  lua_pushinteger(thread, services_of(thread).now().time_since_epoch() / 1ms);
  return 1;
}

int millis(lua_State* thread) {
  const Duration length = duration_at(thread, 1);
  if (Services* io = delivery_of(thread).io) io->note_time_limit(length);
  lua_pushinteger(thread, length / 1ms);
  return 1;
}

int new_id(lua_State* thread) {
  Services& io = services_of(thread);
  push_text(thread, io.new_id());
  return 1;
}

// The last group of a UUID is 48 random bits.
double random_share(Services& io) {
  const std::string id = io.new_id();
  std::uint64_t bits = 0;
  std::from_chars(id.data() + id.rfind('-') + 1, std::to_address(id.end()), bits, 16);
  return static_cast<double>(bits) / static_cast<double>(std::uint64_t{1} << 48U);
}

int random_number(lua_State* thread) {
  const double share = random_share(services_of(thread));
  ++Interpreter::of(thread).random_draws;
  if (lua_gettop(thread) == 0) {
    lua_pushnumber(thread, share);
    return 1;
  }
  const lua_Integer least = lua_gettop(thread) == 1 ? 1 : luaL_checkinteger(thread, 1);
  const lua_Integer most = luaL_checkinteger(thread, lua_gettop(thread));
  luaL_argcheck(thread, least <= most, 1, "interval is empty");
  const auto span = static_cast<lua_Unsigned>(most) - static_cast<lua_Unsigned>(least);
  const auto drawn = static_cast<lua_Unsigned>(share * (static_cast<double>(span) + 1));
  lua_pushinteger(thread, static_cast<lua_Integer>(static_cast<lua_Unsigned>(least) + drawn));
  return 1;
}

int print(lua_State* thread) {
  const int count = lua_gettop(thread);
  push_text(thread, "");
  for (int index = 1; index <= count; ++index) {
    push_text(thread, index > 1 ? " " : "");
    push_as_text(thread, index);
    lua_concat(thread, 3);
  }
  if (delivery_of(thread).number > 0)
    services_of(thread).log(text_at(thread, -1).substr(0, limits::sent_bytes));
  return 0;
}

template <HandlerResult::Kind Made>
int handler_result(lua_State* thread) {
  const bool has_delay = Made == HandlerResult::Kind::retry_later && !lua_isnoneornil(thread, 1);
  push_handler_result(thread, {Made, has_delay ? duration_at(thread, 1) : 1s});
  delivery_of(thread).outcome_line = current_line(thread);
  return 1;
}

// The methods of a transaction. `db` has the same ones, except for commit and rollback.
constexpr std::array<luaL_Reg, 6> statements{
    {{"select", statement<Kind::select>},
     {"insert", statement<Kind::insert>},
     {"insert_if_absent", statement<Kind::insert_if_absent>},
     {"update", statement<Kind::update>},
     {"commit", statement<Kind::commit>},
     {"rollback", statement<Kind::rollback>}}};

// Adds the functions to the table on top of the stack.
void put(lua_State* state, std::span<const luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(state, function);
    lua_setfield(state, -2, name);
  }
}

}  // namespace

int transaction_method(lua_State* thread) {
  std::array<std::string_view, statements.size()> names;
  std::ranges::transform(statements, names.begin(), &luaL_Reg::name);
  const std::string_view name = text_at(thread, 2);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return raise_unknown_name(thread, "call of a transaction", name, names);
  lua_pushvalue(thread, 1);
  lua_pushcclosure(thread, statements.at(found - names.begin()).func, 1);
  return 1;
}

void open_calls(lua_State* state) {
  lua_createtable(state, 0, 6);
  put(state, std::to_array<luaL_Reg>({{"get", redis_command<Kind::get>},
                                      {"set", redis_command<Kind::set>},
                                      {"set_nx", redis_command<Kind::set_nx>},
                                      {"del", redis_command<Kind::del>},
                                      {"del_if", redis_command<Kind::del_if>},
                                      {"set_timeout", redis_timeout}}));
  make_strict(state, "Redis call");
  lua_setglobal(state, "redis");

  lua_createtable(state, 0, 5);
  put(state, std::span(statements).first(4));
  put(state, std::to_array<luaL_Reg>({{"begin", begin}}));
  make_strict(state, "database call");
  lua_setglobal(state, "db");

  if (lua_getglobal(state, "math") == LUA_TTABLE)
    put(state, std::to_array<luaL_Reg>({{"random", random_number}}));
  lua_pushglobaltable(state);
  put(state,
      std::to_array<luaL_Reg>({{"charge", charge},
                               {"sleep", sleep},
                               {"now", now},
                               {"millis", millis},
                               {"new_id", new_id},
                               {"print", print},
                               {"ack", handler_result<HandlerResult::Kind::ack>},
                               {"retry_later", handler_result<HandlerResult::Kind::retry_later>},
                               {"park", handler_result<HandlerResult::Kind::park>}}));
  lua_settop(state, 0);
}

}  // namespace idemsim::strategies::lua
