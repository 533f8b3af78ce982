// Finds misspelt error names, and the libraries and outputs that a handler uses, among the tokens
// of its source. Nothing here may depend on what the handler's own variables are called.
#include "strategies/lua/source_checks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include <boost/algorithm/string/predicate.hpp>

#include "strategies/lua/tokens.hpp"

namespace idemsim::strategies::lua {
namespace {

// What a comparison's operand stands for, as far as the code around it tells.
struct Operand {
  enum class Is : std::uint8_t { other, error, row, kind, service };
  Is is = Is::other;
  /// Whether `x.kind` or `x.service` could be a field of a row or of the handler's own table.
  bool may_be_its_own_field = false;
};

class Comparisons {
 public:
  Comparisons(std::vector<Token> tokens, const ScenarioSyntax& syntax)
      : tokens_(std::move(tokens)), syntax_(syntax) {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const auto text = tokens_[at].string();
      if (text && !compares(at - 1) && !compares(at + 1)) made_by_the_handler_.insert(*text);
      const bool is_a_field = is(at - 1, "{") || is(at - 1, ",") || is(at - 1, ".");
      if (is_a_field && is(at + 1, "=")) assigned_fields_.insert(tokens_[at].text);
    }
  }

  void check() {
    for (std::size_t at = 1; at + 1 < tokens_.size(); ++at) {
      if (is(at, "=")) variables_[tokens_[at - 1].text] = value_assigned_at(at);
      if (!compares(at)) continue;
      compare(operand_at(at >= 3 && is(at - 2, ".") ? at - 3 : at - 1), tokens_[at + 1]);
      compare(operand_at(at + 1), tokens_[at - 1]);
    }
  }

 private:
  bool is(std::size_t at, std::string_view text) const {
    return at < tokens_.size() && tokens_[at].text == text;
  }
  bool compares(std::size_t at) const { return is(at, "==") || is(at, "~="); }
  // Whether `db.select` or `tx:select_for_update` begins here.
  bool selects(std::size_t at) const {
    return is(at + 2, "select") || is(at + 2, "select_for_update");
  }

  // `at` is the position of the equals sign.
  Operand value_assigned_at(std::size_t at) const {
    if (selects(at + 1) || (is(at + 1, "pcall") && selects(at + 3))) return {Operand::Is::row};
    if (is(at - 2, ",") && is(at + 1, "pcall")) return {Operand::Is::error};
    return is(at + 2, ".") && !compares(at + 4) ? operand_at(at + 1) : Operand{};
  }

  Operand operand_at(std::size_t at) const {
    const auto known = variables_.find(tokens_[at].text);
    const Operand variable = known != variables_.end() ? known->second : Operand{};
    if (!is(at + 1, ".")) return variable;
    if (!is(at + 2, "kind") && !is(at + 2, "service")) return {};
    const std::string_view field = tokens_[at + 2].text;
    return {field == "kind" ? Operand::Is::kind : Operand::Is::service,
            variable.is == Operand::Is::row || sets_a_field(field)};
  }

  bool sets_a_field(std::string_view name) const {
    return made_by_the_handler_.contains(name) || assigned_fields_.contains(name);
  }

  void compare(Operand operand, const Token& other) const {
    const auto text = other.string();
    // A text that the handler also stores, returns or raises may well come back to it.
    if (!text || made_by_the_handler_.contains(*text)) return;
    const bool service = operand.is == Operand::Is::service;
    const ScenarioSyntax::Words words = service ? syntax_.services : syntax_.error_kinds;
    const bool known = std::ranges::count(words, *text) > 0;
    if (operand.is == Operand::Is::error && known)
      throw HandlerBug(
          other.line,
          "an error never equals a string; compare its kind, as in err.kind == \"timeout\"");
    if (known || (!service && operand.is != Operand::Is::kind)) return;
    const std::string cause = syntax_.unknown(service ? "service" : "kind of error", *text, words);
    if (!operand.may_be_its_own_field || boost::contains(cause, "; did you mean"))
      throw HandlerBug(other.line, cause);
  }

  std::vector<Token> tokens_;
  const ScenarioSyntax& syntax_;
  /// The strings that stand anywhere but in a comparison.
  std::set<std::string_view> made_by_the_handler_;
  std::set<std::string_view> assigned_fields_;
  std::map<std::string_view, Operand> variables_;
};

}  // namespace

void check_error_names(std::string_view source, const ScenarioSyntax& syntax) {
  Comparisons(tokens_of(source), syntax).check();
}

SourceFeatures features_of(std::string_view source) {
  const std::vector<Token> tokens = tokens_of(source);
  // `_ENV["now"]` and `math["random"]` reach a function without its name as a word.
  const auto names = [&tokens](std::string_view name) {
    return std::ranges::any_of(
        tokens, [name](const Token& token) { return token.text == name || token.text == "_ENV"; });
  };
  const auto names_the_field = [&tokens](std::string_view name) {
    return std::ranges::any_of(tokens, [name](const Token& token) {
      return token.text == name || token.string() == name;
    });
  };
  const auto indexes = [&tokens](std::string_view table) {
    return std::ranges::adjacent_find(tokens, [table](const Token& one, const Token& next) {
             return one.text == table && next.text != ".";
           }) != tokens.end();
  };
  return {.table = names("table"),
          .math = names("math"),
          .clock = names("now"),
          .random = names("random") || indexes("math"),
          .attempt = names_the_field("attempt"),
          .type = names_the_field("type") || names_the_field("topic"),
          .charge = names("charge"),
          .refund = names("refund"),
          .replica = names("replica") || indexes("db")};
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
    const bool is_called = text(at + 1) == "(" || (text(at + 1) == "," && text(at - 2) == "pcall");
    if (!is_called || text(at + 3) != ",") continue;
    const auto name = tokens[at + 2].string();
    if (name && std::ranges::count(names, *name) == 0) names.emplace_back(*name);
  }
  return names;
}

}  // namespace idemsim::strategies::lua
