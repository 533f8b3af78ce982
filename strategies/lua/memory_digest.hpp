// Hashes what a Lua handler remembers between records: its globals, and whatever they lead to.
#pragma once

#include <cstdint>
#include <optional>

#include <lua.hpp>

namespace idemsim::strategies::lua {

/// The digest depends on no address and on no order of a table's keys. It is empty if the memory is
/// too large or too deep, or holds a value that cannot be read, such as an open transaction.
std::optional<std::uint64_t> digest_of_globals(lua_State* state);

}  // namespace idemsim::strategies::lua
