// Fills in the variables in a variable's value, as Docker Compose, a shell or Kubernetes does
// before the application starts. Spring's own placeholders are resolved later.
#pragma once

#include <map>
#include <string>

#include "harness/config/syntax/entry.hpp"

namespace idemsim::harness::config {

class Substitution {
 public:
  enum class Syntax : std::uint8_t {
    /// $NAME, ${NAME}, $$, and ${NAME:-word} with its siblings -, :+, +, :? and ?.
    compose,
    /// The same, with := and = too. Any other ${...} is left for Spring.
    shell,
    /// $(NAME) and $$.
    kubernetes,
  };

  /// `last_resort` may be null. It is asked only for a variable that has no value and no default.
  explicit Substitution(Syntax syntax, Lookup last_resort = {})
      : syntax_(syntax), last_resort_(std::move(last_resort)) {}

  void define(const Entry& variable) { known_.insert_or_assign(variable.variable, variable); }
  /// If a value is lacking, the result's `unknown` says so.
  Entry applied_to(Entry variable) const;

 private:
  std::string expanded(std::string_view text, Entry& result, std::size_t depth) const;
  /// Removes the substitution that `text` begins with, and returns its value.
  std::string take(std::string_view& text, Entry& result, std::size_t depth) const;
  std::string braced(std::string_view inside, Entry& result, std::size_t depth) const;
  std::optional<std::string> value_of(const std::string& name, Entry& result) const;
  std::string required(const std::string& name, Entry& result) const;

  Syntax syntax_;
  Lookup last_resort_;
  std::map<std::string, Entry> known_;
};

}  // namespace idemsim::harness::config
