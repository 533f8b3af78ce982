#pragma once

#include <string_view>

#include "strategies/lua/handler.hpp"

namespace idemsim::strategies::lua {

/// Refuses a comparison such as `err.kind == "duplicate_key"`, which would quietly never hold.
/// Where the name before the dot is not like an error's, only a near miss is refused.
void check_error_names(std::string_view source, const Spelling& spelling);

/// Whether it reads the clock and never calls `millis`, so that any time limit is a bare number.
bool hides_a_time_limit(std::string_view source);

}  // namespace idemsim::strategies::lua
