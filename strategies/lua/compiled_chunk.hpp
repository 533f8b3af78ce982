// What Lua's compiler has made of a handler: the lines that can run, and the numbers in its code.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

namespace idemsim::strategies::lua {

struct ChunkContents {
  /// In order. A search names those that no run has reached.
  std::vector<int> executable_lines;
  /// The whole numbers, however they are written: 5000, 5e3, 0x1388, 50 * 100 or "5000".
  std::set<std::int64_t> numbers;
};

/// `bytecode` is what lua_dump made of `source`, with its debug information.
ChunkContents contents_of_chunk(std::string_view source, std::string_view bytecode);

}  // namespace idemsim::strategies::lua
