#pragma once

#include <string_view>

#include "strategies/lua/handler.hpp"

namespace idemsim::strategies::lua {

/// Refuses a comparison such as `err.kind == "duplicate_key"`, which would quietly never hold.
/// Where the name before the dot is not like an error's, only a near miss is refused.
void check_error_names(std::string_view source, const ScenarioSyntax& syntax);

/// What the names in a source show of it.
struct SourceFeatures {
  /// Opening a library costs a good part of a short run.
  bool table = false;
  bool math = false;
  /// It reads the clock and never calls `millis`, so any time limit is a bare number.
  bool has_undeclared_time_limit = false;
};

SourceFeatures features_of(std::string_view source);

}  // namespace idemsim::strategies::lua
