#include "strategies/lua/tokens.hpp"

#include <algorithm>
#include <array>

namespace idemsim::strategies::lua {
namespace {

constexpr std::string_view word_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// Lua takes \n, \r, \r\n and \n\r for one line break each.
int line_breaks_in(std::string_view text) {
  int breaks = 0;
  for (std::size_t at = text.find_first_of("\r\n"); at != text.npos;
       at = text.find_first_of("\r\n", at + 1)) {
    if (text.substr(at, 2) == "\r\n" || text.substr(at, 2) == "\n\r") ++at;
    ++breaks;
  }
  return breaks;
}

// Each of the following functions measures what `rest` begins with.

// A long bracket is such as [==[ ... ]==]. The result is zero if there is none.
std::size_t length_of_long_bracket(std::string_view rest) {
  const std::size_t second = rest.find_first_not_of('=', 1);
  if (second == rest.npos || rest.front() != '[' || rest[second] != '[') return 0;
  std::string closer(second + 1, '=');
  closer.front() = closer.back() = ']';
  return std::min(rest.find(closer, second), rest.size()) + closer.size();
}

std::size_t length_of_comment(std::string_view rest) {
  const std::size_t bracket = length_of_long_bracket(rest.substr(2));
  return bracket > 0 ? 2 + bracket : rest.find_first_of("\r\n");
}

std::size_t length_of_quoted_string(std::string_view rest) {
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest.front()) end += rest[end] == '\\' ? 2 : 1;
  return end + 1;
}

// A sign belongs to a number only after the letter of its exponent, as in 1e-3 or 0x1p+4.
std::size_t length_of_number(std::string_view rest) {
  const std::string_view exponent = rest.starts_with("0x") || rest.starts_with("0X") ? "pP" : "eE";
  std::size_t end = 1;
  for (; end < rest.size(); ++end) {
    const char letter = rest[end];
    const bool is_a_sign =
        (letter == '+' || letter == '-') && exponent.find(rest[end - 1]) != exponent.npos;
    if (!is_a_sign && letter != '.' && word_letters.find(letter) == word_letters.npos) break;
  }
  return end;
}

std::size_t length_of_token(std::string_view rest) {
  const char first = rest.front();
  if (first == '"' || first == '\'') return length_of_quoted_string(rest);
  if (const std::size_t bracket = length_of_long_bracket(rest)) return bracket;
  if (rest.substr(first == '.' ? 1 : 0, 1).find_first_of("0123456789") == 0)
    return length_of_number(rest);
  if (word_letters.find(first) != word_letters.npos) return rest.find_first_not_of(word_letters);
  constexpr auto operators = std::to_array<std::string_view>(
      {"...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::"});
  for (const std::string_view each : operators) {
    if (rest.starts_with(each)) return each.size();
  }
  return 1;
}

}  // namespace

std::optional<std::string_view> Token::string() const {
  if (text.starts_with('"') || text.starts_with('\'')) {
    if (text.find('\\') != text.npos) return std::nullopt;
    return text.substr(1, text.size() - 2);
  }
  if (length_of_long_bracket(text) == 0) return std::nullopt;
  const std::size_t bracket = text.find('[', 1) + 1;
  return text.substr(bracket, text.size() - 2 * bracket);
}

std::vector<Token> tokens_of(std::string_view source) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  std::vector<Token> tokens;
  for (int line = 1; !source.empty();) {
    std::size_t length = source.find_first_not_of(blanks);
    if (source.starts_with("--")) {
      length = length_of_comment(source);
    } else if (length == 0) {
      length = length_of_token(source);
      tokens.push_back({source.substr(0, length), line});
    }
    const std::string_view passed = source.substr(0, length);
    line += line_breaks_in(passed);
    source.remove_prefix(passed.size());
  }
  return tokens;
}

OneTokenPerLine::OneTokenPerLine(std::string_view source) {
  for (const Token& token : tokens_of(source)) {
    if (!text.empty()) text += '\n';
    text += token.text;
    const int last_line = token.line + line_breaks_in(token.text);
    for (int line = token.line; line <= last_line; ++line) source_lines.push_back(line);
  }
  // Even an empty file has one instruction, which returns.
  if (text.empty()) source_lines.push_back(1);
}

}  // namespace idemsim::strategies::lua
