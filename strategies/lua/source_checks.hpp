// Checks that are made on a Lua handler's source text before it runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "strategies/lua/handler.hpp"

namespace idemsim::strategies::lua {

/// Refuses a comparison such as `err.kind == "duplicate_key"`, which could never be true because
/// the kind is "duplicate-key". If `kind` may be a field of one of the handler's own rows or
/// tables, only a text that is close to a real kind is refused.
void check_error_names(std::string_view source, const ScenarioSyntax& syntax);

/// What a handler uses, judging by the names in its source.
struct SourceFeatures {
  /// Whether it uses each library. Opening one takes much of a short run, so unused ones are
  /// skipped.
  bool table = false;
  bool math = false;
  /// Whether it can reach `now` and `math.random`.
  bool clock = false;
  bool random = false;
  /// Whether it names the field `attempt`, and the field `type` or `topic`.
  bool attempt = false;
  bool type = false;
  bool charge = false;
  bool refund = false;
  /// Whether it can reach `db.replica`.
  bool replica = false;
};

/// The plain strings that are the first argument of the built-in `function`, as in effect("email",
/// record). A handler that has a variable of its own with that name gives none.
std::vector<std::string> names_given_to(std::string_view function, std::string_view source);

SourceFeatures features_of(std::string_view source);

}  // namespace idemsim::strategies::lua
