// Lua's debug interface lists the lines of a function only once a closure of it exists, and so
// would miss a function that is never created. This file reads them from the compiled chunk
// instead. Its layout is that of ldump.c, which is the same in every release of Lua 5.4.
#include "strategies/lua/compiled_chunk.hpp"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <set>
#include <string>
#include <utility>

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

  std::set<int> lines;
  std::set<std::int64_t> numbers;

  // Adds what the next function has, and the functions inside it.
  void read_function() {
    string();  // The name of the source.
    auto line = static_cast<int>(number());
    number();  // The last line.
    const bool has_varargs = take(3)[1] != 0;
    for (std::size_t instructions = number(); instructions > 0; --instructions) read_instruction();
    for (std::size_t constants = number(); constants > 0; --constants) read_constant();
    take(number() * 3);  // The upvalues.
    for (std::size_t functions = number(); functions > 0; --functions) read_function();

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
      string();
      number();  // The first and the last instruction of the variable's scope.
      number();
    }
    for (std::size_t upvalues = number(); upvalues > 0; --upvalues) string();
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

  template <class Value>
  Value raw() {
    Value value{};
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  std::string_view string() {
    const std::size_t size = number();
    return take(size > 0 ? size - 1 : 0);
  }

  // A small number is part of the instruction that uses it. lopcodes.h has the codes and the bits.
  void read_instruction() {
    constexpr std::uint32_t load_integer = 1;
    constexpr std::uint32_t load_float = 2;
    constexpr std::uint32_t set_by_index = 17;
    constexpr std::uint32_t arithmetic_with_immediate = 47;
    constexpr std::uint32_t first_comparison_with_immediate = 61;
    constexpr std::uint32_t last_comparison_with_immediate = 65;
    const auto instruction = raw<std::uint32_t>();
    const std::uint32_t code = instruction & 0x7fU;
    const std::int64_t operand = instruction >> 16U & 0xffU;
    if (code == load_integer || code == load_float)
      numbers.insert(std::int64_t{instruction >> 15U} - 0xffff);
    if (code == set_by_index) numbers.insert(operand);
    if (code == arithmetic_with_immediate ||
        (code >= first_comparison_with_immediate && code <= last_comparison_with_immediate))
      numbers.insert(operand - 0x7f);
  }

  void read_constant() {
    constexpr int tag_of_float = LUA_TNUMBER | 0x10;
    const int tag = static_cast<std::uint8_t>(take(1).front());
    if (tag == LUA_TNUMBER) numbers.insert(raw<lua_Integer>());
    if (tag == tag_of_float) {
      if (const auto real = raw<lua_Number>(); std::abs(real) < 1e18)
        numbers.insert(std::llround(real));
    }
    if ((tag & 0x0f) != LUA_TSTRING) return;
    const std::string_view text = string();
    const char* end = std::to_address(text.end());
    std::int64_t written = 0;
    if (!text.empty() && std::from_chars(std::to_address(text.begin()), end, written).ptr == end)
      numbers.insert(written);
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

ChunkContents contents_of_chunk(std::string_view source, std::string_view bytecode) {
  ChunkReader chunk(bytecode);
  chunk.read_function();
  std::vector<std::string> text;
  boost::split(text, source, boost::is_any_of("\n"));
  std::vector<int> lines;
  for (const int line : chunk.lines) {
    if (line > std::ssize(text) || !only_closes_a_block(text[line - 1])) lines.push_back(line);
  }
  return {std::move(lines), std::move(chunk.numbers)};
}

}  // namespace idemsim::strategies::lua
