// The functions that idemsim gives a Lua handler. A call that takes simulated time fills in its
// delivery's Request and yields. It is resumed with its results, or with an error to raise.
#pragma once

#include <lua.hpp>

namespace idemsim::strategies::lua {

void open_calls(lua_State* state);
/// The part of that which sets `redis` and `db`.
void open_store_calls(lua_State* state);
/// The __index metamethod of a transaction, which looks a method up by its name.
int transaction_method(lua_State* thread);

}  // namespace idemsim::strategies::lua
