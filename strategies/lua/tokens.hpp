// Splits a handler's source into Lua's tokens, so that nothing else depends on how it is laid out.
// Lua has already compiled the source, so there are no syntax errors to handle.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace idemsim::strategies::lua {

struct Token {
  /// Exactly as it is written. A string has its quotes or brackets.
  std::string_view text;
  /// The line on which it begins.
  int line = 0;

  /// What a string holds. Empty for any other token, and for a string with an escape in it.
  std::optional<std::string_view> string() const;
};

std::vector<Token> tokens_of(std::string_view source);

/// The same program with each token on a line of its own. Lua tells which code has run, and where a
/// function begins, only by line. In this form, those answers are the same for any layout.
struct OneTokenPerLine {
  explicit OneTokenPerLine(std::string_view source);

  std::string text;
  /// For each line number of `text`, the line of the source. There is no line 0.
  std::vector<int> source_lines{0};
};

}  // namespace idemsim::strategies::lua
