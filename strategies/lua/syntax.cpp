#include "strategies/lua/syntax.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace idemsim::strategies::lua {
namespace {

// Follows "The Complete Syntax of Lua" in the reference manual. The precedence of operators plays
// no part. Lua limits how deeply a file may nest, and so how deep the recursion here goes.
class SyntaxReader {
 public:
  using Span = Syntax::Span;

  explicit SyntaxReader(Syntax& syntax) : syntax_(syntax) {}

  void block(bool is_a_function = false) {
    const std::size_t number = syntax_.blocks.size();
    const std::optional<std::size_t> owner = statement_;
    syntax_.blocks.push_back({owner, is_a_function});
    while (!is_any_of({"", "end", "else", "elseif", "until"})) {
      if (takes(";")) continue;
      const std::size_t own = syntax_.statements.size();
      statement_ = own;
      syntax_.statements.push_back({{at_}, number, syntax_.blocks[number].statements.size()});
      syntax_.blocks[number].statements.push_back(own);
      std::vector<Span> values = statement();
      syntax_.statements[own].values = std::move(values);
      syntax_.statements[own].span.last = at_ - 1;
    }
    statement_ = owner;
  }

 private:
  bool is_any_of(std::initializer_list<std::string_view> texts) const {
    return std::ranges::count(texts, syntax_.text_at(at_)) > 0;
  }
  bool takes(std::string_view text) {
    const bool is_next = syntax_.text_at(at_) == text;
    if (is_next) ++at_;
    return is_next;
  }
  void go_past(std::string_view text) {
    while (at_ < syntax_.tokens.size() && !takes(text)) ++at_;
  }

  // Returns what it assigns or returns.
  std::vector<Span> statement() {
    if (takes("return"))
      return is_any_of({"", ";", "end", "else", "elseif", "until"}) ? std::vector<Span>()
                                                                    : expressions();
    const bool is_local = takes("local");
    if (takes("function")) {
      function_body();
    } else if (is_local) {
      do {
        ++at_;
        if (takes("<")) at_ += 2;
      } while (takes(","));
      if (takes("=")) return expressions();
    } else if (!control_structure()) {
      expressions();
      if (takes("=")) return expressions();
    }
    return {};
  }

  bool control_structure() {
    if (takes("if")) {
      do {
        expression();
        go_past("then");
        block();
      } while (takes("elseif"));
      if (takes("else")) block();
      go_past("end");
    } else if (takes("repeat")) {
      block();
      go_past("until");
      expression();
    } else if (is_any_of({"for", "while", "do"})) {
      if (takes("for")) {
        while (!takes("=") && !takes("in")) ++at_;
        expressions();
      } else if (takes("while")) {
        expression();
      }
      go_past("do");
      block();
      go_past("end");
    } else if (takes("::")) {
      at_ += 2;
    } else if (takes("goto")) {
      ++at_;
    } else {
      return takes("break");
    }
    return true;
  }

  void function_body() {
    go_past(")");
    block(true);
    go_past("end");
  }

  std::vector<Span> expressions() {
    std::vector<Span> all{expression()};
    while (takes(",")) all.push_back(expression());
    return all;
  }

  Span expression() {
    const std::size_t first = at_;
    std::vector<Span> clauses{{first}};
    for (;;) {
      while (is_any_of({"not", "-", "#", "~"})) ++at_;
      operand();
      clauses.back().last = at_ - 1;
      if (takes("and") || takes("or")) {
        clauses.push_back({at_});
      } else if (is_any_of({"+", "-", "*", "/", "//", "^", "%", "&", "~", "|", ">>", "<<", "..",
                            "<", "<=", ">", ">=", "==", "~="})) {
        ++at_;
      } else {
        break;
      }
    }
    if (clauses.size() > 1) syntax_.clauses.push_back(std::move(clauses));
    return {first, at_ - 1};
  }

  bool is_at_a_string() const {
    const std::string_view text = syntax_.text_at(at_);
    return text.starts_with('"') || text.starts_with('\'') ||
           (text.starts_with('[') && text.size() > 1);
  }

  void operand() {
    if (takes("function")) return function_body();
    if (takes("{")) return table();
    const std::size_t first = at_;
    const bool is_a_literal = is_at_a_string() || is_any_of({"nil", "true", "false", "..."}) ||
                              syntax_.text_at(at_).find_first_of(".0123456789") == 0;
    if (takes("(")) {
      expression();
      go_past(")");
    } else {
      ++at_;
    }
    while (!is_a_literal) {
      if (takes(".") || takes(":")) {
        ++at_;
      } else if (takes("[")) {
        expression();
        go_past("]");
      } else if (is_any_of({"(", "{"}) || is_at_a_string()) {
        call({first, at_ - 1});
      } else {
        return;
      }
    }
  }

  void table() {
    while (at_ < syntax_.tokens.size() && !takes("}")) {
      if (takes("[")) {
        expression();
        go_past("=");
      } else if (syntax_.text_at(at_ + 1) == "=") {
        at_ += 2;
      }
      expression();
      if (!takes(",")) takes(";");
    }
  }

  void call(Span name) {
    std::vector<Span> arguments;
    const std::size_t first = at_;
    if (takes("(")) {
      if (!is_any_of({")"})) arguments = expressions();
      go_past(")");
    } else {
      operand();
      arguments.push_back({first, at_ - 1});
    }
    Syntax::Call made{{name.first, at_ - 1}, name, std::move(arguments), false, *statement_};
    if (syntax_.text_of(name) == "pcall" && !made.arguments.empty()) {
      made.name = made.arguments.front();
      made.arguments.erase(made.arguments.begin());
      made.is_protected = true;
    }
    syntax_.calls.push_back(std::move(made));
  }

  Syntax& syntax_;
  std::size_t at_ = 0;
  std::optional<std::size_t> statement_;
};

}  // namespace

Syntax::Syntax(std::string_view source) : tokens(tokens_of(source)) { SyntaxReader(*this).block(); }

std::string_view Syntax::text_of(Span span) const {
  const std::string_view last = tokens.at(span.last).text;
  const std::string_view first = tokens.at(span.first).text;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is given.
  return {first.data(), static_cast<std::size_t>(last.data() - first.data()) + last.size()};
}

std::string_view Syntax::receiver_of(const Call& call) const {
  const std::string_view before = text_at(call.name.last - 1);
  if (call.name.last < call.name.first + 2 || (before != "." && before != ":")) return "";
  return text_of({call.name.first, call.name.last - 2});
}

}  // namespace idemsim::strategies::lua
