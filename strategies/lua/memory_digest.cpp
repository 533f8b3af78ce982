#include "strategies/lua/memory_digest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "strategies/lua/declarations.hpp"

namespace idemsim::strategies::lua {
namespace {

// The hash has 64 bits even where std::size_t has 32, as in a browser.
// Inlined for a known length, XXH3 takes only a few instructions.
template <class... Parts>
[[gnu::flatten]] std::uint64_t hash_of(Parts... parts) {
  const std::array words{static_cast<std::uint64_t>(parts)...};
  return XXH3_64bits(words.data(), sizeof words);
}

std::uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

class MemoryReader {
 public:
  explicit MemoryReader(lua_State* state) : state_(state) {}

  bool has_failed() const { return failed_; }

  std::uint64_t digest_at(int index) {
    const int type = lua_type(state_, index);
    failed_ = failed_ || ++values_ > most_values;
    return failed_ ? 0 : hash_of(type, contents_at(lua_absindex(state_, index), type));
  }

 private:
  static constexpr int most_values = 5000;
  static constexpr std::size_t deepest = 50;

  std::uint64_t contents_at(int index, int type) {
    switch (type) {
      case LUA_TNIL:
      case LUA_TBOOLEAN:
        return static_cast<std::uint64_t>(lua_toboolean(state_, index));
      case LUA_TNUMBER:
        return lua_isinteger(state_, index) != 0
                   ? hash_of(lua_tointeger(state_, index))
                   : std::bit_cast<std::uint64_t>(lua_tonumber(state_, index));
      case LUA_TSTRING:
        return hash_of(text_at(state_, index));
      case LUA_TTABLE:
      case LUA_TFUNCTION:
        return container_at(index, type);
      default:
        failed_ = true;
        return 0;
    }
  }

  // A value that contains itself stands for its depth the second time.
  std::uint64_t container_at(int index, int type) {
    const void* container = lua_topointer(state_, index);
    if (const auto known = std::ranges::find(path_, container); known != path_.end())
      return static_cast<std::uint64_t>(known - path_.begin());
    failed_ = path_.size() == deepest || lua_checkstack(state_, 4) == 0;
    if (failed_) return 0;
    path_.push_back(container);
    const std::uint64_t digest = type == LUA_TTABLE ? table_at(index) : function_at(index);
    path_.pop_back();
    return digest;
  }

  // A sum does not depend on the order in which Lua lists the keys.
  std::uint64_t table_at(int index) {
    std::uint64_t sum = 0;
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
      if (is_a_library_function()) {
        sum += hash_of(hash_of(text_at(state_, -2)), address_of_function_at(-1));
        continue;
      }
      const std::uint64_t key = digest_at(-2);
      sum += hash_of(key, digest_at(-1));
    }
    return hash_of(sum);
  }

  // Whether the entry on top of the stack is a named C function that has captured nothing. Most
  // are.
  bool is_a_library_function() {
    if (lua_iscfunction(state_, -1) == 0 || lua_type(state_, -2) != LUA_TSTRING) return false;
    if (lua_getupvalue(state_, -1, 1) == nullptr) return true;
    lua_pop(state_, 1);
    return false;
  }

  std::uint64_t address_of_function_at(int index) {
    // determinism: digests are only compared with each other, within one process.
    return std::bit_cast<std::uintptr_t>(lua_tocfunction(state_, index));
  }

  // A function is known by its place in the source, and by the variables that it has captured.
  std::uint64_t function_at(int index) {
    std::uint64_t digest = hash_of(address_of_function_at(index));
    if (lua_iscfunction(state_, index) == 0) {
      lua_Debug source;
      lua_pushvalue(state_, index);
      lua_getinfo(state_, ">S", &source);
      digest = hash_of(source.linedefined, source.lastlinedefined);
    }
    for (int upvalue = 1; lua_getupvalue(state_, index, upvalue) != nullptr; ++upvalue) {
      digest = hash_of(digest, digest_at(-1));
      lua_pop(state_, 1);
    }
    return digest;
  }

  lua_State* state_;
  /// The tables and functions that lead from the globals to the present value.
  std::vector<const void*> path_;
  int values_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<std::uint64_t> digest_of_globals(lua_State* state) {
  MemoryReader reader(state);
  lua_pushglobaltable(state);
  const std::uint64_t globals = reader.digest_at(-1);
  // A job may have captured variables that no global reaches.
  push_declarations(state);
  const std::uint64_t digest = hash_of(globals, reader.digest_at(-1));
  lua_pop(state, 2);
  return reader.has_failed() ? std::nullopt : std::optional(digest);
}

}  // namespace idemsim::strategies::lua
