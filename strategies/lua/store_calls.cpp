// Implements redis.*, db.* and the methods of a transaction.
#include <array>

#include "idemsim/handler.hpp"
#include "strategies/lua/arguments.hpp"
#include "strategies/lua/calls.hpp"
#include "strategies/lua/library.hpp"

namespace idemsim::strategies::lua {
namespace {

using namespace std::string_view_literals;
using Kind = Request::Kind;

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

int redis_expire(lua_State* thread) {
  check_argument_count(thread, 2, "(key, ttl)");
  Request& request = new_request(thread, Kind::expire);
  request.key = text_argument(thread, 1, "key");
  request.duration = duration_at(thread, 2);
  return yield_for_request(thread);
}

int redis_timeout(lua_State* thread) {
  services_of(thread).redis.set_timeout(timeout_at(thread, 1));
  return 0;
}

// Each method of a transaction holds the transaction as its upvalue, so tx.commit() and tx:commit()
// both work.
Request& new_statement(lua_State* thread, Kind kind, int arguments, const char* usage) {
  Request& request = new_request(thread, kind);
  request.transaction = transaction_at(thread, lua_upvalueindex(1));
  if (lua_rawequal(thread, 1, lua_upvalueindex(1)) != 0) lua_remove(thread, 1);
  if (arguments == 0) return request;
  check_argument_count(thread, arguments, usage);
  request.name = text_argument(thread, 1, "table");
  if (kind != Kind::scan && kind != Kind::scan_on_the_replica)
    request.key = text_argument(thread, 2, "key");
  return request;
}

void read_condition(lua_State* thread, int index, Row& where) {
  static constexpr std::array names{"where"sv};
  if (lua_isnoneornil(thread, index)) return;
  read_options(thread, index, names, [&](std::string_view /*name*/) {
    if (!lua_istable(thread, -1))
      luaL_error(thread, R"(write a condition as {where = {status = "PENDING"}})");
    read_row(thread, lua_gettop(thread), where);
  });
}

template <Kind Statement>
int end_transaction(lua_State* thread) {
  new_statement(thread, Statement, 0, "");
  return yield_for_request(thread);
}

template <Kind Statement>
int on_a_row(lua_State* thread) {
  new_statement(thread, Statement, 2, "(table, key)");
  return yield_for_request(thread);
}

template <Kind Statement>
int insert_row(lua_State* thread) {
  Request& request = new_statement(thread, Statement, 3, "(table, key, fields)");
  if (!lua_isnoneornil(thread, 3)) read_row(thread, 3, request.row);
  return yield_for_request(thread);
}

int update_row(lua_State* thread) {
  Request& request =
      new_statement(thread, Kind::update, 4, "(table, key, fields, {where = {...}})");
  read_row(thread, 3, request.row);
  read_condition(thread, 4, request.where);
  return yield_for_request(thread);
}

int add_to_row(lua_State* thread) {
  Request& request = new_statement(thread, Kind::add, 4, "(table, key, field, amount)");
  request.value = text_argument(thread, 3, "field");
  int is_whole = 0;
  request.amount = lua_tointegerx(thread, 4, &is_whole);
  if (is_whole == 0 || lua_type(thread, 4) != LUA_TNUMBER)
    return luaL_error(thread,
                      "the amount must be a whole number; write (table, key, field, amount)");
  return yield_for_request(thread);
}

template <Kind Statement>
int scan_table(lua_State* thread) {
  read_condition(thread, 2, new_statement(thread, Statement, 2, "(table, {where = {...}})").where);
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

// The methods of a transaction. `db` has the same ones, except for the last three.
constexpr auto statements =
    std::to_array<luaL_Reg>({{"select", on_a_row<Kind::select>},
                             {"insert", insert_row<Kind::insert>},
                             {"insert_if_absent", insert_row<Kind::insert_if_absent>},
                             {"update", update_row},
                             {"add", add_to_row},
                             {"delete", on_a_row<Kind::delete_row>},
                             {"scan", scan_table<Kind::scan>},
                             {"select_for_update", on_a_row<Kind::select_for_update>},
                             {"commit", end_transaction<Kind::commit>},
                             {"rollback", end_transaction<Kind::rollback>}});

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

void open_store_calls(lua_State* state) {
  lua_createtable(state, 0, 8);
  put(state, std::to_array<luaL_Reg>({{"get", redis_command<Kind::get>},
                                      {"set", redis_command<Kind::set>},
                                      {"set_nx", redis_command<Kind::set_nx>},
                                      {"del", redis_command<Kind::del>},
                                      {"del_if", redis_command<Kind::del_if>},
                                      {"expire", redis_expire},
                                      {"incr", redis_command<Kind::incr>},
                                      {"set_timeout", redis_timeout}}));
  make_strict(state, "Redis call");
  lua_setglobal(state, "redis");

  lua_createtable(state, 0, 8);
  put(state, std::span(statements).first(statements.size() - 3));
  put(state, std::to_array<luaL_Reg>({{"begin", begin}}));
  lua_createtable(state, 0, 2);
  put(state, std::to_array<luaL_Reg>({{"select", on_a_row<Kind::select_on_the_replica>},
                                      {"scan", scan_table<Kind::scan_on_the_replica>}}));
  make_strict(state, "call of a replica");
  lua_setfield(state, -2, "replica");
  make_strict(state, "database call");
  lua_setglobal(state, "db");
}

}  // namespace idemsim::strategies::lua
