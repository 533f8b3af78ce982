#include "strategies/lua/requests.hpp"

#include <type_traits>

#include "base/input_error.hpp"
#include "strategies/lua/calls.hpp"
#include "strategies/lua/values.hpp"

namespace idemsim::strategies::lua {
namespace {

using Kind = Request::Kind;

template <class Value>
void push_result(lua_State* thread, const Result<Value>& result) {
  if (!result) return push_error(thread, result.error());
  if constexpr (std::is_same_v<Value, Claim>) {
    lua_pushboolean(thread, static_cast<int>(*result == Claim::won));
  } else if constexpr (std::is_same_v<Value, bool>) {
    lua_pushboolean(thread, static_cast<int>(*result));
  } else if constexpr (std::is_same_v<Value, std::int64_t>) {
    lua_pushinteger(thread, *result);
  } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    lua_createtable(thread, static_cast<int>(result->size()), 0);
    lua_Integer place = 0;
    for (const std::string& key : *result) {
      push_text(thread, key);
      lua_rawseti(thread, -2, ++place);
    }
  } else if constexpr (std::is_same_v<Value, Transaction*>) {
    push_transaction(thread, *result, transaction_method);
  } else if constexpr (std::is_same_v<Value, std::optional<Row>>) {
    *result ? push_row(thread, **result) : lua_pushnil(thread);
  } else if constexpr (std::is_same_v<Value, std::optional<std::string>>) {
    *result ? push_text(thread, **result) : lua_pushnil(thread);
  }
}

template <class Value>
Task<> await_and_push(lua_State* thread, Task<Result<Value>> call) {
  const Result<Value> result = co_await std::move(call);
  if (ClockProbe* probe = delivery_of(thread).probe)
    probe->calls.back().push = [result](lua_State* replaying) { push_result(replaying, result); };
  push_result(thread, result);
}

Task<> start(lua_State* thread, Services& io, const Request& request) {
  const std::string& key = request.key;
  Statements& db =
      request.transaction != nullptr ? static_cast<Statements&>(*request.transaction) : io.db;
  switch (request.kind) {
    case Kind::get:
      return await_and_push(thread, io.redis.get(key));
    case Kind::set:
      return await_and_push(thread, io.redis.set(key, request.value, request.duration));
    case Kind::set_nx:
      return await_and_push(thread, io.redis.set_nx(key, request.value, request.duration));
    case Kind::del:
      return await_and_push(thread, io.redis.del(key));
    case Kind::del_if:
      return await_and_push(thread, io.redis.del_if(key, request.value));
    case Kind::expire:
      return await_and_push(thread, io.redis.expire(key, *request.duration));
    case Kind::incr:
      return await_and_push(thread, io.redis.incr(key));
    case Kind::select:
      return await_and_push(thread, db.select(request.name, key));
    case Kind::insert:
      return await_and_push(thread, db.insert(request.name, key, request.row));
    case Kind::insert_if_absent:
      return await_and_push(thread, db.insert_if_absent(request.name, key, request.row));
    case Kind::update:
      return await_and_push(thread, db.update(request.name, key, request.row, request.where));
    case Kind::add:
      return await_and_push(thread, db.add(request.name, key, request.value, request.amount));
    case Kind::delete_row:
      return await_and_push(thread, db.delete_row(request.name, key));
    case Kind::scan:
      return await_and_push(thread, db.scan(request.name, request.where));
    case Kind::select_for_update:
      return await_and_push(thread, request.transaction->select_for_update(request.name, key));
    case Kind::select_on_the_replica:
      return await_and_push(thread, io.db.replica().select(request.name, key));
    case Kind::scan_on_the_replica:
      return await_and_push(thread, io.db.replica().scan(request.name, request.where));
    case Kind::commit:
      return await_and_push(thread, request.transaction->commit());
    case Kind::rollback:
      return await_and_push(thread, request.transaction->rollback());
    case Kind::begin:
      return await_and_push(thread, io.db.begin({request.lock_timeout, request.idle_timeout}));
    case Kind::charge:
      return await_and_push(thread, io.charge(request.record, key, request.transaction));
    case Kind::find_charges:
      return await_and_push(thread, io.find_charges(request.record));
    case Kind::refund:
      return await_and_push(thread, io.refund(request.record, key));
    case Kind::effect:
      return await_and_push(thread, io.effect(request.name, request.record, key));
    case Kind::produce:
      return await_and_push(thread, io.produce(request.name, request.record, request.contents));
    case Kind::produce_without_waiting:
      return io.produce_without_waiting(request.name, request.record, request.contents);
    default:
      return io.sleep(*request.duration);
  }
}

}  // namespace

Task<> perform(lua_State* thread, Services& io, const Request& request) {
  if (ClockProbe* probe = delivery_of(thread).probe) probe->record(thread);
  try {
    return start(thread, io, request);
  } catch (const InputError& error) {
    HandlerBug bug(current_line(thread), error.what());
    const bool sends =
        request.kind == Kind::produce || request.kind == Kind::produce_without_waiting;
    if (sends || request.kind == Kind::effect) bug.output = {request.name, sends};
    throw HandlerBug(std::move(bug));
  }
}

void answer(lua_State* thread, FinalState& state, const Request& request) {
  if (request.kind == Kind::get) return push_result(thread, Result(state.redis_get(request.key)));
  if (request.kind == Kind::select)
    return push_result(thread, Result(state.select(request.name, request.key)));
  if (request.kind == Kind::scan)
    return push_result(thread, Result(state.scan(request.name, request.where)));
  push_result(thread, Result(state.find_charges(request.record)));
}

}  // namespace idemsim::strategies::lua
