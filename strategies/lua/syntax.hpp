// The statements and the calls of a handler's source, as positions among its tokens. Lua has
// already compiled the source, so there are no syntax errors to handle.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strategies/lua/tokens.hpp"

namespace idemsim::strategies::lua {

struct Syntax {
  /// `source` must outlive this.
  explicit Syntax(std::string_view source);

  /// From one token to another, both included.
  struct Span {
    std::size_t first = 0;
    std::size_t last = 0;

    bool contains(Span inner) const { return first <= inner.first && inner.last <= last; }
    friend bool operator==(Span, Span) = default;
  };
  struct Statement {
    Span span;
    /// The block that it stands in, and its position there.
    std::size_t block = 0;
    std::size_t position = 0;
    /// What it assigns or returns.
    std::vector<Span> values;
  };
  struct Block {
    /// The statement that it is part of. Empty for the file itself.
    std::optional<std::size_t> owner;
    bool is_a_function = false;
    std::vector<std::size_t> statements;
  };
  /// `pcall(db.update, ...)` counts as a call of `db.update`.
  struct Call {
    Span span;
    /// Such as `tx:update`.
    Span name;
    std::vector<Span> arguments;
    bool is_protected = false;
    std::size_t statement = 0;
  };

  std::string_view text_of(Span span) const;
  /// Empty past the last token.
  std::string_view text_at(std::size_t token) const {
    return token < tokens.size() ? tokens[token].text : std::string_view();
  }
  /// Such as "update".
  std::string_view function_of(const Call& call) const { return text_at(call.name.last); }
  /// Such as "tx" or "db.replica". Empty for a plain function.
  std::string_view receiver_of(const Call& call) const;

  std::vector<Token> tokens;
  /// A statement or a block comes before those inside it.
  std::vector<Statement> statements;
  std::vector<Block> blocks;
  std::vector<Call> calls;
  /// For each expression that has `and` or `or`: the operands of those.
  std::vector<std::vector<Span>> clauses;
};

}  // namespace idemsim::strategies::lua
