// Deterministic replacements for pairs, next and table.sort. Stock Lua iterates in the order of
// hashes that are seeded from addresses, and picks the pivots of its sort from the clock.
#pragma once

#include <lua.hpp>

namespace idemsim::strategies::lua {

/// A list of the table's keys: booleans, then numbers, then strings, each in rising order.
void push_sorted_keys(lua_State* thread, int table);

int ordered_pairs(lua_State* thread);
int ordered_next(lua_State* thread);
int stable_sort_table(lua_State* thread);

}  // namespace idemsim::strategies::lua
