// Implements charge, effect, produce and the other global functions that a Lua handler can call.
#include "strategies/lua/calls.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "idemsim/handler.hpp"
#include "strategies/lua/arguments.hpp"
#include "strategies/lua/declarations.hpp"
#include "strategies/lua/declared_data.hpp"
#include "strategies/lua/library.hpp"
#include "strategies/lua/stated_settings.hpp"

namespace idemsim::strategies::lua {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using Kind = Request::Kind;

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

// For a call that takes a record, with a name before it if `place` is 2.
Request& request_with_record(lua_State* thread, Kind kind, int place, const char* usage) {
  Request& request = new_request(thread, kind);
  if (!record_at(thread, place, request.record))
    luaL_error(thread, "the record must come %s; write %s", place == 1 ? "first" : "second", usage);
  if (place > 1) request.name = text_argument(thread, 1, "name");
  return request;
}

int call_with_record(lua_State* thread, Kind kind, int place, bool takes_a_key, const char* usage) {
  check_argument_count(thread, place + int{takes_a_key}, usage);
  Request& request = request_with_record(thread, kind, place, usage);
  if (!lua_isnoneornil(thread, place + 1)) request.key = text_argument(thread, place + 1, "key");
  return yield_for_request(thread);
}

int find_charges(lua_State* thread) {
  return call_with_record(thread, Kind::find_charges, 1, false, "gateway.find(record)");
}
int refund(lua_State* thread) {
  return call_with_record(thread, Kind::refund, 1, true, "refund(record, key)");
}
int effect(lua_State* thread) {
  return call_with_record(thread, Kind::effect, 2, true, "effect(name, record, key)");
}

int produce(lua_State* thread) {
  static constexpr std::array names{"wait"sv, "key"sv, "value"sv, "headers"sv};
  constexpr const char* usage = "produce(topic, record) or produce(topic, record, {wait = false})";
  check_argument_count(thread, 3, usage);
  Request& request = request_with_record(thread, Kind::produce, 2, usage);
  if (lua_isnoneornil(thread, 3)) return yield_for_request(thread);
  if (!lua_istable(thread, 3)) return luaL_error(thread, "write %s", usage);
  read_options(thread, 3, names, [&](std::string_view name) {
    Contents& contents = request.contents;
    if (name == "wait") {
      if (!lua_isboolean(thread, -1)) luaL_error(thread, "wait must be true or false");
      if (lua_toboolean(thread, -1) == 0) request.kind = Kind::produce_without_waiting;
    } else if (name == "key") {
      contents.key = text_argument(thread, -1, "key");
    } else if (lua_istable(thread, -1)) {
      read_payload(thread, lua_gettop(thread),
                   (name == "value" ? contents.value : contents.headers).emplace());
    } else {
      luaL_error(thread, R"(a value and headers are tables, as in {value = {account = "a"}})");
    }
  });
  return yield_for_request(thread);
}

// The record is kept in the request, because a Lua error would skip the destructor of a local one.
bool look_up_order(Services& io, std::string_view id, Record& into) {
  std::optional<Record> found = io.order(id);
  if (found) into = std::move(*found);
  return found.has_value();
}

int order(lua_State* thread) {
  check_argument_count(thread, 1, "order(id)");
  Services& io = services_of(thread);
  const std::string_view id = text_argument(thread, 1, "id");
  if (is_a_replay(thread)) return replay_call(thread);
  Record& record = delivery_of(thread).request.record;
  const bool is_known = look_up_order(io, id, record);
  if (ClockProbe* probe = delivery_of(thread).probe) {
    probe->record(thread, [is_known, record](lua_State* replaying) {
      if (is_known) push_record(replaying, record);
    });
  }
  if (!is_known) return 0;
  push_record(thread, record);
  return 1;
}

int sleep(lua_State* thread) {
  new_request(thread, Kind::sleep).duration = duration_at(thread, 1);
  return yield_for_request(thread);
}

int now(lua_State* thread) {
  if (is_a_replay(thread)) return replay_call(thread);
  const lua_Integer milliseconds = services_of(thread).timestamp().time_since_epoch() / 1ms;
  if (ClockProbe* probe = delivery_of(thread).probe) probe->record_the_time(thread, milliseconds);
  lua_pushinteger(thread, milliseconds);
  return 1;
}

int millis(lua_State* thread) {
  const Duration length = duration_at(thread, 1);
  if (Services* io = delivery_of(thread).io) io->note_time_limit(length);
  lua_pushinteger(thread, length / 1ms);
  return 1;
}

int new_id(lua_State* thread) {
  if (is_a_replay(thread)) return replay_call(thread);
  Services& io = services_of(thread);
  push_text(thread, io.new_id());
  if (ClockProbe* probe = delivery_of(thread).probe) {
    probe->record(thread, [id = std::string(text_at(thread, -1))](lua_State* replaying) {
      push_text(replaying, id);
    });
  }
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
  if (is_a_replay(thread)) return luaL_error(thread, "a random number differs in each attempt");
  const double share = random_share(services_of(thread));
  ++Interpreter::of(thread).varying_reads;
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
  if (is_a_replay(thread)) return 0;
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

int fail_at(lua_State* thread) {
  constexpr const char* usage = "return fail_at(index, err)";
  check_argument_count(thread, 2, usage);
  Delivery& delivery = delivery_of(thread);
  if (delivery.records == 0) return luaL_error(thread, "only handle_batch can fail at an index");
  const lua_Integer place = lua_type(thread, 1) == LUA_TNUMBER ? lua_tointeger(thread, 1) : 0;
  if (place < 1 || std::cmp_greater(place, delivery.records)) {
    return luaL_error(thread, "the index must be from 1 to %d, the size of the batch; write %s",
                      static_cast<int>(delivery.records), usage);
  }
  const Error* error = error_at(thread, 2);
  if (error == nullptr && !is_a_replay(thread))
    services_of(thread).log(text_argument(thread, 2, "error"));
  push_handler_result(
      thread, {.kind = HandlerResult::Kind::fail_at,
               .failed_at = static_cast<std::size_t>(place - 1),
               .error = error != nullptr ? *error : Error{Service::kafka, ErrorKind::application}});
  delivery.outcome_line = current_line(thread);
  return 1;
}

}  // namespace

void open_calls(lua_State* state) {
  open_store_calls(state);
  open_declarations(state);
  open_declared_data(state);
  open_settings(state);
  lua_createtable(state, 0, 1);
  put(state, std::to_array<luaL_Reg>({{"find", find_charges}}));
  make_strict(state, "gateway call");
  lua_setglobal(state, "gateway");

  if (lua_getglobal(state, "math") == LUA_TTABLE)
    put(state, std::to_array<luaL_Reg>({{"random", random_number}}));
  lua_pushglobaltable(state);
  put(state,
      std::to_array<luaL_Reg>({{"charge", charge},
                               {"refund", refund},
                               {"effect", effect},
                               {"produce", produce},
                               {"order", order},
                               {"sleep", sleep},
                               {"now", now},
                               {"millis", millis},
                               {"new_id", new_id},
                               {"print", print},
                               {"ack", handler_result<HandlerResult::Kind::ack>},
                               {"retry_later", handler_result<HandlerResult::Kind::retry_later>},
                               {"park", handler_result<HandlerResult::Kind::park>},
                               {"no_ack", handler_result<HandlerResult::Kind::no_ack>},
                               {"fail_at", fail_at}}));
  lua_settop(state, 0);
}

}  // namespace idemsim::strategies::lua
