#include "strategies/lua/source_checks.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace idemsim::strategies::lua {
namespace {

struct Token {
  /// A string keeps its opening quote.
  std::string_view text;
  int line;
};

// The end of the long bracket, such as [==[ ... ]==], that opens at `at`; or else `at`.
std::size_t past_long_bracket(std::string_view source, std::size_t at) {
  const std::size_t second = source.find_first_not_of('=', at + 1);
  if (second >= source.size() || source[at] != '[' || source[second] != '[') return at;
  std::string closer(second - at + 1, '=');
  closer.front() = closer.back() = ']';
  return std::min(source.find(closer, second), source.size() - closer.size()) + closer.size();
}

// Of a source that Lua has accepted.
std::vector<Token> tokens_of(std::string_view source) {
  constexpr std::string_view word =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::vector<Token> tokens;
  int line = 1;
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    const char first = source[at];
    end = at + 1;
    if (source.substr(at, 2) == "--") {
      end = past_long_bracket(source, at + 2);
      if (end == at + 2) end = source.find_first_of("\r\n", at);
    } else if (first == '[') {
      end = std::max(end, past_long_bracket(source, at));
    } else if (first == '"' || first == '\'') {
      while (end < source.size() && source[end] != first) end += source[end] == '\\' ? 2 : 1;
      tokens.push_back({source.substr(at, end++ - at), line});
    } else if (first > ' ') {
      const std::string_view run = word.find(first) != word.npos ? word : "=~";
      if (run.find(first) != run.npos) end = source.find_first_not_of(run, at);
      tokens.push_back({source.substr(at, end - at), line});
    }
    line += static_cast<int>(std::ranges::count(source.substr(at, end - at), '\n'));
  }
  return tokens;
}

}  // namespace

void check_error_names(std::string_view source, const Spelling& spelling) {
  const std::vector<Token> tokens = tokens_of(source);
  std::set<std::string_view> caught;
  for (std::size_t at = 0; at + 5 <= tokens.size(); ++at) {
    const auto is = [&](std::size_t ahead, std::string_view text) {
      return tokens[at + ahead].text == text;
    };
    if (is(0, ",") && is(2, "=") && is(3, "pcall")) caught.insert(tokens[at + 1].text);
    if (!caught.contains(tokens[at].text) || !is(1, ".") || !(is(2, "kind") || is(2, "service")) ||
        !(is(3, "==") || is(3, "~="))) {
      continue;
    }
    const auto [quoted, line] = tokens[at + 4];
    const Spelling::Words words = is(2, "kind") ? spelling.error_kinds : spelling.services;
    if (quoted.find_first_of("\"'") == 0 && std::ranges::count(words, quoted.substr(1)) == 0) {
      throw Mistake(line, spelling.unknown(is(2, "kind") ? "kind of error" : "service",
                                           quoted.substr(1), words));
    }
  }
}

}  // namespace idemsim::strategies::lua
