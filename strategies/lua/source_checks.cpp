// Splits a handler's source into tokens, to find misspelt error names and the libraries it uses.
#include "strategies/lua/source_checks.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <boost/algorithm/string/predicate.hpp>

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

// The source has already compiled, so this need not handle syntax errors.
std::vector<Token> tokens_of(std::string_view source) {
  constexpr std::string_view word =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::vector<Token> tokens;
  const char line_end = source.find('\n') == source.npos ? '\r' : '\n';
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
    line += static_cast<int>(std::ranges::count(source.substr(at, end - at), line_end));
  }
  return tokens;
}

// What a comparison's operand stands for, as far as its name tells.
struct Operand {
  enum class Is : std::uint8_t { other, error, kind, service };
  Is is = Is::other;
  /// Whether the variable's name suggests an error. If not, `x.kind` may be a column of a row.
  bool of_an_error = false;
};

bool names_an_error(std::string_view name) {
  return name == "e" || name == "ex" || boost::icontains(name, "err") ||
         boost::icontains(name, "exc") || boost::icontains(name, "fail");
}

class Comparisons {
 public:
  Comparisons(std::vector<Token> tokens, const ScenarioSyntax& syntax)
      : tokens_(std::move(tokens)), syntax_(syntax) {}

  void check() {
    for (std::size_t at = 1; at + 1 < tokens_.size(); ++at) {
      if (is(at, "=") && is(at + 2, ".") && !is(at + 4, "==") && !is(at + 4, "~="))
        aliases_[tokens_[at - 1].text] = operand_at(at + 1);
      if (!is(at, "==") && !is(at, "~=")) continue;
      compare(operand_at(at >= 3 && is(at - 2, ".") ? at - 3 : at - 1), tokens_[at + 1]);
      compare(operand_at(at + 1), tokens_[at - 1]);
    }
  }

 private:
  bool is(std::size_t at, std::string_view text) const {
    return at < tokens_.size() && tokens_[at].text == text;
  }

  Operand operand_at(std::size_t at) const {
    const std::string_view name = tokens_[at].text;
    if (is(at + 1, ".")) {
      if (is(at + 2, "kind")) return {Operand::Is::kind, names_an_error(name)};
      return is(at + 2, "service") ? Operand{Operand::Is::service, names_an_error(name)}
                                   : Operand{};
    }
    if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
    return names_an_error(name) ? Operand{Operand::Is::error, true} : Operand{};
  }

  void compare(Operand operand, const Token& other) const {
    if (operand.is == Operand::Is::other || other.text.find_first_of("\"'") != 0) return;
    const bool service = operand.is == Operand::Is::service;
    const ScenarioSyntax::Words words = service ? syntax_.services : syntax_.error_kinds;
    const bool known = std::ranges::count(words, other.text.substr(1)) > 0;
    if (operand.is == Operand::Is::error && known)
      throw HandlerBug(
          other.line,
          "an error never equals a string; compare its kind, as in err.kind == \"timeout\"");
    if (operand.is == Operand::Is::error || known) return;
    const std::string cause =
        syntax_.unknown(service ? "service" : "kind of error", other.text.substr(1), words);
    if (operand.of_an_error || boost::contains(cause, "; did you mean"))
      throw HandlerBug(other.line, cause);
  }

  std::vector<Token> tokens_;
  const ScenarioSyntax& syntax_;
  std::map<std::string_view, Operand> aliases_;
};

}  // namespace

void check_error_names(std::string_view source, const ScenarioSyntax& syntax) {
  Comparisons(tokens_of(source), syntax).check();
}

SourceFeatures features_of(std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  const auto names = [&tokens](std::string_view name) {
    return std::ranges::count(tokens, name, &Token::text) > 0;
  };
  // `_ENV["now"]` and `math["random"]` reach a function without its name as a word.
  const bool indexes_math =
      std::ranges::adjacent_find(tokens, [](const Token& one, const Token& next) {
        return one.text == "math" && next.text != ".";
      }) != tokens.end();
  return {.table = names("table"),
          .math = names("math"),
          .clock = names("now") || names("_ENV"),
          .random = names("random") || names("_ENV") || indexes_math,
          .charge = names("charge") || names("_ENV"),
          .cancellations = names("\"cancellation") || names("'cancellation")};
}

std::vector<std::string> names_given_to(std::string_view function, std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  const auto text = [&tokens](std::size_t at) { return at < tokens.size() ? tokens[at].text : ""; };
  std::vector<std::string> names;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view before = text(at - 1);
    if (text(at) != function || before == "." || before == ":") continue;
    const bool names_a_field = before == "{" || before == ",";
    if (before == "function" || before == "local" || (text(at + 1) == "=" && !names_a_field))
      return {};
    // The name follows the bracket of a call, or the comma in pcall(effect, "email", record).
    const std::string_view argument = text(at + 2);
    const bool is_called = text(at + 1) == "(" || (text(at + 1) == "," && text(at - 2) == "pcall");
    const bool is_plain = argument.find_first_of("\"'") == 0 &&
                          argument.find('\\') == argument.npos && text(at + 3) == ",";
    if (is_called && is_plain && std::ranges::count(names, argument.substr(1)) == 0)
      names.emplace_back(argument.substr(1));
  }
  return names;
}

}  // namespace idemsim::strategies::lua
