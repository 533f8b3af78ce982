// Lua's debug interface lists the lines of a function only once a closure of it exists, and so
// would miss a function that is never created. This file reads them from the compiled chunk
// instead. Its layout is that of ldump.c, which is the same in every release of Lua 5.4.
#include "strategies/lua/compiled_chunk.hpp"

#include <cstdint>
#include <set>
#include <string>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <lua.hpp>

#include "base/require.hpp"

namespace idemsim::strategies::lua {
namespace {

static_assert(LUA_VERSION_NUM == 504);

class ChunkReader {
 public:
  explicit ChunkReader(std::string_view bytecode) : rest_(bytecode) {
    // The signature, version, format, check bytes and three sizes; a sample integer and number; and
    // the count of upvalues.
    take(15 + sizeof(lua_Integer) + sizeof(lua_Number) + 1);
  }

  // Adds the lines of the next function, and of the functions inside it.
  void read_function(std::set<int>& lines) {
    skip_string();  // The name of the source.
    auto line = static_cast<int>(number());
    number();  // The last line.
    const bool has_varargs = take(3)[1] != 0;
    take(number() * sizeof(std::uint32_t));  // The instructions.
    for (std::size_t constants = number(); constants > 0; --constants) skip_constant();
    take(number() * 3);  // The upvalues.
    for (std::size_t functions = number(); functions > 0; --functions) read_function(lines);

    // Each instruction has its distance from the line of the one before, or else an absolute line.
    const std::string_view distances = take(number());
    std::size_t absolute_lines = number();
    for (std::size_t instruction = 0; instruction < distances.size(); ++instruction) {
      const auto distance = static_cast<std::int8_t>(distances[instruction]);
      if (distance == INT8_MIN) {
        number();  // The instruction's position.
        line = static_cast<int>(number());
        --absolute_lines;
      } else {
        line += distance;
      }
      // Lua reports no line for the instruction that sets up `...`.
      if (instruction > 0 || !has_varargs) lines.insert(line);
    }
    require(absolute_lines == 0, "a compiled chunk's lines are read in full");

    for (std::size_t locals = number(); locals > 0; --locals) {
      skip_string();
      number();  // The first and the last instruction of the variable's scope.
      number();
    }
    for (std::size_t upvalues = number(); upvalues > 0; --upvalues) skip_string();
  }

 private:
  std::string_view take(std::size_t size) {
    require(size <= rest_.size(), "a compiled chunk has the layout of Lua 5.4");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  // Seven bits to a byte, the highest first. The last byte has its top bit set.
  std::size_t number() {
    std::size_t value = 0;
    for (bool last = false; !last;) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      value = value << 7U | (byte & 0x7fU);
      last = (byte & 0x80U) != 0;
    }
    return value;
  }

  void skip_string() {
    if (const std::size_t size = number(); size > 0) take(size - 1);
  }

  void skip_constant() {
    static_assert(sizeof(lua_Integer) == sizeof(lua_Number));
    const int type = take(1).front() & 0x0f;
    if (type == LUA_TNUMBER) take(sizeof(lua_Number));
    if (type == LUA_TSTRING) skip_string();
  }

  std::string_view rest_;
};

// A line such as `end)` gets the implicit return of a function, which may well be unreachable.
bool only_closes_a_block(std::string line) {
  line = line.substr(0, line.find("--"));
  boost::replace_all(line, "end", "");
  boost::replace_all(line, "else", "");
  return line.find_first_not_of(" \t\r)},;") == std::string::npos;
}

}  // namespace

std::vector<int> executable_lines(std::string_view source, std::string_view bytecode) {
  std::set<int> with_instructions;
  ChunkReader(bytecode).read_function(with_instructions);
  std::vector<std::string> text;
  boost::split(text, source, boost::is_any_of("\n"));
  std::vector<int> lines;
  for (const int line : with_instructions) {
    if (line > std::ssize(text) || !only_closes_a_block(text[line - 1])) lines.push_back(line);
  }
  return lines;
}

}  // namespace idemsim::strategies::lua
